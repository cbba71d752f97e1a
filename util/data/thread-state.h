/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The events of record --wall and --off-cpu, whose samples say what a thread was doing. */
#pragma once

#include "data/sample.h"

#define WALL_EVENT "wall-time"
#define OFF_CPU_EVENT "offcpu-time"
#define WAIT_RESOLUTION_NS 100000

/* perf writes its sums of short waits at the end, with made-up times from this one on. */
#define OFF_CPU_SUMS_TIME (UINT64_MAX << 32)

/* These numbers are stored, as the weight of a sample. */
enum thread_state {
	THREAD_UNKNOWN,
	THREAD_RUNNING,
	THREAD_RUNNABLE,
	THREAD_SLEEPING,
	THREAD_IN_IO,
	THREAD_STATE_COUNT,
};

const char *thread_state__name(enum thread_state state);

static inline bool thread_state__is_blocked(enum thread_state state)
{
	return state == THREAD_SLEEPING || state == THREAD_IN_IO;
}

bool event__is_wall(const struct event *event);
/* perf's own counts too. */
bool event__is_off_cpu(const struct event *event);

/* Whether the periods of its samples are nanoseconds. */
static inline bool event__counts_time(const struct event *event)
{
	return event__is_clock(event) || event__is_off_cpu(event);
}

static inline bool event__has_states(const struct event *event)
{
	return event__has(event, PERF_SAMPLE_WEIGHT) &&
	       (event__is_wall(event) || event__is_off_cpu(event));
}

/* A sample that has a state stands for a span that ends at its time. Any other is a moment. */
static inline u64 sample__span_start(const struct sample *sample)
{
	return sample->time -
	       (event__has_states(sample->event) ? min(sample->period, sample->time) : 0);
}

/* The nanoseconds between the samples of a clock. */
static inline u64 event__clock_period(const struct event *event)
{
	const struct perf_event_attr *attr = &event->attr;

	return attr->freq ? 1000000000 / max(attr->sample_freq, 1) : attr->sample_period;
}

/*
 * One sample may stand for a wait of any length, which was measured and not found by chance. In
 * statistics, so many nanoseconds are as good as a sample. It is 0 for other events.
 */
static inline u64 event__time_resolution(const struct event *event)
{
	if (event__is_wall(event))
		return event__clock_period(event);
	return event__is_off_cpu(event) ? WAIT_RESOLUTION_NS : 0;
}

/* Newer versions of perf put a wait's task, length and stack in the raw data of its sample. */
static inline bool event__has_raw_waits(const struct event *event)
{
	return event__has(event, PERF_SAMPLE_RAW) && event->attr.type == PERF_TYPE_SOFTWARE &&
	       event__is_off_cpu(event);
}

/* Takes them from there. Returns false if the data is too short. */
bool sample__unpack_wait(struct sample *sample);
/* perf's offcpu-time does not tell the state. Any other event samples a thread that is running. */
enum thread_state sample__thread_state(const struct sample *sample);
