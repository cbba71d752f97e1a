// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/timechart/build.h"

#include "analysis/timechart/io-calls.h"

#define STACK_DEPTH 16
/* In power:cpu_idle: the CPU leaves its idle state. */
#define IDLE_EXIT UINT32_MAX

enum {
	STATE,
	CPU_ID
};

static void add_run(struct chart *chart, const struct sched_task *task, s32 cpu, u64 start, u64 end)
{
	if (!task->tid)
		return;
	lane__add(&chart__cpu(chart, cpu)->runs,
		  (struct span){ start, end, task->index, .kind = SPAN_RUN });
	lane__add(&chart__task(chart, task)->states,
		  (struct span){ start, end, cpu, .kind = SPAN_RUN });
	chart__task(chart, task)->run_time += end - start;
}

static u32 stack_of(struct chart *chart, const struct hit *hit)
{
	const u32_vec *frames = event__has_stack(hit->sample.event) ? hit__stack(hit) : NULL;

	if (!frames || !frames->len)
		return 0;
	return 1 + intern__add(&chart->stacks, frames->items,
			       min(frames->len, STACK_DEPTH) * sizeof(u32));
}

static void switch_out(struct chart *chart, const struct context_switch *change)
{
	struct lane *runs = &chart__cpu(chart, change->cpu->id)->runs;
	const struct sched_task *task = change->prev;
	/* The first task of a CPU has been there since the start, unless it was seen elsewhere. */
	u64 since =
		runs->open.start ?:
			max(chart->start, sched_task__item(task, &chart->tasks)->states.open.start);

	runs->open = (struct span){ .start = change->time };
	if (scheduler__accept(&chart->scheduler, change->run, change->time) ||
	    (change->run == NOT_SEEN &&
	     analysis__is_whole(chart->scheduler.analysis, change->cpu->id, since, change->time)))
		add_run(chart, task, change->cpu->id, since, change->time);
	else
		lane__add(runs, (struct span){ since, change->time, .kind = SPAN_UNKNOWN });
	if (!task->tid)
		return;

	struct lane *states = &chart__task(chart, task)->states;

	states->open = (struct span){ .start = task->state == TASK_DEAD ? 0 : change->time,
				      .kind = task->state == TASK_READY	 ? SPAN_WAIT :
					      *change->prev_state == 'D' ? SPAN_BLOCKED :
									   SPAN_SLEEP,
				      .stack = stack_of(chart, change->hit) };
}

static struct error *on_switch(void *context, const struct context_switch *change)
{
	struct chart *chart = context;

	switch_out(chart, change);
	if (!change->next->tid)
		return NULL;

	struct lane *states = &chart__task(chart, change->next)->states;

	if (change->next->delay == BROKEN)
		states->open.kind = SPAN_UNKNOWN;
	else if (states->open.start == change->next->ready)
		states->open.kind = SPAN_WAIT;
	chart__close_span(chart, states, ANY_CPU, change->time);
	return NULL;
}

static struct error *on_wakeup(void *context, const struct wakeup *wakeup)
{
	struct chart *chart = context;
	u64 time = wakeup->hit->sample.time;

	if (!wakeup->ends_sleep || !wakeup->task->tid)
		return NULL;

	struct lane *states = &chart__task(chart, wakeup->task)->states;

	chart__close_span(chart, states, ANY_CPU, time);
	states->open = (struct span){ time, .kind = SPAN_WAIT };
	vec__push(&chart->wakeups, { time, wakeup->task->index, wakeup->waker->index,
				     wakeup->in_interrupt || !wakeup->waker->tid });
	return NULL;
}

static struct error *on_cpu_idle(void *state, const struct hit *hit)
{
	struct chart *chart = state;
	u32 cpu = hit__number(hit, CPU_ID), idle_state = hit__number(hit, STATE);

	if (cpu >= SCHED_CPUS_MAX)
		return NULL;

	struct lane *lane = &chart__cpu(chart, cpu)->idle_states;

	chart__close_span(chart, lane, (s32)cpu, hit->sample.time);
	if (idle_state != IDLE_EXIT)
		lane->open = (struct span){ hit->sample.time, .value = idle_state,
					    .kind = SPAN_IDLE_STATE };
	return NULL;
}

static struct error *on_cpu_frequency(void *state, const struct hit *hit)
{
	struct chart *chart = state;
	u32 cpu = hit__number(hit, CPU_ID), frequency = hit__number(hit, STATE);

	if (cpu >= SCHED_CPUS_MAX)
		return NULL;

	struct lane *lane = &chart__cpu(chart, cpu)->frequencies;

	chart__close_span(chart, lane, ANY_CPU, hit->sample.time);
	lane->open = (struct span){ hit->sample.time, .value = frequency, .kind = SPAN_FREQUENCY };
	chart->max_frequency = max(chart->max_frequency, frequency);
	return NULL;
}

static void close_all(struct chart *chart)
{
	vec__for_each(cpu, &chart->scheduler.table.cpus) {
		if (!*cpu || !(*cpu)->since)
			continue;
		if ((*cpu)->current && analysis__is_whole(chart->scheduler.analysis, (*cpu)->id,
							  (*cpu)->since, chart->end))
			add_run(chart, (*cpu)->current, (*cpu)->id, (*cpu)->since, chart->end);
		else
			lane__add(&chart__cpu(chart, (*cpu)->id)->runs,
				  (struct span){ (*cpu)->since, chart->end, .kind = SPAN_UNKNOWN });
	}
	vec__for_each(cpu, &chart->cpus) {
		chart__close_span(chart, &cpu->idle_states, (s32)(cpu - chart->cpus.items),
				  chart->end);
		chart__close_span(chart, &cpu->frequencies, ANY_CPU, chart->end);
	}
	vec__for_each(task, &chart->tasks)
		chart__close_span(chart, &task->states, ANY_CPU, chart->end);
}

/* clang-format off */
#define POWER_FIELDS { { .name = "state" }, { .name = "cpu_id" } }
/* clang-format on */

struct error *chart__build(struct chart *chart)
{
	const struct timechart_options *options = chart->options;
	struct analysis *analysis = chart->scheduler.analysis;
	struct handler handlers[SCHEDULER_HANDLERS + 5] = {}, *next = handlers;

	chart->scheduler.listener = (struct sched_listener){ on_switch, .on_wakeup = on_wakeup };
	chart->scheduler.context = chart;
	chart->start = analysis->session.recording.first_time;
	chart->end = max(analysis->session.recording.last_time, chart->start + 1);
	if (!options->io_only && analysis__has_event(analysis, "sched:sched_switch")) {
		scheduler__add_handlers(&chart->scheduler, next);
		next += SCHEDULER_HANDLERS;
	}
	if (!options->io_only && !options->tasks_only) {
		*next++ = (struct handler){ "power:cpu_idle", on_cpu_idle, POWER_FIELDS,
					    .is_optional = true };
		*next++ = (struct handler){ "power:cpu_frequency", on_cpu_frequency, POWER_FIELDS,
					    .is_optional = true };
	}
	if (!options->power_only) {
		*next++ = (struct handler){ "syscalls:sys_enter_*",
					    io_calls__on_enter,
					    { { "fd", .is_optional = true } },
					    .is_optional = true };
		*next++ = (struct handler){ "syscalls:sys_exit_*",
					    io_calls__on_exit,
					    { { .name = "ret" } },
					    .is_optional = true };
	}
	TRY(analysis__replay(analysis, (struct consumer){ chart, .handlers = handlers }));
	close_all(chart);
	return NULL;
}
