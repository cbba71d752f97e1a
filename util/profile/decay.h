/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The counts that a live table shows: those of the last interval, and older ones that decay. It
 * starts zeroed, and owns them.
 */
#pragma once

#include "profile/table.h"

enum decay_mode {
	DECAY_AGE,    /* what was counted before the last step loses weight */
	DECAY_ZERO,   /* it is dropped */
	DECAY_FREEZE, /* it stays as it is, and what came after is dropped */
};

struct decay {
	struct counts counts;
	weight_vec hidden; /* what the filter had hidden by the last step, by event */
	u32_vec pinned;	   /* locations to keep; each step gives them new ids */
};

/*
 * Takes over what the histogram has counted since the last step, frees all in the session that is
 * then unused, and builds the table anew.
 */
void decay__step(struct decay *decay, enum decay_mode mode, struct hist *hist, struct table *table);
void decay__free(struct decay *decay);
