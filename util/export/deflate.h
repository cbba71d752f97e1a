/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Compresses in the format of RFC 1951, with one look-up for each match. zlib's fastest level takes
 * longer over a profile than all the rest of its export. It starts zeroed, and is for one thread.
 */
#pragma once

#include "base/buf.h"
#include "base/vec.h"

#define DEFLATE_HASH_BITS 13

struct deflater {
	u32 latest[1 << DEFLATE_HASH_BITS]; /* by the hash of some bytes: where they last were */
	u32_vec tokens;
};

/*
 * Appends blocks that refer to no earlier ones, end at a whole byte and are not the last. @in must
 * be shorter than 4 GiB.
 */
void deflater__add(struct deflater *deflater, const struct buf *in, struct buf *out);
void deflater__free(struct deflater *deflater);
