/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The lines of sched timehist as tracks for a viewer. It starts zeroed below the gap. */
#pragma once

#include "analysis/sched/scheduler.h"
#include "tracks/tracks.h"

/* What is kept of a task between two of its lines. */
struct tracked_task {
	u32 track; /* its index plus one, or 0 */
	u64 left;  /* when it last left a CPU, with the state and the stack of that */
	enum thread_state state;
	u32 stack;
	u32 flow; /* of the wake-up since then */
};

struct timehist_tracks {
	const struct scheduler *scheduler;
	bool shows_idle;

	struct tracks tracks;
	VEC(struct tracked_task) tasks;
	u64_vec last_switches; /* by CPU */
	u32 flows;
};

/* It takes every switch, also those that have no line. */
void timehist_tracks__switch(struct timehist_tracks *timehist, const struct context_switch *change,
			     const u32_vec *stack, bool has_line);
void timehist_tracks__wakeup(struct timehist_tracks *timehist, const struct wakeup *wakeup);
void timehist_tracks__migration(struct timehist_tracks *timehist,
				const struct migration *migration);
/* Adds what the task was doing when the recording ended. */
void timehist_tracks__end_task(struct timehist_tracks *timehist, const struct sched_task *task);
/* Gives each thread its last name. */
void timehist_tracks__finish(struct timehist_tracks *timehist);
void timehist_tracks__free(struct timehist_tracks *timehist);
