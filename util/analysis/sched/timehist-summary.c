// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/sched/timehist-summary.h"

#include "analysis/sort-keys.h"

static struct analysis *analysis_of(const struct timehist_summary *summary)
{
	return summary->lines->scheduler->analysis;
}

/* How much of a span is in the chosen times. */
static u64 chosen_part(const struct filter *filter, u64 start, u64 end)
{
	u64 part = 0;

	if (!filter->times.len)
		return end - start;
	vec__for_each(range, &filter->times)
		if (range->first < end && range->last > start)
			part += min(end, range->last) - max(start, range->first);
	return min(part, end - start);
}

static struct idle_stats *idle_stats_of(struct timehist_summary *summary, s32 cpu)
{
	if ((size_t)cpu >= summary->cpus.len)
		vec__resize(&summary->cpus, cpu + 1ULL);
	return &summary->cpus.items[cpu];
}

static void add_run(struct timehist_summary *summary, const struct sched_task *task, u64 length)
{
	struct run_stats *stats = sched_task__item(task, &summary->tasks);

	stats->task = task;
	stats->min = stats->runs.count ? min(stats->min, length) : length;
	stats->max = max(stats->max, length);
	stats->total += length;
	stats__add(&stats->runs, (double)length);
}

static void add_idle_time(struct timehist_summary *summary, struct idle_stats *idle, u64 length)
{
	idle->total += length;
	if (!idle->last || !length || !summary->lines->options->idle_only)
		return;
	add_run(summary, idle->last, length);
	idle->by_stack.items[idle->last_stack].time += length;
	idle->by_stack.items[idle->last_stack].count++;
}

/* A CPU may be idle from the start of the recording, or until its end. */
static void add_open_idle_time(struct timehist_summary *summary, s32 cpu, u64 start, u64 end)
{
	if (start < end && analysis__is_whole(analysis_of(summary), cpu, start, end))
		add_idle_time(summary, idle_stats_of(summary, cpu),
			      chosen_part(summary->filter, start, end));
}

static void note_idle_start(struct idle_stats *idle, const struct sched_task *last,
			    const u32_vec *stack)
{
	idle->last = last;
	if (intern__insert(&idle->stacks, stack->len ? (void *)stack->items : "",
			   stack->len * sizeof(u32), &idle->last_stack))
		vec__push(&idle->by_stack, { .id = idle->last_stack });
}

void timehist_summary__add(struct timehist_summary *summary, const struct context_switch *change,
			   const u32_vec *stack, bool is_chosen)
{
	struct idle_stats *idle = idle_stats_of(summary, change->cpu->id);
	bool is_known = interval__is_known(change->run),
	     idle_only = summary->lines->options->idle_only;
	u64 run = is_known ?
			  chosen_part(summary->filter, change->time - change->run, change->time) :
			  0;
	bool is_in_time = filter__has_time(summary->filter, change->time);

	summary->first_time = summary->first_time ?: change->time;
	summary->last_time = change->time;
	idle->has_broken_runs |= change->run == BROKEN;
	summary->switches += is_chosen && is_in_time;
	if (!change->prev->tid && change->run == NOT_SEEN)
		add_open_idle_time(summary, change->cpu->id, summary->first_time, change->time);
	else if (!change->prev->tid)
		add_idle_time(summary, idle, run);
	else if (is_chosen && !idle_only && is_known && (run || is_in_time))
		add_run(summary, change->prev, run);
	idle->last = NULL;
	if (!change->next->tid && idle_only && is_chosen)
		note_idle_start(idle, change->prev, stack);
}

void timehist_summary__add_migration(struct timehist_summary *summary,
				     const struct sched_task *task)
{
	sched_task__item(task, &summary->tasks)->migrations++;
}

static void print_milliseconds(struct rows *rows, const char *key, const char *prefix, u64 time,
			       size_t width)
{
	ROWS_CELL(rows, key, time, "%s", prefix);
	if (!rows->is_json)
		timehist__add_milliseconds(&rows->out, time, width);
}

static struct error *print_task(struct timehist_summary *summary, const struct run_stats *stats)
{
	struct rows *rows = summary->lines->rows;
	double spread = stats__std_error_percent(&stats->runs);

	rows__begin_row(rows, NULL);
	ROWS_CELL(rows, "comm", stats->task->comm, "%30s",
		  timehist_lines__label(summary->lines, stats->task)->text);
	ROWS_VALUE(rows, "tid", stats->task->tid);
	ROWS_VALUE(rows, "pid", stats->task->pid);
	ROWS_VALUE(rows, "terminated", (bool)(stats->task->state == TASK_DEAD));
	ROWS_CELL(rows, "parent", stats->task->parent, "   %5d", stats->task->parent);
	ROWS_CELL(rows, "count", stats->runs.count, "  %9" PRIu64, stats->runs.count);
	print_milliseconds(rows, "total_ns", " ", stats->total, 8);
	print_milliseconds(rows, "min_ns", " ", stats->min, 6);
	print_milliseconds(rows, "avg_ns", "  ", stats->total / stats->runs.count, 6);
	print_milliseconds(rows, "max_ns", "  ", stats->max, 6);
	ROWS_CELL(rows, "stddev_percent", spread, "   %5.2f", spread);
	ROWS_CELL(rows, "migrations", stats->migrations, "   %5" PRIu64, stats->migrations);
	return rows__end_row(rows);
}

/* The living first, then by tid. */
static u64 task_order(const void *row, int key UNUSED)
{
	const struct sched_task *task = ((const struct run_stats *)row)->task;

	return task ? ~((u64)(task->state == TASK_DEAD) << 32 | (u32)task->tid) : 0;
}

static struct error *print_tasks(struct timehist_summary *summary, u64 *count, u64 *total)
{
	bool is_idle = summary->lines->options->idle_only, has_dead = false;
	struct rows *rows = summary->lines->rows;

	sort_keys__sort(ONE_SORT_KEY, summary->tasks.items, summary->tasks.len,
			sizeof(struct run_stats), task_order);
	rows__label(rows, "\n%s summary\n%30s  parent  %s  stddev  migrations\n",
		    is_idle ? "Idle-time" : "Runtime", "comm",
		    is_idle ? "sched-out    idle-time   min-idle    avg-idle    max-idle" :
			      " sched-in     run-time    min-run     avg-run     max-run");
	rows__label(rows, "%42s(count)       (msec)     (msec)      (msec)      (msec)       %%\n",
		    "");
	rows__rule(rows, 0, 117);
	rows__begin_table(rows, "tasks");
	vec__for_each(stats, &summary->tasks) {
		if (!stats->task)
			continue;
		if (stats->task->state == TASK_DEAD && !has_dead)
			rows__label(rows, "\nTerminated tasks:\n");
		has_dead |= stats->task->state == TASK_DEAD;
		TRY(print_task(summary, stats));
		*count += 1;
		*total += stats->total;
	}
	rows__end_table(rows);
	return NULL;
}

static u64 stack_order(const void *row, int key UNUSED)
{
	return ((const struct idle_stack *)row)->time;
}

static struct error *print_idle_stacks(struct timehist_summary *summary, s32 cpu)
{
	struct idle_stats *idle = &summary->cpus.items[cpu];
	struct rows *rows = summary->lines->rows;

	sort_keys__sort(ONE_SORT_KEY, idle->by_stack.items, idle->by_stack.len,
			sizeof(struct idle_stack), stack_order);
	rows__label(rows, "  CPU %2d: %9.3f  msec\n  Idle time (msec)     Count  Callchains\n", cpu,
		    (double)idle->total / 1e6);
	rows__label(rows, "  ----------------  --------");
	rows__rule(rows, 2, 50);
	vec__for_each(stack, &idle->by_stack) {
		if (!stack->count)
			continue;
		rows__begin_row(rows, NULL);
		ROWS_VALUE(rows, "cpu", cpu);
		print_milliseconds(rows, "idle_ns", "  ", stack->time, 12);
		ROWS_CELL(rows, "count", stack->count, " %9" PRIu64, stack->count);
		timehist_lines__stack(summary->lines, "  ", intern__get(&idle->stacks, stack->id),
				      intern__size(&idle->stacks, stack->id) / sizeof(u32));
		TRY(rows__end_row(rows));
	}
	rows__label(rows, "\n");
	return NULL;
}

static bool has_idle_stacks(const struct timehist_summary *summary)
{
	vec__for_each(idle, &summary->cpus)
		for (u32 id = 0; id < intern__count(&idle->stacks); id++)
			if (intern__size(&idle->stacks, id))
				return true;
	return false;
}

static struct error *print_cpu(struct timehist_summary *summary, const struct sched_cpu *cpu,
			       u64 span)
{
	u64 idle = summary->cpus.items[cpu->id].total;
	double percent = span ? 100.0 * (double)idle / (double)span : 0;
	struct rows *rows = summary->lines->rows;

	rows__begin_row(rows, NULL);
	ROWS_CELL(rows, "cpu", cpu->id, "    CPU %2d", cpu->id);
	if (!idle && summary->cpus.items[cpu->id].has_broken_runs) {
		ROWS_CELL(rows, "idle_ns", (char *)NULL,
			  " has too few switches to tell its idle time");
		return rows__end_row(rows);
	}
	print_milliseconds(rows, "idle_ns", " idle for ", idle, 6);
	ROWS_CELL(rows, "idle_percent", percent, "  msec  (%6.2f%%)", percent);
	return rows__end_row(rows);
}

/* Nothing is known of a CPU that never switched: it may be idle, busy, or not recorded. */
static bool is_shown(const struct timehist_summary *summary, const struct sched_cpu *cpu)
{
	return cpu && cpu->since && filter__has_cpu(summary->filter, cpu->id);
}

static struct error *print_cpus(struct timehist_summary *summary, u64 span)
{
	const struct scheduler *scheduler = summary->lines->scheduler;
	struct rows *rows = summary->lines->rows;

	rows__label(rows, "\nIdle stats:\n");
	rows__begin_table(rows, "cpus");
	vec__for_each(cpu, &scheduler->table.cpus)
		TRY(is_shown(summary, *cpu) ? print_cpu(summary, *cpu, span) : NULL);
	rows__end_table(rows);
	if (!has_idle_stacks(summary))
		return NULL;
	rows__label(rows, "\nIdle stats by callchain:\n");
	rows__begin_table(rows, "idle_stacks");
	vec__for_each(cpu, &scheduler->table.cpus)
		TRY(is_shown(summary, *cpu) ? print_idle_stacks(summary, (*cpu)->id) : NULL);
	rows__end_table(rows);
	return NULL;
}

struct error *timehist_summary__print(struct timehist_summary *summary)
{
	const struct scheduler *scheduler = summary->lines->scheduler;
	u64 span = chosen_part(summary->filter, summary->first_time, summary->last_time);
	struct rows *rows = summary->lines->rows;
	u64 tasks = 0, total = 0, cpus = 0;

	vec__for_each(cpu, &scheduler->table.cpus) {
		cpus += is_shown(summary, *cpu);
		if (is_shown(summary, *cpu) && (*cpu)->current == (*cpu)->idle &&
		    (*cpu)->idle->switched_out)
			add_open_idle_time(summary, (*cpu)->id, (*cpu)->since, summary->last_time);
	}
	TRY(print_tasks(summary, &tasks, &total));
	TRY(print_cpus(summary, span));
	ROWS_CELL(rows, "unique_tasks", tasks, "\n    Total number of unique tasks: %" PRIu64,
		  tasks);
	ROWS_CELL(rows, "switches", summary->switches,
		  "\nTotal number of context switches: %" PRIu64, summary->switches);
	print_milliseconds(rows, "total_ns", "\n           Total run time (msec): ", total, 2);
	print_milliseconds(rows, "span_ns", " \n    Total scheduling time (msec): ", span, 2);
	rows__label(rows, "  (x %" PRIu64 ")\n", cpus);
	return NULL;
}

void timehist_summary__free(struct timehist_summary *summary)
{
	vec__for_each(idle, &summary->cpus) {
		intern__free(&idle->stacks);
		vec__free(&idle->by_stack);
	}
	vec__free(&summary->cpus);
	vec__free(&summary->tasks);
}
