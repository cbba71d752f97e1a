/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What a trace viewer shows: a track for each thread or CPU, with slices of time and stack samples.
 * report, sched and trace fill it in, and export/ writes it for the Firefox Profiler or Perfetto.
 * It starts zeroed. It has its own copy of each text, so it outlives a live session's locations.
 *
 * A text, a stack and a flow go by an id, which is 0 for none.
 */
#pragma once

#include "base/hashmap.h"
#include "base/intern.h"
#include "data/recording.h"
#include "data/thread-state.h"
#include "resolve/location.h"

/* A viewer colours frames and slices by these. */
enum track_category {
	CATEGORY_OTHER,
	CATEGORY_USER,
	CATEGORY_KERNEL,
	CATEGORY_JIT,
	CATEGORY_RUNNING,
	CATEGORY_RUNNABLE,
	CATEGORY_SLEEPING,
	CATEGORY_IO,
	CATEGORY_CALL,
	CATEGORY_EVENT,
	CATEGORY_COUNT,
};

#define SLICE_FIELDS 4

/* What the slices of one kind have in common. */
struct slice_type {
	const char *name;
	enum track_category category;
	bool in_overview;  /* it is drawn in a viewer's summary of the track too */
	const char *label; /* optional: in the Firefox Profiler's syntax, as "{marker.data.KEY}" */
	struct slice_field {
		const char *key; /* NULL after the last */
		bool is_number;
	} fields[SLICE_FIELDS];
};

struct slice {
	const struct slice_type *type;
	u64 start, end;
	u32 name, stack;
	/* An arrow goes from the instant that has this to the longer slice that has it. */
	u32 flow;
	bool is_instant;
	u32 values[SLICE_FIELDS]; /* by field: a text, slice__number(), or 0 */
};

struct track {
	s32 pid, tid; /* of a CPU, the second is its number */
	u32 origin;   /* tells apart the tasks of several recordings */
	u32 name;
	bool is_cpu;
	VEC(struct slice) slices;
};

struct track_binary {
	u32 path, name, build_id;
};

struct track_frame {
	u64 address;
	u32 name;   /* of its function, or "[BINARY]" */
	u32 symbol; /* if it is inlined, the function that holds the code */
	u32 binary; /* an index */
	u32 file, line, start_line;
	u32 inline_depth;
	enum track_category category;
};

struct track_stack {
	const u32 *frames; /* indexes, innermost first */
	u32 depth;
	enum thread_state state; /* THREAD_UNKNOWN unless its event tells */
};

struct track_event {
	u32 name;
	bool counts_time; /* its periods are nanoseconds */
};

struct track_sample {
	u64 time, period;
	u32 track, stack;
	u32 event; /* an index */
};

struct tracks {
	const char *title; /* borrowed */
	u64 date;	   /* when the recording began, in nanoseconds since 1970, or 0 */
	VEC(struct track) all;
	VEC(struct track_event) events;
	VEC(struct track_sample) samples; /* in time order */
	VEC(struct track_stack) stacks;	  /* by id, less one */
	/* Some may be unused, and their order may differ between runs, so writers go by the stacks.
	 */
	VEC(struct track_frame) frames;
	struct intern_table binaries; /* of struct track_binary */
	struct intern_table texts;    /* by id, less one; safe for a terminal */

	struct intern_table track_keys, frame_keys, stack_keys;
	u32_vec by_key;	       /* by ->track_keys: the index of a track */
	u32_vec by_location;   /* the index of a frame, plus one */
	struct hashmap by_dso; /* the index of a binary, plus one */
	u32_vec scratch_frames;
	struct buf scratch_text;
};

#define AUTO_TRACKS GUARD(tracks__free)

/* These three return an index in ->all. The last two add a track only if there is none yet. */
u32 tracks__add(struct tracks *tracks, struct track track);
u32 tracks__thread(struct tracks *tracks, u32 origin, s32 pid, s32 tid);
u32 tracks__cpu(struct tracks *tracks, s32 cpu);

/* @text may be NULL or untrusted. */
u32 tracks__add_text(struct tracks *tracks, const char *text);
/* A track takes its slices in the order of their ends. */
void tracks__add_slice(struct tracks *tracks, u32 track, struct slice slice);
/* A frame for a resolved location, without its source line. */
struct track_frame tracks__describe(struct tracks *tracks, const struct locations *locations,
				    u32 id);
u32 tracks__add_stack(struct tracks *tracks, struct locations *locations, const u32 *ids,
		      size_t depth);
/* Counts one occurrence of @event with that @stack, if there is one. */
void tracks__count_stack(struct tracks *tracks, u32 track, const char *event, u64 time, u32 stack);
/* Sets the title and the date. */
void tracks__name_after(struct tracks *tracks, const struct recording *recording);
/* Before a session reuses the ids of its locations and dsos. */
void tracks__forget_ids(struct tracks *tracks);
void tracks__free(struct tracks *tracks);

/* The slices of a thread's states have these fields. */
enum {
	STATE_CPU,
	STATE_PRIORITY,
	STATE_CUT
};

const struct slice_type *slice_type__of_state(enum thread_state state);
/* THREAD_UNKNOWN is a wait whose reason is not known. */
struct slice tracks__state_slice(struct tracks *tracks, enum thread_state state, u64 start,
				 u64 end);
/* For the hit of a probe or a tracepoint. Its one value is the text of its fields. */
extern const struct slice_type slice_type__hit;

static inline const char *tracks__text(const struct tracks *tracks, u32 id)
{
	return id ? intern__get(&tracks->texts, id - 1) : "";
}

static inline const struct track_stack *tracks__stack(const struct tracks *tracks, u32 id)
{
	return &tracks->stacks.items[id - 1];
}

static inline const struct track_binary *tracks__binary(const struct tracks *tracks, u32 index)
{
	return intern__get(&tracks->binaries, index);
}

/* A number as the value of a slice, and back. */
static inline u32 slice__number(s32 number)
{
	return (u32)number ^ 1U << 31;
}

static inline s32 slice__to_number(u32 value)
{
	return (s32)(value ^ 1U << 31);
}
