// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/sched/latency.h"
#include "analysis/sched/map.h"
#include "analysis/sched/replay.h"
#include "analysis/sched/timehist.h"
#include "builtin.h"
#include "measure/preset.h"

#define SCHED_ANALYSIS(invocation)                                                     \
	{                                                                              \
		reading_options__inherit(invocation), .recorder = "kperf sched record" \
	}

static struct error *cmd_sched_record(const struct invocation *invocation)
{
	const struct preset preset = {
		.tracepoints =
			VALUES("sched:sched_switch", "sched:sched_stat_runtime",
			       "sched:sched_process_fork", "sched:sched_wakeup_new",
			       "sched:sched_migrate_task", "sched:sched_waking|sched:sched_wakeup",
			       "?sched:sched_stat_wait", "?sched:sched_stat_sleep",
			       "?sched:sched_stat_iowait"),
		.kernel_needs = "CONFIG_EVENT_TRACING",
		.all_cpus = true,
	};

	return record_with_preset(invocation, &preset);
}

static struct error *cmd_sched_latency(const struct invocation *invocation)
{
	AUTO_ANALYSIS struct analysis analysis = SCHED_ANALYSIS(invocation);
	struct latency_options chosen = {};
	const struct option options[] = {
		OPT_STRING('s', "sort", &chosen.sort, "keys",
			   "sort by runtime, switch, avg, max, p50, p99 or pid",
			   .values =
				   VALUES("runtime", "switch", "avg", "max", "p50", "p99", "pid")),
		OPT_STRING('C', "CPU", &analysis.options.input.filter.cpus, "list",
			   "only these CPUs"),
		OPT_STRING(0, "time", &analysis.options.input.filter.times, "ranges",
			   "only these times, as START,STOP"),
		OPT_FLAG('p', "pids", &chosen.by_task, "a row for each task, not for each name"),
		ANALYSIS_OPTIONS(&analysis.options),
		{},
	};

	TRY(command__parse(invocation,
			   SYNTAX("kperf sched latency [OPTIONS]", options, OPERANDS_NONE)));
	return sched_latency__run(&analysis, &chosen);
}

static struct error *check_format(const struct timehist_options *chosen, bool dumps)
{
	const char *format = output_format_names[chosen->format];

	if (!output_format__has_tracks(chosen->format))
		return chosen->output ? error__usage("-o goes with --format firefox or perfetto") :
					NULL;
	if (chosen->wakeups || chosen->migrations)
		return error__usage(
			"--format %s always has the wake-ups and migrations, so -w and -M do not apply",
			format);
	if (chosen->summary_only || chosen->with_summary || chosen->next || chosen->state ||
	    chosen->priority || chosen->pre_migration || chosen->cpu_visual || dumps)
		return error__usage(
			"-s, -S, -n, -P, -V, -D, --state and --show-prio are for text, not for --format %s",
			format);
	return NULL;
}

static struct error *cmd_sched_timehist(const struct invocation *invocation)
{
	AUTO_ANALYSIS struct analysis analysis = SCHED_ANALYSIS(invocation);
	struct timehist_options chosen = { .call_graph = true,
					   .max_stack = 5,
					   .format = analysis.options.is_json ? FORMAT_JSON :
										FORMAT_TEXT };
	bool has_max_stack = false;
	struct filter_options *filter = &analysis.options.input.filter;
	const struct option options[] = {
		OPT_FLAG('s', "summary", &chosen.summary_only, "print only the summary"),
		OPT_FLAG('S', "with-summary", &chosen.with_summary, "print the summary too"),
		OPT_FLAG('w', "wakeups", &chosen.wakeups, "print wake-ups too"),
		OPT_FLAG('M', "migrations", &chosen.migrations, "print migrations too"),
		OPT_FLAG('I', "idle-hist", &chosen.idle_only, "only the switches to and from idle"),
		OPT_FLAG('n', "next", &chosen.next, "show the task that runs next"),
		OPT_FLAG(0, "state", &chosen.state, "show the state in which a task leaves"),
		OPT_FLAG(0, "show-prio", &chosen.priority, "show its priority"),
		OPT_FLAG('P', "pre-migrations", &chosen.pre_migration,
			 "show the part of its delay before a migration"),
		OPT_FLAG('V', "cpu-visual", &chosen.cpu_visual, "mark each line's CPU in a column"),
		OPT_FLAG('g', "call-graph", &chosen.call_graph,
			 "show recorded stacks (the default)"),
		OPT_NUMBER(0, "max-stack", &chosen.max_stack, "n",
			   "show at most this many frames (default: 5 in text)",
			   .given = &has_max_stack),
		OPT_STRING('C', "cpu", &filter->cpus, "list", "only these CPUs"),
		OPT_STRING('p', "pid", &filter->pids, "pids", "only these processes"),
		OPT_STRING('t', "tid", &filter->tids, "tids", "only these threads"),
		OPT_STRING(0, "prio", &chosen.priorities, "list", "only tasks of these priorities"),
		OPT_STRING(0, "time", &filter->times, "ranges", "only these times, as START,STOP"),
		OPT_STRING('o', "output", &chosen.output, "file",
			   "write the file for a viewer there"),
		FUNCTION_OPTIONS(&analysis.options.input),
		ANALYSIS_OPTIONS_WITH(&analysis.options, OUTPUT_FORMAT_OPTION(&chosen.format)),
		{},
	};

	TRY(command__parse(invocation,
			   SYNTAX("kperf sched timehist [OPTIONS]", options, OPERANDS_NONE)));
	TRY(check_format(&chosen, analysis.options.dumps));
	analysis.options.is_json = chosen.format == FORMAT_JSON;
	if (output_format__has_tracks(chosen.format) && !has_max_stack)
		chosen.max_stack = UINT64_MAX;
	if (chosen.summary_only && (chosen.wakeups || chosen.next))
		return error__usage(
			"-s prints no lines, so -w and -n do not apply; -S prints both");
	return sched_timehist__run(&analysis, &chosen);
}

static struct error *cmd_sched_map(const struct invocation *invocation)
{
	AUTO_ANALYSIS struct analysis analysis = SCHED_ANALYSIS(invocation);
	struct sched_map_options chosen = {};
	const struct option options[] = {
		OPT_FLAG(0, "compact", &chosen.compact, "a column only for each CPU that switches"),
		OPT_STRING(0, "cpus", &analysis.options.input.filter.cpus, "list",
			   "only these CPUs"),
		OPT_STRING(0, "task-name", &chosen.task_names, "names",
			   "only the switches of tasks with these names"),
		OPT_FLAG(0, "fuzzy-name", &chosen.fuzzy_names, "a part of a name is enough"),
		OPT_STRING(0, "color-cpus", &chosen.coloured_cpus, "list", "highlight these CPUs"),
		OPT_STRING(0, "color-pids", &chosen.coloured_pids, "tids", "highlight these tasks"),
		ANALYSIS_OPTIONS(&analysis.options),
		{},
	};

	TRY(command__parse(invocation,
			   SYNTAX("kperf sched map [OPTIONS]", options, OPERANDS_NONE)));
	if (chosen.fuzzy_names && !chosen.task_names)
		return error__usage("--fuzzy-name goes with --task-name");
	return sched_map__run(&analysis, &chosen);
}

static struct error *parse_repeats(void *value, const char *text)
{
	u64 *repeats = value;

	if (streq(text, "-1") || streq(text, "0"))
		*repeats = REPEAT_FOREVER;
	else if (!text__to_u64(text, repeats))
		return error__usage("--repeat takes a number, or -1 for no end, not '%s'", text);
	return NULL;
}

static struct error *cmd_sched_replay(const struct invocation *invocation)
{
	AUTO_ANALYSIS struct analysis analysis = SCHED_ANALYSIS(invocation);
	u64 repeats = 10;
	const struct option options[] = {
		OPT_CALLBACK('r', "repeat", parse_repeats, &repeats, "n",
			     "run it this often (default: 10); 0 or -1 for no end"),
		ANALYSIS_OPTIONS(&analysis.options),
		{},
	};

	TRY(command__parse(invocation,
			   SYNTAX("kperf sched replay [OPTIONS]", options, OPERANDS_NONE)));
	return sched_replay__run(&analysis, repeats);
}

struct error *cmd_sched(const struct invocation *invocation)
{
	static const struct command subcommands[] = {
		{ "record", cmd_sched_record, "Record the scheduler's events on all CPUs" },
		{ "latency", cmd_sched_latency, "Show how long each task waited for a CPU" },
		{ "timehist", cmd_sched_timehist, "Print each context switch with its times" },
		{ "map", cmd_sched_map, "Print what runs on each CPU, switch by switch" },
		{ "script", cmd_script, "Print each event" },
		{ "replay", cmd_sched_replay, "Run threads that behave as the recorded tasks did" },
		{},
	};
	struct reading_options reading = reading_options__inherit(invocation);
	const struct option options[] = { ANALYSIS_OPTIONS(&reading),
					  PAGER_SETTING(invocation->globals, "sched"),
					  {} };
	const struct syntax syntax = { "kperf sched [OPTIONS] COMMAND [OPTIONS]", options,
				       OPERANDS_ARE_COMMAND, .subcommands = subcommands };

	TRY(command__parse_except(invocation, &syntax, "record", VALUES(NULL)));
	return command__dispatch(invocation, &syntax, &reading);
}
