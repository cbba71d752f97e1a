// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/timechart/chart.h"

#include <errno.h>

#include "base/text.h"

#define STACK_DEPTH 16
/* In power:cpu_idle: the CPU leaves its idle state. */
#define IDLE_EXIT UINT32_MAX

enum {
	STATE,
	CPU_ID
};
enum {
	FD,
	RESULT = FD
};

const struct io_call io_calls[] = {
	{ "read", SPAN_READ },
	{ "pread64", SPAN_READ },
	{ "readv", SPAN_READ },
	{ "preadv", SPAN_READ },
	{ "preadv2", SPAN_READ },
	{ "write", SPAN_WRITE },
	{ "pwrite64", SPAN_WRITE },
	{ "writev", SPAN_WRITE },
	{ "pwritev", SPAN_WRITE },
	{ "pwritev2", SPAN_WRITE },
	{ "recvfrom", SPAN_RECEIVE },
	{ "recvmsg", SPAN_RECEIVE },
	{ "recvmmsg", SPAN_RECEIVE },
	{ "sendto", SPAN_SEND },
	{ "sendmsg", SPAN_SEND },
	{ "sendmmsg", SPAN_SEND },
	{ "sync", SPAN_SYNC },
	{ "syncfs", SPAN_SYNC },
	{ "fsync", SPAN_SYNC },
	{ "fdatasync", SPAN_SYNC },
	{ "sync_file_range", SPAN_SYNC },
	{ "msync", SPAN_SYNC },
	{ "epoll_wait", SPAN_POLL },
	{ "epoll_pwait", SPAN_POLL },
	{ "poll", SPAN_POLL },
	{ "ppoll", SPAN_POLL },
	{ "select", SPAN_POLL },
	{ "pselect6", SPAN_POLL },
	{},
};

const char *span_kind__name(enum span_kind kind)
{
	static const char *const names[SPAN_KINDS] = {
		"run",	"wait",	 "blocked", "sleep", "unknown", "idle_state", "frequency",
		"read", "write", "receive", "send",  "sync",	"poll",
	};

	return names[kind];
}

static struct chart_task *task_of(struct chart *chart, const struct sched_task *task)
{
	struct chart_task *item = sched_task__item(task, &chart->tasks);

	item->task = task;
	return item;
}

static struct chart_cpu *cpu_of(struct chart *chart, u32 id)
{
	if (id >= chart->cpus.len)
		vec__resize(&chart->cpus, id + 1ULL);
	return &chart->cpus.items[id];
}

static void add_span(struct lane *lane, struct span span)
{
	if (lane->spans.len)
		span.start = max(span.start, vec__last(&lane->spans)->end);
	if (span.end > span.start || (span.end == span.start && span.kind >= SPAN_READ))
		vec__push(&lane->spans, span);
}

/* Ends the open span, which is unknown if records of @cpu were lost during it. */
static void close_span(struct chart *chart, struct lane *lane, s32 cpu, u64 time)
{
	struct span span = lane->open;

	lane->open.start = 0;
	if (!span.start || time < span.start)
		return;
	if (!analysis__is_whole(chart->scheduler.analysis, cpu, span.start, time))
		span = (struct span){ span.start, .kind = SPAN_UNKNOWN };
	span.end = time;
	add_span(lane, span);
}

static void add_run(struct chart *chart, const struct sched_task *task, s32 cpu, u64 start, u64 end)
{
	if (!task->tid)
		return;
	add_span(&cpu_of(chart, cpu)->runs,
		 (struct span){ start, end, task->index, .kind = SPAN_RUN });
	add_span(&task_of(chart, task)->states, (struct span){ start, end, cpu, .kind = SPAN_RUN });
	task_of(chart, task)->run_time += end - start;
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
	struct lane *runs = &cpu_of(chart, change->cpu->id)->runs;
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
		add_span(runs, (struct span){ since, change->time, .kind = SPAN_UNKNOWN });
	if (!task->tid)
		return;

	struct lane *states = &task_of(chart, task)->states;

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

	struct lane *states = &task_of(chart, change->next)->states;

	if (change->next->delay == BROKEN)
		states->open.kind = SPAN_UNKNOWN;
	else if (states->open.start == change->next->ready)
		states->open.kind = SPAN_WAIT;
	close_span(chart, states, ANY_CPU, change->time);
	return NULL;
}

static struct error *on_wakeup(void *context, const struct wakeup *wakeup)
{
	struct chart *chart = context;
	u64 time = wakeup->hit->sample.time;

	if (!wakeup->ends_sleep || !wakeup->task->tid)
		return NULL;

	struct lane *states = &task_of(chart, wakeup->task)->states;

	close_span(chart, states, ANY_CPU, time);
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

	struct lane *lane = &cpu_of(chart, cpu)->idle_states;

	close_span(chart, lane, (s32)cpu, hit->sample.time);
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

	struct lane *lane = &cpu_of(chart, cpu)->frequencies;

	close_span(chart, lane, ANY_CPU, hit->sample.time);
	lane->open = (struct span){ hit->sample.time, .value = frequency, .kind = SPAN_FREQUENCY };
	chart->max_frequency = max(chart->max_frequency, frequency);
	return NULL;
}

/* SPAN_KINDS for a system call that is not for I/O. */
static enum span_kind kind_of_call(struct chart *chart, const struct event *event)
{
	const struct recording *recording = &chart->scheduler.analysis->session.recording;

	if (event->index >= chart->call_kinds.len)
		vec__resize(&chart->call_kinds, event->index + 1ULL);
	if (!chart->call_kinds.items[event->index]) {
		const struct tracepoint *tracepoint = recording__tracepoint(recording, event);
		const char *name = tracepoint ? tracepoint->name : "";
		const struct io_call *call = io_calls;

		if (!skip_prefix(name, "sys_enter_", &name))
			skip_prefix(name, "sys_exit_", &name);
		while (call->name && !streq(call->name, name))
			call++;
		chart->call_kinds.items[event->index] = call->name ? call->kind : SPAN_KINDS;
	}
	return chart->call_kinds.items[event->index];
}

static struct chart_task *caller_of(struct chart *chart, const struct hit *hit)
{
	const struct sched_task *task = kind_of_call(chart, hit->sample.event) != SPAN_KINDS ?
						scheduler__sampled_task(&chart->scheduler, hit) :
						NULL;

	return task ? task_of(chart, task) : NULL;
}

static struct error *on_call(void *state, const struct hit *hit)
{
	struct chart_task *task = caller_of(state, hit);

	if (task)
		task->calls.open =
			(struct span){ hit->sample.time,
				       .kind = kind_of_call(state, hit->sample.event),
				       .fd = hit__has(hit, FD) ? (s32)hit__number(hit, FD) : -1 };
	return NULL;
}

/* Calls of one kind on one file are drawn as one, if they succeed and are close. */
static bool merge_call(const struct chart *chart, struct lane *calls, u64 end)
{
	struct span *last = calls->spans.len ? vec__last(&calls->spans) : NULL,
		    *call = &calls->open;

	if (!last || last->kind != call->kind || last->fd != call->fd || last->value < 0 ||
	    call->value < 0 || call->start - last->end >= chart->options->io_merge_distance ||
	    gaps__overlap(&chart->scheduler.analysis->session.gaps, ANY_CPU, last->end, end))
		return false;
	last->end = end;
	last->value += call->value;
	return true;
}

static struct error *on_return(void *state, const struct hit *hit)
{
	struct chart *chart = state;
	struct chart_task *task = caller_of(chart, hit);
	s64 result = (s64)hit__number(hit, RESULT);

	if (!task || !task->calls.open.start)
		return NULL;

	struct span *call = &task->calls.open;

	call->value = result;
	if (call->kind != kind_of_call(chart, hit->sample.event) ||
	    (result == -EAGAIN && chart->options->skips_again)) {
		call->start = 0;
		return NULL;
	}
	task->bytes += result > 0 && call->kind < SPAN_SYNC ? result : 0;
	if (merge_call(chart, &task->calls, hit->sample.time))
		call->start = 0;
	close_span(chart, &task->calls, ANY_CPU, hit->sample.time);
	return NULL;
}

static void close_all(struct chart *chart)
{
	vec__for_each(cpu, &chart->scheduler.cpus) {
		if (!*cpu || !(*cpu)->since)
			continue;
		if ((*cpu)->current && analysis__is_whole(chart->scheduler.analysis, (*cpu)->id,
							  (*cpu)->since, chart->end))
			add_run(chart, (*cpu)->current, (*cpu)->id, (*cpu)->since, chart->end);
		else
			add_span(&cpu_of(chart, (*cpu)->id)->runs,
				 (struct span){ (*cpu)->since, chart->end, .kind = SPAN_UNKNOWN });
	}
	vec__for_each(cpu, &chart->cpus) {
		close_span(chart, &cpu->idle_states, (s32)(cpu - chart->cpus.items), chart->end);
		close_span(chart, &cpu->frequencies, ANY_CPU, chart->end);
	}
	vec__for_each(task, &chart->tasks)
		close_span(chart, &task->states, ANY_CPU, chart->end);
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
					    on_call,
					    { { "fd", .is_optional = true } },
					    .is_optional = true };
		*next++ = (struct handler){
			"syscalls:sys_exit_*", on_return, { { .name = "ret" } }, .is_optional = true
		};
	}
	TRY(analysis__replay(analysis, (struct consumer){ chart, .handlers = handlers }));
	close_all(chart);
	return NULL;
}

void chart__free(struct chart *chart)
{
	vec__for_each(task, &chart->tasks) {
		vec__free(&task->states.spans);
		vec__free(&task->calls.spans);
	}
	vec__for_each(cpu, &chart->cpus) {
		vec__free(&cpu->runs.spans);
		vec__free(&cpu->idle_states.spans);
		vec__free(&cpu->frequencies.spans);
	}
	vec__free(&chart->tasks);
	vec__free(&chart->cpus);
	vec__free(&chart->wakeups);
	vec__free(&chart->call_kinds);
	vec__free(&chart->task_rows);
	vec__free(&chart->cpu_rows);
	intern__free(&chart->stacks);
	scheduler__free(&chart->scheduler);
}
