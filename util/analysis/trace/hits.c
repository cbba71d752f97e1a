// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/trace/hits.h"

#include "analysis/trace/faults.h"

enum {
	FIELD_RUNNING_TID,
	FIELD_RUN_TIME,
	FIELD_CURRENT_TID
};

static bool wants_hit(const struct tracer *tracer, const struct sample *sample)
{
	return tracer__shows_task(tracer, sample->pid, sample->tid) &&
	       !tracer__ignores(tracer, sample->pid);
}

static void add_to_summary(struct tracer *tracer, const struct hit *hit,
			   struct thread_activity activity)
{
	struct traced_task *task =
		tracer__get_task(tracer, hit->sample.pid, hit->sample.tid, hit->sample.time);

	if (!task || !trace_options__has_summary(tracer->options))
		return;
	traced_task__update_comm(task, hit->threads);
	trace_summary__add_activity(&tracer->summary, task, activity);
}

struct error *tracer__on_hit(void *state, const struct hit *hit)
{
	struct tracer *tracer = state;
	const struct trace_options *options = tracer->options;
	enum fault_kinds kind = faults__kind_of(hit->sample.event);
	enum fault_kinds fault =
		tracer->fault_events[kind] == hit->sample.event ? kind : FAULTS_NONE;

	tracer->lines.first_time = tracer->lines.first_time ?: hit->sample.time;
	if (!wants_hit(tracer, &hit->sample) ||
	    !event_switch__passes(&tracer->switches, hit->sample.event) ||
	    (options->faults && fault & ~options->faults))
		return NULL;
	if (fault)
		add_to_summary(tracer, hit,
			       (struct thread_activity){ .major_faults = fault == FAULTS_MAJOR,
							 .minor_faults = fault == FAULTS_MINOR });
	if (!options->only_summary && tracer__is_deep_enough(tracer, hit))
		trace_lines__print_hit(&tracer->lines, hit, fault != FAULTS_NONE);
	return tracer__flush_if_full(tracer);
}

/* A task that wakes another also brings up to date the time of whatever runs on that one's CPU. */
struct error *tracer__on_run_time(void *state, const struct hit *hit)
{
	struct tracer *tracer = state;
	s32 tid = (s32)hit__number(hit, FIELD_RUNNING_TID);
	struct thread_activity activity = { .run_time = hit__number(hit, FIELD_RUN_TIME) };
	struct traced_task *other = traced_tasks__find(&tracer->tasks, tid);
	s32 current = (s32)hit__number(hit, FIELD_CURRENT_TID);

	if (hit->sample.event != tracer->run_time_event)
		return tracer__on_hit(state, hit);
	if (tracer->switches.is_off)
		return NULL;
	/* The fields have the ids of the first pid namespace, which may not be ours. */
	if (tid == current && wants_hit(tracer, &hit->sample))
		add_to_summary(tracer, hit, activity);
	else if (current == hit->sample.tid && other && other->summary)
		trace_summary__add_activity(&tracer->summary, other, activity);
	return NULL;
}
