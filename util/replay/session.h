/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Replays a recording in time order, and gives each sample its thread and location. Every command
 * that reads samples is a loop over session__next(). A session starts zeroed and owns all of it.
 */
#pragma once

#include "data/recording.h"
#include "data/sample.h"
#include "replay/bundle.h"
#include "replay/filter.h"
#include "replay/quality.h"
#include "resolve/fibers.h"
#include "resolve/unwinder.h"

enum inlines {
	INLINES_UNWOUND = CHOICE_DEFAULT, /* in the frames that kperf unwinds itself */
	INLINES_ALL = CHOICE_YES,
	INLINES_NONE = CHOICE_NO,
};

struct weight {
	u64 period, samples;
};

typedef VEC(struct weight) weight_vec;

static inline void weight__add(struct weight *sum, struct weight more)
{
	sum->period += more.period;
	sum->samples += more.samples;
}

static inline double percent_of(u64 part, u64 whole)
{
	return whole ? 100.0 * (double)part / (double)whole : 0;
}

struct session {
	struct recording recording;
	struct cache cache;
	struct bundle bundle; /* whose cache is used instead, if the input is an archive */
	char *jit_folder;
	struct machine machine;
	struct locations locations;
	struct merge merge;
	struct filter filter;
	weight_vec hidden;  /* by event: what the filter hid */
	u64 wanted_records; /* a bit for each type that session__next() stops at besides samples */

	struct unwinder unwinder;
	enum inlines inlines;
	bool at_call_sites;  /* a caller's location is in its call, so that its line is right */
	bool saw_trampoline; /* of uretprobes, in a chain of frame pointers */
	bool has_stack;	     /* ->frames and ->stack_end are those of the sample in hand */
	enum stack_end stack_end;
	u32_vec frames, inlined_frames;
	bool explains;
	struct quality quality;
	VEC(u8) roles; /* by location: whether a whole stack may end there */
	struct fibers fibers;
	struct cursor counts; /* of the last sample, each of which is a hit of its own event */
	const struct event *counted; /* that sample's event */
	struct hashmap last_counts;  /* by id, plus one */
	struct error *error;	     /* what ended the replay early */
};

#define AUTO_SESSION GUARD(session__close)

struct hit {
	struct record record;
	struct sample sample;
	struct thread *thread;
	u32 location;
};

/* The session is closed after a failure too. */
struct error *session__open(struct session *session, const struct session_options *options);
/* A session with no file, whose records come in batches. @tracing_data is borrowed. */
struct error *session__open_live(struct session *session, const struct session_options *options,
				 const struct event_list *events, struct cursor tracing_data);
/* Starts on the next batch, which is borrowed until session__next() returns false. */
void session__feed(struct session *session, struct cursor batch);

/* @hit is the same one from call to call. */
bool session__next(struct session *session, struct hit *hit);
/* Says why session__next() returned false: NULL at the end of the recording. */
struct error *session__finish(struct session *session);
void session__close(struct session *session);

/* The locations of a sample's stack, innermost first. They hold until the next sample. */
const u32_vec *session__stack(struct session *session, const struct hit *hit);

/* The same for @frames of an event's stack, with what is inlined in them before each. */
const u32_vec *session__with_inlines(struct session *session, const struct event *event,
				     const u32 *frames, size_t depth);

/* The stack as it is shown: with inlined frames where they are wanted. */
const u32_vec *session__shown_stack(struct session *session, const struct hit *hit);

static inline bool session__shows_inlines(const struct session *session, const struct event *event)
{
	return session->inlines == INLINES_UNWOUND ? event__is_unwound(event) :
						     session->inlines == INLINES_ALL;
}

static inline bool event__has_stack(const struct event *event)
{
	return event__has(event, PERF_SAMPLE_CALLCHAIN) || event__is_unwound(event);
}
