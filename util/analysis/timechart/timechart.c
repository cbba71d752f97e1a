// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/timechart/timechart.h"

#include <unistd.h>

#include "analysis/sort-keys.h"
#include "analysis/timechart/build.h"
#include "analysis/timechart/io-calls.h"
#include "analysis/timechart/json.h"
#include "analysis/timechart/svg.h"
#include "data/topology.h"
#include "export/export.h"
#include "io/log.h"
#include "measure/preset.h"

/* A task that ran for this long always has a row. */
#define BUSY_TASK_NS 10000000

static void add_io_events(struct arena *arena, string_vec *events)
{
	for (const struct io_call *call = io_calls; call->name; call++) {
		const char *need = call == io_calls ? "" : "?";

		vec__push(events,
			  arena__printf(arena, "%ssyscalls:sys_enter_%s", need, call->name));
		vec__push(events, arena__printf(arena, "%ssyscalls:sys_exit_%s", need, call->name));
	}
}

struct error *timechart__select_events(struct measure_setup *setup,
				       const struct timechart_options *options)
{
	AUTO_VEC string_vec events = {};
	size_t first = setup->events.len;

	if (options->io_only)
		add_io_events(&setup->arena, &events);
	if (!options->io_only && !options->power_only) {
		vec__push(&events, "sched:sched_switch");
		vec__push(&events, "sched:sched_wakeup");
		vec__push(&events, "sched:sched_wakeup_new");
		vec__push(&events, "sched:sched_migrate_task");
	}
	if (!options->io_only && !options->tasks_only) {
		vec__push(&events, options->power_only ? "power:cpu_idle" : "?power:cpu_idle");
		vec__push(&events, "?power:cpu_frequency");
	}
	vec__push(&events, NULL);
	TRY(preset__apply(&(struct preset){ events.items,
					    options->io_only ? "CONFIG_FTRACE_SYSCALLS" :
							       "CONFIG_EVENT_TRACING",
					    .all_cpus = true },
			  setup));
	/* Each write of the recording would be one more event to write. */
	for (size_t i = first; options->io_only && i < setup->events.len; i++)
		setup->events.items[i].filter =
			arena__printf(&setup->arena, "common_pid != %d", getpid());
	return NULL;
}

static struct error *check_events(struct analysis *analysis,
				  const struct timechart_options *options)
{
	if (options->io_only) {
		analysis->recorder = "kperf timechart record -I";
		return analysis__require(analysis, "syscalls:sys_exit_*");
	}
	if (options->power_only)
		return analysis__require(analysis, "power:cpu_*");
	if (analysis__has_event(analysis, "syscalls:sys_exit_*") ||
	    (!options->tasks_only && analysis__has_event(analysis, "power:cpu_*")))
		return NULL;
	return analysis__require(analysis, "sched:sched_switch");
}

static bool is_named(const struct chart *chart, const struct sched_task *task)
{
	vec__for_each(name, &chart->options->processes) {
		u64 number;

		if (streq(*name, task->comm) ||
		    (text__to_u64(*name, &number) &&
		     (number == (u64)task->pid || number == (u64)task->tid)))
			return true;
	}
	return false;
}

struct row_choice {
	u32 index;
	u64 rank; /* the highest comes first */
};

typedef VEC(struct row_choice) row_choice_vec;

static u64 rank_of(const void *choice, int key UNUSED)
{
	return ((const struct row_choice *)choice)->rank;
}

static void sort_choices(row_choice_vec *choices)
{
	sort_keys__sort(ONE_SORT_KEY, choices->items, choices->len, sizeof(struct row_choice),
			rank_of);
}

/* The named ones, or else the busy ones and the busiest others. They are drawn by process. */
static void choose_tasks(struct chart *chart)
{
	const struct timechart_options *options = chart->options;
	AUTO_VEC row_choice_vec choices = {};
	size_t kept = 0;

	vec__for_each(task, &chart->tasks)
		if (task->states.spans.len + task->calls.spans.len &&
		    (!options->processes.len || is_named(chart, task->task)))
			vec__push(&choices,
				  { task - chart->tasks.items, task->run_time ?: task->bytes });
	sort_choices(&choices);
	while (kept < choices.len &&
	       (options->processes.len || kept < options->task_count ||
		(options->task_count &&
		 chart->tasks.items[choices.items[kept].index].run_time >= BUSY_TASK_NS)))
		kept++;
	choices.len = kept;
	vec__for_each(choice, &choices) {
		const struct sched_task *task = chart->tasks.items[choice->index].task;

		choice->rank =
			~((u64)(u32)(task->pid > 0 ? task->pid : task->tid) << 32 | (u32)task->tid);
	}
	sort_choices(&choices);
	vec__for_each(choice, &choices) {
		vec__push(&chart->task_rows, choice->index);
		chart->tasks.items[choice->index].row = (s32)chart->task_rows.len;
	}
}

static struct error *choose_cpus(struct chart *chart)
{
	const struct recording *recording = &chart->scheduler.analysis->session.recording;
	AUTO_TOPOLOGY struct topology topology = {};
	AUTO_VEC row_choice_vec choices = {};

	if (chart->options->by_topology)
		topology__read(&topology, recording);
	if (chart->options->by_topology && !topology.cores.len)
		return error__new("%s does not have its machine's topology; use -t on that machine",
				  recording->path);
	for (u32 cpu = 0; cpu < chart->cpus.len; cpu++)
		vec__push(&choices, { cpu, ~(hashmap__get(&topology.packages, cpu) << 32 |
					     hashmap__get(&topology.cores, cpu)) });
	sort_choices(&choices);
	vec__for_each(choice, &choices) {
		vec__push(&chart->cpu_rows, choice->index);
		chart->cpus.items[choice->index].row = (s32)chart->cpu_rows.len;
	}
	return NULL;
}

static struct error *check_names(const struct chart *chart)
{
	const char *highlight = chart->options->highlight;
	bool is_found = false;
	u64 duration;

	if (chart->options->processes.len && !chart->task_rows.len)
		return error__new("no task of %s has a name or a pid that -p gives",
				  chart->scheduler.analysis->session.recording.path);
	vec__for_each(task, &chart->scheduler.table.tasks)
		is_found |= streq((*task)->comm, highlight ?: "");
	if (highlight && !is_found && !text__to_u64(highlight, &duration))
		log__warn("nothing is highlighted, since no task is called '%s'", highlight);
	return NULL;
}

static struct error *write_svg(const struct chart *chart, const char *path)
{
	AUTO_SINK struct sink sink = {};

	vec__push(&sink.sources, chart->scheduler.analysis->session.recording.stat);
	TRY(sink__open(&sink, path));
	timechart_svg__write(chart, &sink);
	TRY(sink__finish(&sink));
	log__info("Written %.1f seconds of trace to %s.", (double)(chart->end - chart->start) / 1e9,
		  path);
	return NULL;
}

struct error *timechart__draw(struct analysis *analysis, const struct timechart_options *options)
{
	GUARD(chart__free)
	struct chart chart = { .scheduler.analysis = analysis, .options = options };
	const char *path = options->output ?: "output.svg";

	TRY(analysis->options.is_json ?
		    NULL :
		    export__check_output(
			    path, &(string_vec){ &analysis->options.input.input, .len = 1 }));
	TRY(analysis__open(analysis));
	TRY(check_events(analysis, options));
	TRY(chart__build(&chart));
	TRY(choose_cpus(&chart));
	if (!options->power_only)
		choose_tasks(&chart);
	TRY(check_names(&chart));
	TRY(analysis->options.is_json ? timechart_json__print(&chart, &analysis->rows) :
					write_svg(&chart, path));
	return analysis__finish(analysis);
}
