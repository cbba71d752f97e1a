// SPDX-License-Identifier: GPL-2.0-or-later
#include "builtin.h"
#include "measure/plan.h"
#include "stat/events.h"
#include "stat/meter.h"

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

static struct error *check_target(const struct meter_options *meter, const struct target *target)
{
	if (target->cpu_list && target__has_tasks(target))
		return error__usage(
			"-C counts every task on its CPUs, so it cannot be used with -p or -t");
	if (meter->per_cpu && !target__has_cpus(target))
		return error__usage("-A shows each CPU, so it needs -a or -C");
	if (meter->runs > 1 && !*target->command)
		return error__usage("-r needs a command to repeat");
	return NULL;
}

static struct error *check_output(const struct meter_options *meter)
{
	if (meter->runs > 1 && meter->interval_ms)
		return error__usage("-r and -I cannot be used together");
	if (meter->interval_count && !meter->interval_ms)
		return error__usage("--interval-count needs -I");
	if (meter->layout.separator && meter->layout.json)
		return error__usage("-x and --json cannot be used together");
	if (meter->layout.separator && !*meter->layout.separator)
		return error__usage("the separator of -x is empty");
	if (meter->append && !meter->output)
		return error__usage("--append needs -o FILE");
	return NULL;
}

static struct error *check_null(const struct meter_options *meter, const struct plan *plan,
				unsigned int detail)
{
	if (plan->events.len || plan->request.probes.len || detail || meter->interval_ms ||
	    meter->per_cpu || meter->layout.separator || meter->layout.json)
		return error__usage(
			"-n shows only the time taken, so it cannot be used with -e, --probe, -d, -I, -A, -x or --json");
	return NULL;
}

struct error *cmd_stat(const struct invocation *invocation)
{
	struct meter_options meter = { .layout.group_digits = true, .scale = true, .runs = 1 };
	struct count_layout *layout = &meter.layout;
	AUTO_PLAN struct plan plan = PLAN_DEFAULTS(invocation->globals);
	unsigned int detail = 0;
	bool no_events = false;
	const struct option options[] = {
		PLAN_SUBJECT_OPTIONS(&plan, 0),
		OPT_FLAG('i', "no-inherit", &plan.target.no_inherit,
			 "leave out the tasks that the target starts"),
		OPT_COUNT('d', "detailed", &detail, "add cache events; -dd and -ddd add more"),
		OPT_FLAG('n', "null", &no_events, "count nothing, and show only the time taken"),
		OPT_CALLBACK('r', "repeat", parse_positive, &meter.runs, "n",
			     "run the command n times, and show means and their spread"),
		OPT_CALLBACK('I', "interval-print", parse_positive, &meter.interval_ms, "ms",
			     "print the counts of each interval"),
		OPT_CALLBACK(0, "interval-count", parse_positive, &meter.interval_count, "n",
			     "stop after n intervals"),
		OPT_CALLBACK(0, "timeout", parse_positive, &meter.timeout_ms, "ms",
			     "stop after this long"),
		OPT_FLAG('A', "no-aggr", &meter.per_cpu, "show each CPU, not their sum"),
		OPT_FLAG(0, "scale", &meter.scale,
			 "scale up the counts of shared counters (the default; see --no-scale)"),
		OPT_FLAG('B', "big-num", &layout->group_digits,
			 "group digits as the locale does (the default; see --no-big-num)",
			 .key = "stat.big-num"),
		OPT_STRING('x', "field-separator", &layout->separator, "text",
			   "print fields with this between them"),
		OPT_FLAG('j', "json-output", &layout->json, "print a JSON object for each count"),
		OPT_STRING('o', "output", &meter.output, "file",
			   "where to write (default: standard error)"),
		OPT_FLAG(0, "append", &meter.append, "add to that file"),
		OPT_COUNT('v', "verbose", &plan.verbose,
			  "show each event's attributes, and why one is not supported"),
		{},
	};

	TRY(command__parse(invocation, SYNTAX(USAGE, options, OPERANDS_ARE_COMMAND)));
	plan.target.command = invocation->args;
	meter.inexact = plan.request.options.inexact;
	layout->with_spread = meter.runs > 1;
	if (layout->separator && streq(layout->separator, "\\t"))
		layout->separator = "\t";
	if (meter.output && streq(meter.output, "-"))
		meter.output = NULL;
	TRY(check_target(&meter, &plan.target) ?: check_output(&meter));
	TRY(no_events ? check_null(&meter, &plan, detail) : NULL);
	TRY(plan__select(&plan, invocation->args));
	TRY(no_events ? NULL : count_events__add_defaults(&plan.selection, &plan.target, detail));
	TRY(count_events__configure(&plan.selection, &plan.target));
	return plan__finish(&plan, meter__run(&plan.selection, &plan.target, &meter));
}
