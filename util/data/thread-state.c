// SPDX-License-Identifier: GPL-2.0-or-later
#include "data/thread-state.h"

#include "base/text.h"

const char *thread_state__name(enum thread_state state)
{
	static const char *const names[THREAD_STATE_COUNT] = { "unknown", "running", "runnable",
							       "sleeping", "io" };

	return names[state];
}

bool event__is_wall(const struct event *event)
{
	return event__is_clock(event) && event__has(event, PERF_SAMPLE_WEIGHT) && event->name &&
	       streq(event->name, WALL_EVENT);
}

bool event__is_off_cpu(const struct event *event)
{
	return event->attr.type == PERF_TYPE_SOFTWARE &&
	       event->attr.config == PERF_COUNT_SW_BPF_OUTPUT && event->name &&
	       streq(event->name, OFF_CPU_EVENT);
}

enum thread_state sample__thread_state(const struct sample *sample)
{
	if (event__has_states(sample->event))
		return sample->weight < THREAD_STATE_COUNT ? sample->weight : THREAD_UNKNOWN;
	return event__is_off_cpu(sample->event) ? THREAD_UNKNOWN : THREAD_RUNNING;
}

bool sample__unpack_wait(struct sample *sample)
{
	struct cursor raw = sample->raw;

	sample->pid = (s32)cursor__u32(&raw);
	sample->tid = (s32)cursor__u32(&raw);
	sample->period = cursor__u64(&raw);
	sample->callchain = cursor__take_array(&raw, cursor__u64(&raw), sizeof(u64));
	/* The first entry is PERF_CONTEXT_USER. */
	sample->ip = cursor__u64_at(&sample->callchain, sizeof(u64));
	sample->misc = PERF_RECORD_MISC_USER;
	sample->layout = 0;
	return !raw.overrun;
}
