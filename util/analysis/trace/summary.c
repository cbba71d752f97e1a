// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/trace/summary.h"

#include "stat/math.h"

struct error_count {
	int number;
	u64 count;
};

/* The times are of those calls whose entry was seen too. */
struct call_totals {
	const struct syscall *syscall;
	u64 calls, errors, total, shortest, longest;
	struct stats times;
	VEC(struct error_count) by_error;
};

struct thread_summary {
	s32 pid, tid;
	char comm[TASK_COMM_SIZE];
	u64 events;
	struct thread_activity activity;
	struct hashmap by_syscall; /* struct call_totals */
};

static struct thread_summary *thread_of(struct trace_summary *summary, struct traced_task *task)
{
	if (summary->options->sums_threads && summary->threads.len)
		return summary->threads.items[0];
	if (!task->summary)
		task->summary = *vec__push(&summary->threads, xcalloc(1, sizeof(*task->summary)));
	task->summary->pid = task->pid;
	task->summary->tid = task->tid;
	memcpy(task->summary->comm, task->comm, sizeof(task->comm));
	return task->summary;
}

static struct call_totals *totals_of(struct thread_summary *thread, const struct syscall *syscall)
{
	struct call_totals *totals = hashmap__get_pointer(&thread->by_syscall, (uintptr_t)syscall);

	if (totals)
		return totals;
	totals = xcalloc(1, sizeof(*totals));
	totals->syscall = syscall;
	hashmap__set_pointer(&thread->by_syscall, (uintptr_t)syscall, totals);
	return totals;
}

static void count_error(struct call_totals *totals, int number)
{
	totals->errors++;
	vec__for_each(error, &totals->by_error) {
		if (error->number == number) {
			error->count++;
			return;
		}
	}
	vec__push(&totals->by_error, { number, 1 });
}

void trace_summary__add(struct trace_summary *summary, struct traced_task *task)
{
	const struct call *call = &task->call;
	struct thread_summary *thread = thread_of(summary, task);
	struct call_totals *totals = totals_of(thread, call->syscall);
	u64 time = call->end - call->start;

	thread->events += call->has_entry + call->has_returned;
	summary->events += call->has_entry + call->has_returned;
	totals->calls++;
	if (call__errno(call))
		count_error(totals, call__errno(call));
	if (!call__is_timed(call))
		return;
	totals->shortest = totals->times.count ? min(totals->shortest, time) : time;
	totals->longest = max(totals->longest, time);
	totals->total += time;
	stats__add(&totals->times, (double)time);
}

void trace_summary__add_activity(struct trace_summary *summary, struct traced_task *task,
				 struct thread_activity activity)
{
	struct thread_summary *thread = thread_of(summary, task);
	u64 faults = activity.major_faults + activity.minor_faults;

	thread->events += faults;
	summary->events += faults;
	thread->activity.major_faults += activity.major_faults;
	thread->activity.minor_faults += activity.minor_faults;
	thread->activity.run_time += activity.run_time;
}

static int compare_errors(const void *a, const void *b)
{
	return compare(((const struct error_count *)a)->number,
		       ((const struct error_count *)b)->number);
}

static struct error *print_errors(struct call_totals *totals, struct rows *rows)
{
	vec__sort(&totals->by_error, compare_errors);
	rows__begin_table(rows, "errnos");
	vec__for_each(error, &totals->by_error) {
		AUTO_FREE char *number = xasprintf("%d", error->number);
		const char *name = errno__name(error->number) ?: number;

		rows__begin_row(rows, NULL);
		ROWS_CELL(rows, "name", name, "\t\t\t\t%s: ", name);
		ROWS_CELL(rows, "count", error->count, "%" PRIu64, error->count);
		TRY(rows__end_row(rows));
	}
	rows__end_table(rows);
	return NULL;
}

static struct error *print_totals(const struct trace_summary *summary, struct call_totals *totals,
				  struct rows *rows)
{
	u64 mean = totals->times.count ? totals->total / totals->times.count : 0;
	double spread = stats__std_error_percent(&totals->times);

	rows__begin_row(rows, NULL);
	ROWS_CELL(rows, "name", totals->syscall->name, "   %-15s", totals->syscall->name);
	ROWS_CELL(rows, "calls", totals->calls, " %8" PRIu64, totals->calls);
	ROWS_CELL(rows, "errors", totals->errors, " %6" PRIu64, totals->errors);
	ROWS_VALUE(rows, "timed_calls", totals->times.count);
	ROWS_CELL(rows, "total_ns", totals->total, " %9.3f", totals->total / 1e6);
	ROWS_CELL(rows, "min_ns", totals->shortest, " %9.3f", totals->shortest / 1e6);
	ROWS_CELL(rows, "avg_ns", mean, " %9.3f", mean / 1e6);
	ROWS_CELL(rows, "max_ns", totals->longest, " %9.3f", totals->longest / 1e6);
	ROWS_CELL(rows, "stddev_percent", spread, " %9.2f%%", spread);
	if (rows->is_json)
		return print_errors(totals, rows) ?: rows__end_row(rows);
	TRY(rows__end_row(rows));
	return summary->options->lists_errors ? print_errors(totals, rows) : NULL;
}

static int compare_totals(const void *left, const void *right)
{
	const struct call_totals *const *a = left, *const *b = right;

	return compare((*b)->total, (*a)->total) ?:
						   strcmp((*a)->syscall->name, (*b)->syscall->name);
}

/* Ends the heading of a table. */
static void print_activity(const struct trace_options *options,
			   const struct thread_activity *activity, struct rows *rows)
{
	if (activity->major_faults || (rows->is_json && options->faults & FAULTS_MAJOR))
		ROWS_CELL(rows, "major_faults", activity->major_faults, ", %" PRIu64 " majfaults",
			  activity->major_faults);
	if (activity->minor_faults || (rows->is_json && options->faults & FAULTS_MINOR))
		ROWS_CELL(rows, "minor_faults", activity->minor_faults, ", %" PRIu64 " minfaults",
			  activity->minor_faults);
	if (options->sums_run_time)
		ROWS_CELL(rows, "runtime_ns", activity->run_time, ", %.3f msec",
			  activity->run_time / 1e6);
	rows__label(rows, "\n\n");
}

static struct error *print_table(const struct trace_summary *summary,
				 const struct thread_summary *thread, struct rows *rows)
{
	AUTO_VEC VEC(struct call_totals *) sorted = {};

	print_activity(summary->options, &thread->activity, rows);
	hashmap__for_each(entry, &thread->by_syscall)
		vec__push(&sorted, entry->pointer);
	vec__sort(&sorted, compare_totals);
	rows__label(
		rows,
		"   syscall            calls  errors  total       min       avg       max       stddev\n"
		"                                     (msec)    (msec)    (msec)    (msec)        (%%)\n"
		"   --------------- --------  ------ -------- --------- --------- ---------     ------\n");
	rows__begin_table(rows, "syscalls");
	vec__for_each(totals, &sorted)
		TRY(print_totals(summary, *totals, rows));
	rows__end_table(rows);
	rows__label(rows, "\n");
	return NULL;
}

static struct error *print_thread(const struct trace_summary *summary,
				  const struct thread_summary *thread, struct rows *rows)
{
	rows__begin_row(rows, NULL);
	ROWS_CELL(rows, "comm", (const char *)thread->comm, " %s", thread->comm);
	ROWS_VALUE(rows, "pid", thread->pid);
	ROWS_CELL(rows, "tid", thread->tid, " (%d), ", thread->tid);
	ROWS_CELL(rows, "events", thread->events, "%" PRIu64 " events, %.1f%%", thread->events,
		  100.0 * thread->events / (summary->events ?: 1));
	TRY(print_table(summary, thread, rows));
	return rows__end_row(rows);
}

/* The busiest comes last, where a terminal shows it. */
static int compare_threads(const void *left, const void *right)
{
	const struct thread_summary *const *a = left, *const *b = right;

	return compare((*a)->events, (*b)->events) ?: compare((*a)->tid, (*b)->tid);
}

struct error *trace_summary__print(struct trace_summary *summary, struct rows *rows)
{
	rows__label(rows, "\n Summary of events:\n\n");
	ROWS_VALUE(rows, "unfinished_calls", summary->unfinished);
	if (summary->options->sums_threads) {
		ROWS_CELL(rows, "events", summary->events, " total, %" PRIu64 " events",
			  summary->events);
		return print_table(summary,
				   summary->threads.len ? summary->threads.items[0] :
							  &(struct thread_summary){},
				   rows);
	}
	vec__sort(&summary->threads, compare_threads);
	rows__begin_table(rows, "threads");
	vec__for_each(thread, &summary->threads)
		TRY(print_thread(summary, *thread, rows));
	rows__end_table(rows);
	return NULL;
}

void trace_summary__free(struct trace_summary *summary)
{
	vec__for_each(thread, &summary->threads) {
		hashmap__for_each(entry, &(*thread)->by_syscall) {
			vec__free(&((struct call_totals *)entry->pointer)->by_error);
			free(entry->pointer);
		}
		hashmap__free(&(*thread)->by_syscall);
		free(*thread);
	}
	vec__free(&summary->threads);
}
