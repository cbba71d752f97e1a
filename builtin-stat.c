// SPDX-License-Identifier: GPL-2.0-or-later
#include "builtin.h"
#include "measure/setup.h"
#include "replay/options.h"
#include "stat/events.h"
#include "stat/session.h"

#define USAGE \
	"kperf stat [OPTIONS] [--] COMMAND [ARGS]\nkperf stat [OPTIONS] -a | -C CPUS | -p PID | -t TID"

static struct error *parse_positive(void *value, const char *text)
{
	u64 *number = value;

	if (!text__to_u64(text, number) || !*number || *number > INT32_MAX)
		return error__usage(
			"-r, -I, --interval-count and --timeout take a whole number from 1 to %d, not '%s'",
			INT32_MAX, text);
	return NULL;
}

static struct error *check_target(const struct stat_options *counting, const struct target *target)
{
	if (target->cpu_list && target__has_tasks(target))
		return error__usage(
			"-C counts every task on its CPUs, so it cannot be used with -p or -t");
	if (counting->per_cpu && !target__has_cpus(target))
		return error__usage("-A shows each CPU, so it needs -a or -C");
	if (counting->runs > 1 && !*target->command)
		return error__usage("-r needs a command to repeat");
	return NULL;
}

static struct error *check_output(const struct stat_options *counting)
{
	if (counting->runs > 1 && counting->interval_ms)
		return error__usage("-r and -I cannot be used together");
	if (counting->interval_count && !counting->interval_ms)
		return error__usage("--interval-count needs -I");
	if (counting->layout.separator && counting->layout.json)
		return error__usage("-x and --json cannot be used together");
	if (counting->layout.separator && !*counting->layout.separator)
		return error__usage("the separator of -x is empty");
	if (counting->append && !counting->output)
		return error__usage("--append needs -o FILE");
	return NULL;
}

static struct error *check_null(const struct stat_options *counting,
				const struct measure_setup *setup, unsigned int detail)
{
	if (setup->events.len || setup->request.probes.len || detail || counting->interval_ms ||
	    counting->per_cpu || counting->layout.separator || counting->layout.json)
		return error__usage(
			"-n shows only the time taken, so it cannot be used with -e, --probe, -d, -I, -A, -x or --json");
	return NULL;
}

struct error *cmd_stat(const struct invocation *invocation)
{
	struct stat_options counting = { .layout.group_digits = true, .scale = true, .runs = 1 };
	struct count_layout *layout = &counting.layout;
	AUTO_MEASURE_SETUP struct measure_setup setup = MEASURE_SETUP_DEFAULTS(invocation->globals);
	struct reading_options inherited = reading_options__inherit(invocation);
	unsigned int detail = 0;
	bool no_events = false;
	const struct option options[] = {
		MEASURE_SUBJECT_OPTIONS(&setup, 0),
		OPT_FLAG('i', "no-inherit", &setup.target.no_inherit,
			 "leave out the tasks that the target starts"),
		OPT_COUNT('d', "detailed", &detail, "add cache events; -dd and -ddd add more"),
		OPT_FLAG('n', "null", &no_events, "count nothing, and show only the time taken"),
		OPT_CALLBACK('r', "repeat", parse_positive, &counting.runs, "n",
			     "run the command n times, and show means and their spread"),
		OPT_CALLBACK('I', "interval-print", parse_positive, &counting.interval_ms, "ms",
			     "print the counts of each interval"),
		OPT_CALLBACK(0, "interval-count", parse_positive, &counting.interval_count, "n",
			     "stop after n intervals"),
		OPT_CALLBACK(0, "timeout", parse_positive, &counting.timeout_ms, "ms",
			     "stop after this long"),
		OPT_FLAG('A', "no-aggr", &counting.per_cpu, "show each CPU, not their sum"),
		OPT_FLAG(0, "scale", &counting.scale,
			 "scale up the counts of shared counters (the default; see --no-scale)"),
		OPT_FLAG('B', "big-num", &layout->group_digits,
			 "group digits as the locale does (the default; see --no-big-num)",
			 .key = "stat.big-num"),
		OPT_STRING('x', "field-separator", &layout->separator, "text",
			   "print fields with this between them"),
		OPT_FLAG('j', "json-output", &layout->json, "print a JSON object for each count"),
		OPT_STRING('o', "output", &counting.output, "file",
			   "where to write (default: standard error)"),
		OPT_FLAG(0, "append", &counting.append, "add to that file"),
		OPT_COUNT('v', "verbose", &setup.verbose,
			  "show each event's attributes, and why one is not supported"),
		{},
	};

	TRY(command__parse(invocation, SYNTAX(USAGE, options, OPERANDS_ARE_COMMAND)));
	setup.selection.guests = inherited.input.guests;
	setup.verbose += inherited.verbose;
	setup.target.command = invocation->args;
	counting.inexact = setup.request.options.inexact;
	layout->with_spread = counting.runs > 1;
	if (layout->separator && streq(layout->separator, "\\t"))
		layout->separator = "\t";
	if (counting.output && streq(counting.output, "-"))
		counting.output = NULL;
	TRY(check_target(&counting, &setup.target) ?: check_output(&counting));
	TRY(no_events ? check_null(&counting, &setup, detail) : NULL);
	TRY(measure_setup__select(&setup, invocation->args));
	TRY(no_events ? NULL : count_events__add_defaults(&setup.selection, &setup.target, detail));
	TRY(count_events__configure(&setup.selection, &setup.target));
	return measure_setup__finish(&setup,
				     stat_session__run(&setup.selection, &setup.target, &counting));
}
