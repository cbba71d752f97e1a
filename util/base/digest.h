/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Hashes of an ELF file's parts. They distinguish different files with the same build-id, while a
 * binary, its stripped copy and its debug file still match. A plain value; zeroed, it matches all.
 */
#pragma once

#include "base/common.h"

/* Recordings store these, in this order. */
enum digest_part {
	DIGEST_LAYOUT,	/* the addresses and sizes of the code's sections */
	DIGEST_CODE,	/* their bytes */
	DIGEST_OFFSETS, /* where in the file they lie */
	DIGEST_SYMBOLS,
	DIGEST_DWARF,
	DIGEST_DEBUG_LINK,
	DIGEST_PARTS
};

/*
 * A part is 0 if the file lacks it. Its lowest bit says in which of two forms the file has it, and
 * only parts of one form can be compared.
 */
struct digest {
	u64 parts[DIGEST_PARTS];
};

struct digest_text {
	char text[DIGEST_PARTS * 16 + 1];
};

bool digest__is_known(const struct digest *digest);
bool digest__conflicts(const struct digest *a, const struct digest *b);
struct digest_text digest__format(const struct digest *digest);
/* Anything but the text of a digest gives a zeroed one. */
struct digest digest__parse(const char *hex);
