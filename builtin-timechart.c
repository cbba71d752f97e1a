// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/timechart/timechart.h"
#include "builtin.h"
#include "measure/preset.h"

#define WIDTH_MAX 1000000

#define CONTENT_OPTIONS(chosen)                                                                \
	OPT_GROUP(OPT_FLAG('P', "power-only", &(chosen)->power_only, "only the CPUs' states"), \
		  OPT_FLAG('T', "tasks-only", &(chosen)->tasks_only, "only the tasks"),        \
		  OPT_FLAG('I', "io-only", &(chosen)->io_only, "only the system calls for I/O"))

static struct error *check_contents(const struct timechart_options *chosen)
{
	if (chosen->power_only + chosen->tasks_only + chosen->io_only > 1)
		return error__usage("give only one of -P, -T and -I");
	return NULL;
}

static struct error *select_events(struct measure_setup *setup, const void *chosen)
{
	return check_contents(chosen) ?: timechart__select_events(setup, chosen);
}

static struct error *cmd_timechart_record(const struct invocation *invocation)
{
	const struct timechart_options *parent = invocation->parent;
	struct timechart_options chosen = parent ? *parent : (struct timechart_options){};
	const struct option options[] = { CONTENT_OPTIONS(&chosen), {} };

	return record_with_preset(invocation, &(struct preset){ .options = options,
								.adjust = select_events,
								.context = &chosen });
}

/* In nanoseconds, unless it has a unit. */
static struct error *parse_time(void *value, const char *text)
{
	if (text__to_u64(text, value) || text__to_duration(text, value))
		return NULL;
	return error__usage("'%s' is not a time such as 500ns, 10us or 1ms", text);
}

static struct error *check(const struct timechart_options *chosen, bool is_json)
{
	if (!chosen->width || chosen->width > WIDTH_MAX)
		return error__usage("--width takes a number of pixels from 1 to %d", WIDTH_MAX);
	if (is_json && (chosen->output || chosen->highlight))
		return error__usage(
			"-o and --highlight are for the SVG; JSON goes to standard output");
	if (chosen->power_only && chosen->processes.len)
		return error__usage("-P draws no tasks, so -p does not apply");
	return check_contents(chosen);
}

static void free_processes(struct timechart_options *chosen)
{
	vec__free(&chosen->processes);
}

struct error *cmd_timechart(const struct invocation *invocation)
{
	static const struct command subcommands[] = {
		{ "record", cmd_timechart_record, "Record the events for a chart on all CPUs" },
		{},
	};
	AUTO_ANALYSIS struct analysis analysis = { reading_options__inherit(invocation),
						   .recorder = "kperf timechart record" };
	struct session_options *input = &analysis.options.input;
	GUARD(free_processes)
	struct timechart_options chosen = {
		.width = 1000, .task_count = 15, .io_min_time = 1000000, .io_merge_distance = 1000
	};
	const struct option options[] = {
		OPT_STRING('o', "output", &chosen.output, "file", "the SVG (default: output.svg)"),
		CONTENT_OPTIONS(&chosen),
		OPT_LIST('p', "process", &chosen.processes, "name",
			 "draw only the tasks of this name or pid"),
		OPT_NUMBER('n', "proc-num", &chosen.task_count, "n",
			   "draw at least this many tasks (default: 15); 0 for none"),
		OPT_STRING(
			0, "highlight", &chosen.highlight, "name",
			"mark the runs of this task, or those of at least this many nanoseconds"),
		OPT_NUMBER('w', "width", &chosen.width, "n", "of the time axis (default: 1000)"),
		OPT_FLAG('t', "topology", &chosen.by_topology,
			 "order the CPUs by package and core"),
		OPT_FLAG(0, "io-skip-eagain", &chosen.skips_again,
			 "leave out calls that gave EAGAIN"),
		OPT_CALLBACK(0, "io-min-time", parse_time, &chosen.io_min_time, "time",
			     "draw each call as at least this long (default: 1ms)"),
		OPT_CALLBACK(0, "io-merge-dist", parse_time, &chosen.io_merge_distance, "time",
			     "merge calls that are closer than this (default: 1us)"),
		FUNCTION_OPTIONS(input),
		INPUT_OPTIONS(input),
		OPT_ENUM(0, "format", &analysis.options.is_json, VALUES("svg", "json"),
			 "write a picture, or print its spans"),
		OPT_FLAG('q', "quiet", &analysis.options.quiet, "print no warnings or notes"),
		{},
	};
	const struct syntax syntax = {
		"kperf timechart [OPTIONS]\n"
		"kperf timechart [-P | -T | -I] record [OPTIONS] [--] COMMAND [ARGS]",
		options, OPERANDS_ARE_COMMAND, .subcommands = subcommands
	};

	TRY(command__parse_except(invocation, &syntax, "record",
				  VALUES("power-only", "tasks-only", "io-only")));
	if (*invocation->args)
		return command__dispatch(invocation, &syntax, &chosen);
	TRY(check(&chosen, analysis.options.is_json));
	input->globals->no_pager = true;
	return timechart__draw(&analysis, &chosen);
}
