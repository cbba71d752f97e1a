/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The samples of one window, in time order and cut into chunks for the workers. It notes where they
 * lie and what their tasks were like at the time, and so holds until the machine is next retired.
 * How it is cut depends on the recording alone. It starts zeroed.
 */
#pragma once

#include "replay/session.h"

/* A task between two changes to the machine. */
struct task_view {
	struct thread thread;
	struct map_snapshot maps;
	const char *comm;
	bool hides_comm; /* --comms does */
};

/* Samples of one view that follow each other in the file. */
struct sample_span {
	const u8 *start;
	u32 size, view;
};

/* It ends where the next one starts. */
struct sample_chunk {
	size_t first_span;
	u64 first_sample; /* as in struct hit */
};

struct known_view {
	u64 task, epoch; /* the first is the pid and the tid, as they are recorded */
	u32 index;
	bool is_settled; /* the task's next sample cannot change it */
};

struct sample_window {
	VEC(struct task_view) views;
	VEC(struct sample_span) spans;
	VEC(struct sample_chunk) chunks;
	size_t size;	   /* of the records, in bytes */
	size_t chunk_room; /* how much work the last chunk still takes */
	u64 epoch;	   /* counts the changes to the machine */
	struct known_view known[256];
};

/* Applies the sample that the merge has just given, and adds it with some of those that follow. */
void sample_window__add(struct sample_window *window, struct session *session, struct merge *merge,
			const struct record *record);
/* Whether adding this sample would change nothing that a worker reads. */
bool sample_window__leaves_machine(struct sample_window *window, const struct session *session,
				   const struct record *record);
bool sample_window__is_full(const struct sample_window *window);
void sample_window__clear(struct sample_window *window);
void sample_window__free(struct sample_window *window);

/* Call it for each record that is applied to the machine. */
static inline void sample_window__forget_views(struct sample_window *window)
{
	window->epoch++;
}
