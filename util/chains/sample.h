/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Writes a sample that has a stack dump as one that has a call chain. */
#pragma once

#include "base/buf.h"
#include "data/sample.h"
#include "data/unwound-chain.h"

struct user_chain {
	const u64_vec *addresses;
	enum chain_end end;
};

/*
 * --wall and --off-cpu follow the frame pointers of a blocked thread whose registers they cannot
 * tell. Appends those frames as the unwinder would have them. Returns false if there are none.
 */
bool sample__take_user_frames(const struct sample *sample, u64_vec *addresses);
/* Appends it as a sample of @written. A chain that is too long for a record gets another end. */
void sample__encode_with_chain(const struct sample *sample, const struct record *record,
			       const struct event *written, struct user_chain *chain,
			       struct buf *out);
