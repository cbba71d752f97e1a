/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * When the samples of each stack were taken. Past a limit, those of one stack within one step of
 * time are summed, so no total changes. The result does not depend on how the samples were shared
 * among forks. It starts zeroed except for its first member.
 */
#pragma once

#include "base/hashmap.h"
#include "base/vec.h"

struct timeline_sample {
	u64 time; /* of several, the earliest */
	u64 period;
	u32 stack; /* in the end, an index into the profile's stacks */
	u32 samples : 31;
	u32 is_span : 1; /* it stands for the ->period nanoseconds that end at its time */
};

struct timeline_samples {
	size_t limit; /* or 0 to keep all */

	VEC(struct timeline_sample) all; /* in the end, by time */
	u64 first, last;		 /* of their times */
	u64 step;			 /* a power of ten, or 0 if none are summed */
	size_t thinned_len;
};

void timeline_samples__thin(struct timeline_samples *samples);

static inline void timeline_samples__add(struct timeline_samples *samples,
					 struct timeline_sample sample)
{
	samples->first = samples->all.len ? min(samples->first, sample.time) : sample.time;
	samples->last = max(samples->last, sample.time);
	vec__push(&samples->all, sample);
	if (unlikely(samples->limit && samples->all.len > samples->thinned_len + samples->limit))
		timeline_samples__thin(samples);
}

/* Takes over those of another thread, which started zeroed but for the same limit, and frees it. */
void timeline_samples__join(struct timeline_samples *samples, struct timeline_samples *fork);
/* Thins and sorts them. @stacks has the final number, plus one, of each ->stack that was added. */
void timeline_samples__finish(struct timeline_samples *samples, const struct hashmap *stacks);
