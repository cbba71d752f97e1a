/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A profile in time: when each sample was taken, when each thread ran and waited, and the hits of
 * probes and tracepoints. profile__collect() fills it. Times are the recording's, in nanoseconds;
 * each later recording of a series is moved to start where the one before it ends.
 *
 * It starts zeroed except for its first group of members, and owns the rest.
 */
#pragma once

#include "replay/consumer.h"
#include "replay/session.h"
#include "timeline/samples.h"
#include "timeline/spans.h"

/* One thread, under its last name. */
struct timeline_track {
	s32 pid, tid;
	u32 origin; /* see series__origin() */
	u32 comm;   /* see timeline__track_name() */
};

/* A sample of a probe or a tracepoint. It is among the samples too. */
struct timeline_marker {
	u64 time;
	u32 track, event;
	u32 fields; /* its id in ->fields */
};

struct timeline {
	size_t max_markers;		 /* or 0 to keep all */
	bool keeps_fields;		 /* else those of every marker are "" */
	struct timeline_samples samples; /* these two have their own limits */
	struct timeline_spans spans;

	bool has_times; /* else the recording has none, and the rest is empty */
	u64 start, end; /* around all that it holds; the second is inclusive */
	VEC(struct timeline_track) tracks;
	bool has_sums; /* of short waits, which may lie later than the waits did */
	VEC(struct timeline_marker) markers; /* in order */
	u64 marker_step,
		marker_count;	    /* to keep the limit, only one in so many is kept, of so many */
	struct intern_table fields; /* as script prints them, and safe for a terminal */

	struct session *session;
	bool needs_order; /* there are states or markers, so it must be given every hit in order */
	u64 shift;	  /* from the times of the open recording */
	struct intern_table track_keys;
	VEC(struct last_switch) last_switches;
	struct hashmap switches_by_tid; /* an index into those plus one */
	enum {
		SPANS_OF_SAMPLES, /* if they have states */
		SPANS_OF_SWITCH_RECORDS,
		SPANS_OF_SCHED_SWITCH,
	} span_source;
	struct buf scratch;
};

#define AUTO_TIMELINE GUARD(timeline__free)

/* The fields that timeline__add_sched_switch() reads, for its handler. */
#define SCHED_SWITCH_FIELDS                                                               \
	{                                                                                 \
		{ "prev_pid", .is_optional = true }, { "next_pid", .is_optional = true }, \
			{ "prev_state", .is_optional = true },                            \
	}

/* Sets ->needs_order. Without that, ->samples may be forked, and is all that has to be filled. */
void timeline__start(struct timeline *timeline, struct session *session);
/* Call it before each recording is replayed. */
void timeline__start_recording(struct timeline *timeline);
/* Notes the state or the marker of a sample. */
void timeline__add_hit(struct timeline *timeline, const struct hit *hit);
/* A SWITCH, SWITCH_CPU_WIDE or EXIT record. */
void timeline__add_task_record(struct timeline *timeline, const struct hit *hit);
void timeline__add_sched_switch(struct timeline *timeline, const struct hit *hit);
/* Returns the index of a thread's track, which is added if it is new. */
u32 timeline__track(struct timeline *timeline, struct timeline_track thread);
/* Call it after timeline_samples__finish(). */
void timeline__finish(struct timeline *timeline);
void timeline__free(struct timeline *timeline);

/* It is safe for a terminal. */
static inline const char *timeline__track_name(const struct timeline *timeline, u32 track)
{
	return threads__comm(&timeline->session->machine.threads,
			     timeline->tracks.items[track].comm);
}
