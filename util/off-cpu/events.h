/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The events that record --wall and --off-cpu open, and those that they write in their place. */
#pragma once

#include "measure/setup.h"
#include "tracepoint/format.h"

#define OFF_CPU_DEFAULT_THRESHOLD_MS 10

struct off_cpu_options {
	bool off_cpu, wall;
	u64 threshold_ms; /* shorter waits are summed by stack */
	bool has_threshold;
};

static inline bool off_cpu_options__are_on(const struct off_cpu_options *options)
{
	return options->off_cpu || options->wall;
}

/* It starts zeroed, and owns the list. The other events are the selection's. */
struct off_cpu_events {
	const struct event *clock; /* NULL without --wall */
	/* It has a sample for each switch away, where that is allowed, and SWITCH records. */
	const struct event *switches;
	const struct event *wakeups; /* may be NULL */
	/* NULL unless the event is a tracepoint. */
	const struct format_field *prev_pid, *prev_state, *woken_pid;
	bool keeps_switch_records; /* for --switch-events */

	struct event_list written;
	const struct event *output; /* among those */
};

/* Takes the place of measure_setup__prepare(). */
struct error *off_cpu_events__prepare(struct off_cpu_events *events,
				      const struct off_cpu_options *options,
				      struct measure_setup *setup, const char *const *command);
/* Once the counters are open: lists the events of the file, and warns of what was not allowed. */
void off_cpu_events__describe(struct off_cpu_events *events, const struct selection *selection);
void off_cpu_events__free(struct off_cpu_events *events);

static inline bool off_cpu_events__is_input(const struct off_cpu_events *events,
					    const struct event *event)
{
	return event &&
	       (event == events->clock || event == events->switches || event == events->wakeups);
}

/* A switch happens in the kernel, so whoever may not sample that gets no stack for it. */
static inline bool off_cpu_events__have_stacks(const struct off_cpu_events *events)
{
	return !events->switches->attr.exclude_kernel;
}
