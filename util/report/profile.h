/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A whole recording as its distinct (event, thread, stack) with their weights: what every export
 * format is made from. It starts zeroed, borrows the session, and owns the rest.
 */
#pragma once

#include "report/hist.h"

struct profile_thread {
	s32 pid, tid;
	const char *name; /* safe for a terminal; a thread that was renamed is listed twice */
};

struct profile_stack {
	u32 event, thread;
	const u32 *frames; /* locations, innermost first; at least one */
	u32 depth;
	struct weight weight;
};

struct profile {
	struct session *session;
	VEC(struct profile_stack) stacks; /* in the order of their first samples */
	VEC(struct profile_thread) threads;
	VEC(struct weight) totals; /* by event */
	u32_vec locations;	   /* those on a stack, all resolved */
	u32_vec index_of;	   /* by location: its place in ->locations, plus one */
	struct intern_table keys;
	struct arena arena;
};

#define AUTO_PROFILE GUARD(profile__free)

/*
 * Replays the session, keeping at most @max_stack frames of a stack, and only the samples of @only
 * unless that is NULL. The caller then looks at session->error.
 */
void profile__collect(struct profile *profile, struct session *session, const struct event *only,
		      size_t max_stack);
void profile__free(struct profile *profile);

static inline const struct location *profile__location(const struct profile *profile, u32 id)
{
	return &profile->session->locations.all.items[id];
}

static inline const struct event *profile__event(const struct profile *profile, u32 index)
{
	return profile->session->recording.events.all.items[index];
}

/* Whether the event's periods are nanoseconds. */
static inline bool event__is_clock(const struct event *event)
{
	return event->attr.type == PERF_TYPE_SOFTWARE &&
	       (event->attr.config == PERF_COUNT_SW_CPU_CLOCK ||
		event->attr.config == PERF_COUNT_SW_TASK_CLOCK);
}

static inline void weight__add(struct weight *sum, struct weight more)
{
	sum->period += more.period;
	sum->samples += more.samples;
}
