/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Says why a profile is poor: the share of samples with no symbol or a cut stack, by cause. */
#pragma once

#include "base/vec.h"

struct session;

/* It starts zeroed. */
struct quality {
	u64_vec samples; /* by location, not counting those that passed through; may be shorter */
	u32 latest[256]; /* the locations of those that are not counted yet */
	u32 waiting;
};

void quality__count(struct quality *quality);

static inline void quality__note(struct quality *quality, u32 location)
{
	quality->latest[quality->waiting++] = location;
	if (unlikely(quality->waiting == ARRAY_SIZE(quality->latest)))
		quality__count(quality);
}

/* Prints the note, if there is anything to say. */
void quality__explain(struct session *session);
