// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/sched/map.h"

#include <stdio.h>

#include "analysis/sched/scheduler.h"
#include "base/text.h"
#include "output/terminal.h"
#include "sys/cpus.h"

#define TASK_COLOUR "\033[34m"
#define CPU_COLOUR "\033[41m"

struct short_name {
	char text[8];	  /* empty until the task first runs */
	const char *comm; /* as it was last explained */
};

struct sched_map {
	struct scheduler scheduler;
	const struct sched_map_options *options;
	int_vec coloured_cpus, coloured_pids;
	bool has_colours;
	string_vec task_names;
	struct arena arena;

	int_vec columns; /* their CPUs */
	VEC(struct short_name) names;
	u32 name_count;
	bool idle_is_explained;
};

static bool is_chosen(const struct sched_map *map, const struct sched_task *task)
{
	vec__for_each(name, &map->task_names)
		if (map->options->fuzzy_names ? !!strstr(task->comm, *name) :
						streq(task->comm, *name))
			return true;
	return !map->task_names.len;
}

/* A0 to Z0, A1 to Z9, and then longer ones. */
static const char *short_name(struct sched_map *map, const struct sched_task *task)
{
	struct short_name *name = sched_task__item(task, &map->names);

	if (!task->tid || !is_chosen(map, task))
		return task->tid ? "-" : ".";
	if (!*name->text) {
		snprintf(name->text, sizeof(name->text), "%c%u", 'A' + map->name_count % 26,
			 map->name_count / 26 % 1000000);
		map->name_count++;
	}
	return name->text;
}

/* Returns whether the CPU is new to a compact map. */
static bool add_columns(struct sched_map *map, s32 cpu)
{
	const struct filter *filter = &map->scheduler.analysis->session.filter;

	if (map->options->compact)
		return !vec__contains(&map->columns, cpu) && vec__push(&map->columns, cpu);
	for (s32 next = map->columns.len ? *vec__last(&map->columns) + 1 : 0;
	     (size_t)next < scheduler__cpu_count(&map->scheduler); next++)
		if (filter__has_cpu(filter, next))
			vec__push(&map->columns, next);
	return false;
}

static void print_column(struct sched_map *map, s32 id, const struct context_switch *change,
			 struct buf *out)
{
	const struct scheduler *scheduler = &map->scheduler;
	const struct sched_cpu *cpu =
		(size_t)id < scheduler->table.cpus.len ? scheduler->table.cpus.items[id] : NULL;
	const struct sched_task *task = cpu ? cpu->current : NULL;
	const char *name = task ? short_name(map, task) : "";
	size_t start = out->len;

	if (task && gaps__overlap(&scheduler->analysis->session.gaps, id, cpu->since, change->time))
		name = "?";
	if (map->has_colours && vec__contains(&map->coloured_cpus, id))
		buf__puts(out, CPU_COLOUR);
	if (map->has_colours && task && vec__contains(&map->coloured_pids, task->tid))
		buf__puts(out, TASK_COLOUR);

	bool is_coloured = out->len > start;

	buf__putc(out, cpu == change->cpu ? '*' : ' ');
	buf__puts(out, name);
	buf__fill(out, ' ', 3 - min(strlen(name), 2));
	buf__puts(out, is_coloured ? COLOUR_RESET : "");
}

/* Says what a short name stands for, when it is new or its task has been renamed. */
static void explain(struct sched_map *map, const struct sched_task *task, struct buf *out)
{
	struct short_name *name = sched_task__item(task, &map->names);
	bool is_verbose = map->scheduler.analysis->options.verbose;

	if (!task->tid && (!map->idle_is_explained || is_verbose))
		buf__puts(out, ".  => swapper:0");
	else if (task->tid && is_chosen(map, task) && (name->comm != task->comm || is_verbose))
		buf__printf(out, "%s => %s:%d", name->text, task->comm, task->tid);
	map->idle_is_explained |= !task->tid;
	name->comm = task->comm;
}

static struct error *on_switch(void *context, const struct context_switch *change)
{
	struct sched_map *map = context;
	struct analysis *analysis = map->scheduler.analysis;
	struct rows *rows = &analysis->rows;

	if (!filter__has_cpu(&analysis->session.filter, change->cpu->id) ||
	    (!is_chosen(map, change->prev) && !is_chosen(map, change->next)))
		return NULL;
	rows__begin_row(rows, NULL);
	ROWS_VALUE(rows, "time", AS_TIME(change->time));
	ROWS_VALUE(rows, "cpu", change->cpu->id);
	sched_task__describe(change->prev, rows, "prev");
	sched_task__describe(change->next, rows, "next");
	if (rows->is_json)
		return rows__end_row(rows);

	bool is_new_cpu = add_columns(map, change->cpu->id);

	buf__puts(&rows->out, "  ");
	vec__for_each(cpu, &map->columns)
		print_column(map, *cpu, change, &rows->out);
	buf__seconds(&rows->out, change->time, 7, false);
	buf__puts(&rows->out, " secs ");
	explain(map, change->next, &rows->out);
	if (is_new_cpu)
		rows__label(rows, " (CPU %d)", change->cpu->id);
	return rows__end_row(rows);
}

static void sched_map__free(struct sched_map *map)
{
	vec__free(&map->coloured_cpus);
	vec__free(&map->coloured_pids);
	vec__free(&map->task_names);
	vec__free(&map->columns);
	vec__free(&map->names);
	arena__free(&map->arena);
	scheduler__free(&map->scheduler);
}

struct error *sched_map__run(struct analysis *analysis, const struct sched_map_options *options)
{
	GUARD(sched_map__free)
	struct sched_map map = {
		.scheduler = { analysis, .listener.on_switch = on_switch, .context = &map },
		.options = options,
		.has_colours = colour__is_wanted(COLOUR_AUTO),
	};

	TRY(options->coloured_cpus ? cpus__parse(options->coloured_cpus, &map.coloured_cpus) :
				     NULL);
	TRY(filter__parse_tasks(&map.coloured_pids, "--color-pids", options->coloured_pids));
	text__split_list(&map.arena, options->task_names ?: "", &map.task_names);
	TRY(analysis__open(analysis));
	rows__begin_table(&analysis->rows, "switches");
	TRY(scheduler__replay(&map.scheduler));
	rows__end_table(&analysis->rows);
	return analysis__finish(analysis);
}
