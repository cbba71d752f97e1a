// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/timechart/json.h"

#include "analysis/frames.h"

static void add_details(const struct chart *chart, const struct span *span, bool is_of_cpu,
			struct rows *rows)
{
	if (span->kind == SPAN_RUN && is_of_cpu) {
		sched_task__describe(chart->scheduler.table.tasks.items[span->value], rows, "task");
	} else if (span->kind >= SPAN_READ) {
		ROWS_VALUE(rows, "fd", span->fd);
		ROWS_VALUE(rows, "result", span->value);
	} else if (span->kind == SPAN_RUN || span->kind >= SPAN_IDLE_STATE) {
		ROWS_VALUE(rows,
			   span->kind == SPAN_RUN	 ? "cpu" :
			   span->kind == SPAN_IDLE_STATE ? "state" :
							   "khz",
			   span->value);
	} else if (span->stack) {
		frames__print(&chart->scheduler.analysis->session.locations,
			      intern__get(&chart->stacks, span->stack - 1),
			      intern__size(&chart->stacks, span->stack - 1) / sizeof(u32), "",
			      rows);
	}
}

static struct error *print_lane(const struct chart *chart, const struct lane *lane, bool is_of_cpu,
				struct rows *rows)
{
	vec__for_each(span, &lane->spans) {
		rows__begin_row(rows, NULL);
		ROWS_VALUE(rows, "type", span_kind__name(span->kind));
		ROWS_VALUE(rows, "start", AS_TIME(span->start));
		ROWS_VALUE(rows, "duration_ns", span->end - span->start);
		add_details(chart, span, is_of_cpu, rows);
		TRY(rows__end_row(rows));
	}
	return NULL;
}

static struct error *print_cpu(const struct chart *chart, u32 id, struct rows *rows)
{
	const struct chart_cpu *cpu = &chart->cpus.items[id];

	rows__begin_row(rows, NULL);
	ROWS_VALUE(rows, "cpu", id);
	rows__begin_table(rows, "spans");
	TRY(print_lane(chart, &cpu->runs, true, rows));
	TRY(print_lane(chart, &cpu->idle_states, true, rows));
	TRY(print_lane(chart, &cpu->frequencies, true, rows));
	rows__end_table(rows);
	return rows__end_row(rows);
}

static struct error *print_task(const struct chart *chart, const struct chart_task *task,
				struct rows *rows)
{
	rows__begin_row(rows, NULL);
	ROWS_VALUE(rows, "comm", task->task->comm);
	ROWS_VALUE(rows, "tid", task->task->tid);
	ROWS_VALUE(rows, "pid", task->task->pid);
	rows__begin_table(rows, "spans");
	TRY(print_lane(chart, &task->states, false, rows));
	TRY(print_lane(chart, &task->calls, false, rows));
	rows__end_table(rows);
	return rows__end_row(rows);
}

static struct error *print_wakeup(const struct chart *chart, const struct chart_wakeup *wakeup,
				  struct rows *rows)
{
	rows__begin_row(rows, NULL);
	ROWS_VALUE(rows, "time", AS_TIME(wakeup->time));
	sched_task__describe(chart->scheduler.table.tasks.items[wakeup->task], rows, "task");
	if (wakeup->in_interrupt)
		ROWS_VALUE(rows, "waker", (char *)NULL);
	else
		sched_task__describe(chart->scheduler.table.tasks.items[wakeup->waker], rows,
				     "waker");
	return rows__end_row(rows);
}

struct error *timechart_json__print(const struct chart *chart, struct rows *rows)
{
	ROWS_VALUE(rows, "start", AS_TIME(chart->start));
	ROWS_VALUE(rows, "end", AS_TIME(chart->end));
	rows__begin_table(rows, "cpus");
	vec__for_each(index, &chart->cpu_rows)
		TRY(print_cpu(chart, *index, rows));
	rows__end_table(rows);
	rows__begin_table(rows, "tasks");
	vec__for_each(index, &chart->task_rows)
		TRY(print_task(chart, &chart->tasks.items[*index], rows));
	rows__end_table(rows);
	rows__begin_table(rows, "wakeups");
	vec__for_each(wakeup, &chart->wakeups)
		TRY(chart->tasks.items[wakeup->task].row ? print_wakeup(chart, wakeup, rows) :
							   NULL);
	rows__end_table(rows);
	return NULL;
}
