// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/timechart/chart.h"

const char *span_kind__name(enum span_kind kind)
{
	static const char *const names[SPAN_KINDS] = {
		"run",	"wait",	 "blocked", "sleep", "unknown", "idle_state", "frequency",
		"read", "write", "receive", "send",  "sync",	"poll",
	};

	return names[kind];
}

struct chart_task *chart__task(struct chart *chart, const struct sched_task *task)
{
	struct chart_task *item = sched_task__item(task, &chart->tasks);

	item->task = task;
	return item;
}

struct chart_cpu *chart__cpu(struct chart *chart, u32 id)
{
	if (id >= chart->cpus.len)
		vec__resize(&chart->cpus, id + 1ULL);
	return &chart->cpus.items[id];
}

void lane__add(struct lane *lane, struct span span)
{
	if (lane->spans.len)
		span.start = max(span.start, vec__last(&lane->spans)->end);
	if (span.end > span.start || (span.end == span.start && span.kind >= SPAN_READ))
		vec__push(&lane->spans, span);
}

void chart__close_span(struct chart *chart, struct lane *lane, s32 cpu, u64 time)
{
	struct span span = lane->open;

	lane->open.start = 0;
	if (!span.start || time < span.start)
		return;
	if (!analysis__is_whole(chart->scheduler.analysis, cpu, span.start, time))
		span = (struct span){ span.start, .kind = SPAN_UNKNOWN };
	span.end = time;
	lane__add(lane, span);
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
