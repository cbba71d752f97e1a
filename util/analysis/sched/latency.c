// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/sched/latency.h"

#include "analysis/sched/cpu-history.h"
#include "analysis/sort-keys.h"
#include "base/percentile.h"

enum {
	BY_RUNTIME,
	BY_SWITCHES,
	BY_AVERAGE,
	BY_MAX,
	BY_P50,
	BY_P99,
	BY_PID
};

static const char *const key_names[] = { "runtime", "switch", "avg", "max",
					 "p50",	    "p99",    "pid", NULL };

/* A ready task left this CPU's run queue at this time. */
struct queue_exit {
	s32 cpu;
	u64 time;
};

/* What is known so far of who ran during a delay. */
struct delay_causes {
	VEC(struct queue_exit) queues;
	struct hashmap others; /* their times, by index */
	u64 start, summed;     /* the times that those are of; 0 before any */
};

/* Of a task, or of all with one name. */
struct latency_row {
	const struct sched_task *task; /* NULL if it has done nothing */
	u32 task_count;
	u64 runtime, total, p50, p99;
	u64_vec delays;
	u64 max, max_end;
	s32 max_cpu;
	struct delay_causes present, worst; /* the second until it is known what ran instead */
	const struct sched_task *instead;   /* NULL if that is not known */
	u64 instead_time;
};

struct latency {
	struct scheduler scheduler;
	const struct filter *filter;
	VEC(struct latency_row) rows;
	struct cpu_history history;
	size_t history_limit;
	u64 last_trim;
	int_vec keys;
};

static inline struct latency_row *row_of(struct latency *latency, const struct sched_task *task)
{
	struct latency_row *row = sched_task__item(task, &latency->rows);

	row->task = task;
	return row;
}

static inline void clear_causes(struct delay_causes *causes)
{
	causes->queues.len = causes->start = causes->summed = 0;
	if (causes->others.slots)
		hashmap__free(&causes->others);
}

/* The sums may be of an earlier delay, whose end was not seen. */
static void start_causes(struct delay_causes *causes, u64 start)
{
	if (causes->start == start)
		return;
	hashmap__free(&causes->others);
	causes->start = causes->summed = start;
}

static void add_delay(struct latency_row *row, const struct context_switch *change)
{
	u64 delay = change->next->delay;

	row->task = change->next;
	vec__push(&row->delays, delay);
	row->total += delay;
	if (row->delays.len > 1 && delay <= row->max)
		return;
	row->max = delay;
	row->max_end = change->time;
	row->max_cpu = change->cpu->id;

	struct delay_causes replaced = row->worst;

	row->worst = row->present;
	start_causes(&row->worst, change->time - delay);
	row->present = replaced;
}

/* Adds to ->others who ran until @end, on the CPUs that the task was queued on. */
static void sum_others(const struct latency *latency, struct delay_causes *causes, s32 cpu, u64 end)
{
	vec__for_each(exit, &causes->queues) {
		cpu_history__sum(&latency->history, exit->cpu, causes->summed, exit->time,
				 &causes->others);
		causes->summed = max(causes->summed, exit->time);
	}
	cpu_history__sum(&latency->history, cpu, causes->summed, end, &causes->others);
	causes->summed = end;
	causes->queues.len = 0;
}

/* Finds the task that had most of the row's worst delay. */
static void find_instead(const struct latency *latency, struct latency_row *row)
{
	struct hashmap_entry most = {};

	if (!row->worst.summed)
		return;
	sum_others(latency, &row->worst, row->max_cpu, row->max_end);
	hashmap__for_each(entry, &row->worst.others)
		if (entry->value > most.value ||
		    (entry->value == most.value && entry->key < most.key))
			most = *entry;
	row->instead = most.value ? latency->scheduler.table.tasks.items[most.key] : NULL;
	row->instead_time = most.value;
	clear_causes(&row->worst);
}

/* Drops what is older than the last trim. The few delays that began before that get their sums. */
static void trim_history(struct latency *latency, u64 now)
{
	vec__for_each(row, &latency->rows)
		find_instead(latency, row);
	vec__for_each(each, &latency->scheduler.table.tasks) {
		const struct sched_task *task = *each;

		if (!task->tid || task->state != TASK_READY || task->ready >= latency->last_trim)
			continue;

		struct delay_causes *causes = &sched_task__item(task, &latency->rows)->present;

		start_causes(causes, task->ready);
		sum_others(latency, causes, task->cpu, now);
	}
	cpu_history__drop_before(&latency->history, latency->last_trim);
	latency->last_trim = now;
	latency->history_limit =
		latency->history.count + 4 * latency->scheduler.table.tasks.len + 4096;
}

static struct error *on_switch(void *context, const struct context_switch *change)
{
	struct latency *latency = context;
	const struct scheduler *scheduler = &latency->scheduler;
	bool is_chosen = filter__has_cpu(latency->filter, change->cpu->id) &&
			 filter__has_time(latency->filter, change->time);

	cpu_history__add(&latency->history, change);
	if (!scheduler->sums_runtimes && is_chosen && change->prev->tid &&
	    scheduler__accept(scheduler, change->run, change->time))
		row_of(latency, change->prev)->runtime += change->run;

	struct latency_row *row = sched_task__item(change->next, &latency->rows);

	if (is_chosen && change->next->tid &&
	    scheduler__accept(scheduler, change->next->delay, change->time))
		add_delay(row, change);
	if (unlikely(row->present.start || row->present.queues.len))
		clear_causes(&row->present);
	if (unlikely(latency->history.count > latency->history_limit))
		trim_history(latency, change->time);
	return NULL;
}

static struct error *on_migration(void *context, const struct migration *migration)
{
	struct latency *latency = context;
	struct latency_row *row = sched_task__item(migration->task, &latency->rows);

	if (migration->task->state == TASK_READY)
		vec__push(&row->present.queues, { migration->from, migration->hit->sample.time });
	return NULL;
}

static void free_row(struct latency_row *row)
{
	vec__free(&row->delays);
	clear_causes(&row->present);
	clear_causes(&row->worst);
	vec__free(&row->present.queues);
	vec__free(&row->worst.queues);
}

static void merge_row(struct latency_row *into, struct latency_row *from)
{
	if (from->delays.len && (!into->delays.len || from->max > into->max)) {
		into->max = from->max;
		into->max_end = from->max_end;
		into->instead = from->instead;
		into->instead_time = from->instead_time;
	}
	into->task_count++;
	into->runtime += from->runtime;
	into->total += from->total;
	vec__reserve(&into->delays, into->delays.len + from->delays.len);
	if (from->delays.len)
		memcpy(into->delays.items + into->delays.len, from->delays.items,
		       from->delays.len * sizeof(u64));
	into->delays.len += from->delays.len;
}

static void gather_rows(struct latency *latency, bool by_task)
{
	AUTO_HASHMAP struct hashmap by_name = {};
	size_t kept = 0;

	vec__for_each(task, &latency->scheduler.table.tasks)
		if ((*task)->tid && (*task)->runtime)
			row_of(latency, *task)->runtime = (*task)->runtime;
	vec__for_each(row, &latency->rows) {
		u64 name = row->task ? (uintptr_t)row->task->comm : 0;
		u64 first = by_task ? 0 : hashmap__get(&by_name, name);

		find_instead(latency, row);
		if (first)
			merge_row(&latency->rows.items[first - 1], row);
		if (first || !row->task) {
			free_row(row);
			continue;
		}
		row->task_count = 1;
		latency->rows.items[kept++] = *row;
		hashmap__set(&by_name, name, kept);
	}
	latency->rows.len = kept;
	vec__for_each(row, &latency->rows) {
		u64 found[2];

		percentiles(&row->delays, (unsigned int[]){ 50, 99 }, found, 2);
		row->p50 = found[0];
		row->p99 = found[1];
	}
}

static u64 sort_value(const void *item, int key)
{
	const struct latency_row *row = item;
	const u64 values[] = {
		[BY_RUNTIME] = row->runtime,
		[BY_SWITCHES] = row->delays.len,
		[BY_AVERAGE] = row->total / (row->delays.len ?: 1),
		[BY_MAX] = row->max,
		[BY_P50] = row->p50,
		[BY_P99] = row->p99,
		[BY_PID] = row->task->tid,
	};

	return values[key];
}

static double ms(u64 nanoseconds)
{
	return (double)nanoseconds / 1e6;
}

static void print_instead(const struct latency_row *row, struct rows *rows)
{
	const struct sched_task *task = row->instead;

	if (!task) {
		ROWS_CELL(rows, "ran_instead", (const char *)NULL, " | -");
		return;
	}
	sched_task__describe(task, rows, "ran_instead");
	if (task->tid)
		rows__label(rows, " | %s:%d", task->comm, task->tid);
	else
		rows__label(rows, " | <idle>");
	ROWS_CELL(rows, "ran_instead_ns", row->instead_time, " for %.3f ms", ms(row->instead_time));
}

static void print_time(struct rows *rows, const char *key, const char *label, u64 time)
{
	ROWS_CELL(rows, key, AS_TIME(time), " | max %s: %5" PRIu64 ".%06" PRIu64 " s", label,
		  time / 1000000000, time % 1000000000 / 1000);
}

static struct error *print_row(const struct latency_row *row, struct rows *rows)
{
	AUTO_FREE char *name = row->task_count > 1 ?
				       xasprintf("%s:(%u)", row->task->comm, row->task_count) :
				       xasprintf("%s:%d", row->task->comm, row->task->tid);
	u64 average = sort_value(row, BY_AVERAGE);

	rows__begin_row(rows, NULL);
	ROWS_CELL(rows, "comm", row->task->comm, "  %-21s", name);
	if (row->task_count == 1)
		ROWS_VALUE(rows, "tid", row->task->tid);
	ROWS_VALUE(rows, "tasks", row->task_count);
	ROWS_CELL(rows, "runtime_ns", row->runtime, " |%11.3f ms", ms(row->runtime));
	ROWS_CELL(rows, "switches", row->delays.len, " |%9zu", row->delays.len);
	ROWS_CELL(rows, "avg_delay_ns", average, " | avg:%8.3f ms", ms(average));
	ROWS_CELL(rows, "max_delay_ns", row->max, " | max:%8.3f ms", ms(row->max));
	print_time(rows, "max_delay_start", "start", row->max_end - row->max);
	print_time(rows, "max_delay_end", "end", row->max_end);
	ROWS_CELL(rows, "p50_delay_ns", row->p50, " | p50:%8.3f ms", ms(row->p50));
	ROWS_CELL(rows, "p99_delay_ns", row->p99, " | p99:%8.3f ms", ms(row->p99));
	print_instead(row, rows);
	return rows__end_row(rows);
}

static struct error *print_table(const struct latency *latency, struct rows *rows)
{
	u64 runtime = 0, switches = 0;

	rows__label(rows, "\n");
	rows__rule(rows, 1, 204);
	rows__label(rows, "  Task                  |   Runtime ms  | Switches | Avg delay ms    "
			  "| Max delay ms    | Max delay start           | Max delay end           "
			  "| p50 delay ms    | p99 delay ms    | Ran during the max delay\n");
	rows__rule(rows, 1, 204);
	rows__begin_table(rows, "tasks");
	vec__for_each(row, &latency->rows) {
		TRY(print_row(row, rows));
		runtime += row->runtime;
		switches += row->delays.len;
	}
	rows__end_table(rows);
	rows__rule(rows, 1, 113);
	ROWS_CELL(rows, "runtime_ns", runtime, "  TOTAL:                |%11.3f ms", ms(runtime));
	ROWS_CELL(rows, "switches", switches, " |%9" PRIu64 " |\n", switches);
	rows__rule(rows, 1, 51);
	rows__label(rows, "\n");
	return NULL;
}

static void latency__free(struct latency *latency)
{
	vec__for_each(row, &latency->rows)
		free_row(row);
	vec__free(&latency->rows);
	vec__free(&latency->keys);
	cpu_history__free(&latency->history);
	scheduler__free(&latency->scheduler);
}

struct error *sched_latency__run(struct analysis *analysis, const struct latency_options *options)
{
	GUARD(latency__free)
	struct latency latency = {
		.scheduler = { analysis,
			       { on_switch, .on_migration = on_migration },
			       .context = &latency },
		.filter = &analysis->session.filter,
	};

	TRY(sort_keys__parse("--sort", options->sort ?: "avg,max,switch,runtime", key_names,
			     &latency.keys));
	TRY(analysis__open(analysis));
	TRY(analysis__require(analysis, "sched:sched_switch"));
	TRY(scheduler__require_wakeups(analysis));
	latency.scheduler.sums_runtimes = analysis__has_event(analysis, "sched:sched_stat_runtime");
	TRY(scheduler__replay(&latency.scheduler));
	gather_rows(&latency, options->by_task);
	sort_keys__sort(&latency.keys, latency.rows.items, latency.rows.len,
			sizeof(struct latency_row), sort_value);
	TRY(print_table(&latency, &analysis->rows));
	return analysis__finish(analysis);
}
