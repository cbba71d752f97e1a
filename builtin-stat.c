// SPDX-License-Identifier: GPL-2.0-or-later
#include <unistd.h>

#include "builtin.h"
#include "reader/reader.h"
#include "record/features.h"
#include "replay/options.h"
#include "stat/cgroups.h"
#include "stat/events.h"
#include "stat/report.h"
#include "stat/session.h"

#define RECORD_USAGE "kperf stat [OPTIONS] record [OPTIONS] [-o FILE] [--] [COMMAND [ARGS]]"
#define REPORT_USAGE "kperf stat [-x SEP | -j] [--metric-only] report [OPTIONS]"
#define USAGE                                        \
	"kperf stat [OPTIONS] [--] COMMAND [ARGS]\n" \
	"kperf stat [OPTIONS] -a | -C CPUS | -p PID | -t TID\n" RECORD_USAGE "\n" REPORT_USAGE

/* All that the options say. Those of stat record add to the ones before it. */
struct stat_request {
	struct measure_setup setup;
	struct stat_options counting;
	struct count_event_options events;
	struct metric_set metrics;
	struct cgroup_requests cgroups;
	const char *each_cgroup, *core_type, *control;
	const char *recording; /* its path; NULL for the default */
	bool no_events, no_csv_summary;
	u64 log_fd;
};

#define STAT_REQUEST_DEFAULTS(request, globals)                           \
	{                                                                 \
		MEASURE_SETUP_DEFAULTS(globals),                          \
			.counting = { .output.layout.group_digits = true, \
				      .scale = true,                      \
				      .runs = 1 },                        \
			.events.metrics.topdown_level = TOPDOWN_DEFAULT,  \
			.cgroups.setup = &(request).setup                 \
	}

static void stat_request__free(struct stat_request *request)
{
	metric_set__free(&request->metrics);
	vec__free(&request->events.metrics.lists);
	measure_setup__free(&request->setup);
	vec__free(&request->cgroups.uses);
}

static struct error *parse_positive(void *value, const char *text)
{
	u64 *number = value;

	if (!text__to_u64(text, number) || !*number || *number > INT32_MAX)
		return error__usage(
			"-I, --interval-count and --timeout take a whole number from 1 to %d, not '%s'",
			INT32_MAX, text);
	return NULL;
}

struct aggregation_option {
	enum aggregation *chosen, value;
};

static struct error *choose_aggregation(void *value, const char *text UNUSED)
{
	const struct aggregation_option *option = value;

	*option->chosen = option->value;
	return NULL;
}

#define AGGREGATION_OPTION(letter, name, chosen, value, help) \
	OPT_CALLBACK(letter, name, choose_aggregation,        \
		     (&(struct aggregation_option){ chosen, value }), NULL, help)

#define CPU_AGGREGATION_OPTIONS(chosen)                                                           \
	OPT_GROUP(                                                                                \
		AGGREGATION_OPTION('A', "no-aggr", chosen, PER_CPU,                               \
				   "show each CPU, not their sum"),                               \
		AGGREGATION_OPTION(0, "per-core", chosen, PER_CORE, "show the sum of each core"), \
		AGGREGATION_OPTION(0, "per-die", chosen, PER_DIE, "show the sum of each die"),    \
		AGGREGATION_OPTION(0, "per-socket", chosen, PER_SOCKET,                           \
				   "show the sum of each socket"),                                \
		AGGREGATION_OPTION(0, "per-node", chosen, PER_NODE,                               \
				   "show the sum of each NUMA node"))

static struct error *check_target(const struct stat_request *request)
{
	const struct target *target = &request->setup.target;
	enum aggregation aggregation = request->counting.aggregation;
	bool by_cgroup = request->cgroups.uses.len || request->each_cgroup;

	if (target->cpu_list && target__has_tasks(target))
		return error__usage(
			"-C counts every task on its CPUs, so it cannot be used with -p or -t");
	if (aggregation == PER_THREAD &&
	    (target__is_workload(target) || target->cpu_list || by_cgroup))
		return error__usage("--per-thread needs -p, -t or -a, without -C or cgroups");
	if (aggregation == PER_THREAD && target__has_cpus(target) && request->counting.runs != 1)
		return error__usage(
			"-a --per-thread shows the threads that exist at the start, so it cannot be used with -r");
	if (aggregation != AGGREGATE_ALL && aggregation != PER_THREAD && !target__has_cpus(target))
		return error__usage(
			"-A, --per-core, --per-die, --per-socket and --per-node show CPUs, so they need -a or -C");
	if (by_cgroup && !target__has_cpus(target))
		return error__usage("a cgroup is counted on whole CPUs, so it needs -a or -C");
	if (request->cgroups.uses.len && request->each_cgroup)
		return error__usage("-G and --for-each-cgroup cannot be used together");
	if (request->counting.runs != 1 && !*target->command)
		return error__usage("-r needs a command to repeat");
	if (request->events.all_user && request->events.all_kernel)
		return error__usage("--all-user and --all-kernel cannot be used together");
	return NULL;
}

static struct error *check_output(const struct stat_request *request)
{
	const struct stat_options *counting = &request->counting;
	const struct stat_output_options *output = &counting->output;

	if (counting->runs != 1 && counting->interval_ms)
		return error__usage("-r and -I cannot be used together");
	if ((counting->interval_count || output->clears_screen) && !counting->interval_ms)
		return error__usage("--interval-count and --interval-clear need -I");
	if (counting->lists_runs && counting->runs < 2)
		return error__usage("--table lists the runs of -r, so it needs -r 2 or more");
	if (counting->lists_runs && !count_layout__is_table(&output->layout))
		return error__usage("--table cannot be used with -x or --json");
	if (output->layout.core_on_each_cpu && counting->aggregation != PER_CPU)
		return error__usage("--percore-show-thread needs -A");
	if (output->layout.separator && output->layout.json)
		return error__usage("-x and --json cannot be used together");
	if (output->layout.separator && !*output->layout.separator)
		return error__usage("the separator of -x is empty");
	if (output->append && !output->path && !request->log_fd)
		return error__usage("--append needs -o FILE or --log-fd");
	if ((output->path && request->log_fd) || request->log_fd > INT32_MAX)
		return error__usage("--log-fd takes a descriptor, and cannot be used with -o");
	return NULL;
}

static struct error *check_null(const struct stat_request *request)
{
	const struct stat_options *counting = &request->counting;

	if (request->setup.events.len || request->setup.request.probes.len ||
	    metric_options__any(&request->events.metrics) || request->events.detail ||
	    request->cgroups.uses.len || request->each_cgroup || counting->interval_ms ||
	    counting->aggregation || counting->output.layout.metric_only ||
	    !count_layout__is_table(&counting->output.layout))
		return error__usage(
			"-n shows only the time taken, so it cannot be used with -e, --probe, metrics, -d, -I, -A, --per-*, cgroups, --metric-only, -x or --json");
	return NULL;
}

/* Sets what follows from the options. */
static void complete(struct stat_request *request)
{
	struct stat_options *counting = &request->counting;
	struct stat_output_options *output = &counting->output;
	struct count_layout *layout = &output->layout;

	counting->inexact = request->setup.request.options.inexact;
	request->events.starts_late = counting->delay_ms;
	request->events.metrics.span = request->cgroups.uses.len || request->each_cgroup ?
					       SPAN_TASKS :
					       aggregation__span(counting->aggregation);
	counting->metrics =
		metric_options__any(&request->events.metrics) ? &request->metrics : NULL;
	output->quiet = request->setup.quiet;
	output->fd = (int)request->log_fd;
	layout->metric_only |= request->events.metrics.topdown || request->events.metrics.smi;
	layout->with_spread = counting->runs > 1;
	layout->always_heading = output->clears_screen;
	layout->names_summary = counting->summary && !request->no_csv_summary;
	if (layout->separator && streq(layout->separator, "\\t"))
		layout->separator = "\t";
	if (output->path && streq(output->path, "-"))
		output->path = NULL;
}

static struct error *select_events(struct stat_request *request)
{
	struct measure_setup *setup = &request->setup;
	struct selection *selection = &setup->selection;

	TRY(count_events__start(selection, request->core_type));
	TRY(measure_setup__select(setup, setup->target.command));
	if (request->no_events)
		return NULL;
	TRY(count_events__add(selection, &setup->target, &request->events, &request->metrics));
	if (target__is_workload(&setup->target) && count_events__are_uncore(selection)) {
		setup->target.all_cpus = true;
		vec__push(&setup->target.tids, -1);
	}
	TRY(cgroup_requests__apply(&request->cgroups));
	TRY(count_events__configure(selection, &setup->target, &request->events));
	if (request->each_cgroup)
		TRY(count_cgroups__expand(selection, &setup->target, request->each_cgroup));
	return NULL;
}

static struct error *open_recording(struct stat_request *request, struct writer *writer,
				    const char *const *command_line)
{
	struct stat st;
	bool is_piped = fstat(STDOUT_FILENO, &st) == 0 && S_ISFIFO(st.st_mode);
	const char *path = request->recording ?: is_piped ? "-" : "perf.data";

	if (streq(path, "-") && request->log_fd == STDOUT_FILENO)
		return error__usage(
			"--log-fd 1 would print into the recording on standard output; give -o FILE after 'record'");
	TRY(writer__open(writer, path));
	features__add_host(writer->features, command_line);
	request->counting.output.writer = writer;
	return NULL;
}

static struct error *count(const struct invocation *invocation, struct stat_request *request,
			   bool records)
{
	GUARD(control__close) struct control control = {};
	GUARD(writer__close) struct writer writer = {};
	struct measure_setup *setup = &request->setup;

	setup->target.command = invocation->args;
	complete(request);
	TRY(check_target(request)	  ?:
		    check_output(request) ?:
					    metric_options__check(&request->events.metrics));
	TRY(request->no_events ? check_null(request) : NULL);
	TRY(stat_output_options__check_fd(&request->counting.output));
	TRY(control__open(&control, request->control));
	TRY(select_events(request));
	TRY(records ? open_recording(request, &writer, invocation->command_line) : NULL);
	return measure_setup__finish(setup, stat_session__run(&setup->selection, &setup->target,
							      &control, &request->counting));
}

/* @output is the row of -o, which names the text or the recording. */
static struct error *parse(const struct invocation *invocation, struct stat_request *request,
			   struct syntax syntax, struct option output_option)
{
	struct measure_setup *setup = &request->setup;
	struct stat_options *counting = &request->counting;
	struct stat_output_options *output = &counting->output;
	struct count_layout *layout = &output->layout;
	struct count_event_options *events = &request->events;
	static const char *const layout_options[] = { "field-separator", "json-output",
						      "metric-only", "big-num", NULL };
	const struct option options[] = {
		MEASURE_SUBJECT_OPTIONS(setup, 0),
		OPT_FLAG('i', "no-inherit", &setup->target.no_inherit,
			 "leave out the tasks that the target starts"),
		OPT_CALLBACK('G', "cgroup", cgroup_requests__add, &request->cgroups, "names",
			     "with -a, only the tasks of these cgroups, event by event"),
		OPT_STRING(0, "for-each-cgroup", &request->each_cgroup, "names",
			   "with -a, count all events in each of these cgroups"),
		OPT_COUNT('d', "detailed", &events->detail,
			  "add cache events; -dd and -ddd add more"),
		OPT_FLAG('n', "null", &request->no_events,
			 "count nothing, and show only the time taken"),
		OPT_FLAG('g', "group", &events->group, "make one group of all events"),
		OPT_FLAG(0, "all-user", &events->all_user, "count only in user space"),
		OPT_FLAG(0, "all-kernel", &events->all_kernel, "count only in the kernel"),
		OPT_STRING(0, "cputype", &request->core_type, "type",
			   "count on one kind of core of a hybrid CPU",
			   .values = VALUES("core", "atom")),

		OPT_NUMBER(
			'r', "repeat", &counting->runs, "n",
			"run the command n times, and show means; 0 shows each run until a signal"),
		OPT_FLAG(0, "table", &counting->lists_runs, "list the time of each of those runs"),
		OPT_STRING(0, "pre", &counting->pre, "command",
			   "run this shell command before each run"),
		OPT_STRING(0, "post", &counting->post, "command", "and this one after each"),
		OPT_FLAG('S', "sync", &counting->syncs, "call sync() before each run"),
		CONTROL_OPTIONS(&counting->delay_ms, &request->control),
		OPT_CALLBACK('I', "interval-print", parse_positive, &counting->interval_ms, "ms",
			     "print the counts of each interval"),
		OPT_CALLBACK(0, "interval-count", parse_positive, &counting->interval_count, "n",
			     "stop after n intervals"),
		OPT_FLAG(0, "interval-clear", &output->clears_screen,
			 "clear the screen before each"),
		OPT_FLAG(0, "summary", &counting->summary, "print the totals after the intervals"),
		OPT_FLAG(0, "no-csv-summary", &request->no_csv_summary,
			 "with -x, do not start those with the field 'summary'",
			 .key = "stat.no-csv-summary"),
		OPT_CALLBACK(0, "timeout", parse_positive, &counting->timeout_ms, "ms",
			     "stop after this long"),

		CPU_AGGREGATION_OPTIONS(&counting->aggregation),
		AGGREGATION_OPTION(0, "per-thread", &counting->aggregation, PER_THREAD,
				   "show each thread"),
		OPT_FLAG(0, "percore-show-thread", &layout->core_on_each_cpu,
			 "with -A, show the core's sum of a percore event on each of its CPUs"),
		OPT_FLAG(0, "no-merge", &events->no_merge,
			 "show each of the PMUs that an event names"),
		OPT_FLAG(0, "hybrid-merge", &events->hybrid_merge,
			 "sum the kinds of core of a hybrid CPU"),
		OPT_FLAG(0, "scale", &counting->scale,
			 "scale up the counts of shared counters (the default; see --no-scale)"),
		OPT_FLAG(0, "metric-only", &layout->metric_only,
			 "print the metrics without the counts"),
		OPT_FLAG('B', "big-num", &layout->group_digits,
			 "group digits as the locale does (the default; see --no-big-num)",
			 .key = "stat.big-num"),
		OPT_STRING('x', "field-separator", &layout->separator, "text",
			   "print fields with this between them"),
		OPT_FLAG('j', "json-output", &layout->json, "print a JSON object for each count"),
		output_option,
		OPT_NUMBER(0, "log-fd", &request->log_fd, "fd", "print to this descriptor"),
		OPT_FLAG(0, "append", &output->append, "add to the end of the text that is there"),
		OPT_FLAG(0, "quiet", &setup->quiet, "print no counts or warnings"),
		OPT_COUNT('v', "verbose", &setup->verbose,
			  "show each event's attributes, and why one is not supported"),

		METRIC_OPTIONS(&request->events.metrics),
		OPT_REFUSED(
			0, "iostat",
			"kperf does not map PCIe root ports to their PMUs; -M has the I/O metrics of Intel's tables"),
		{},
	};

	syntax.options = options;
	syntax.operands = OPERANDS_ARE_COMMAND;
	return command__parse_except(invocation, &syntax, syntax.subcommands ? "report" : NULL,
				     layout_options);
}

static struct error *run_record(const struct invocation *invocation)
{
	GUARD(stat_request__free)
	struct stat_request own = STAT_REQUEST_DEFAULTS(own, invocation->globals);
	struct stat_request *request = invocation->parent ?: &own;

	TRY(parse(
		invocation, request, (struct syntax){ .usage = RECORD_USAGE },
		(struct option)OPT_STRING(
			'o', "output", &request->recording, "file",
			"where to record (default: perf.data, or standard output if it is a pipe)")));
	if (request->counting.runs != 1 || request->no_events)
		return error__usage(
			"a file holds the counts of one run, so -r and -n cannot be used");
	if (request->cgroups.uses.len || request->each_cgroup)
		return error__usage("a file of counts has no place for the names of cgroups");
	return count(invocation, request, true);
}

static struct error *run_report(const struct invocation *invocation)
{
	struct stat_request own = STAT_REQUEST_DEFAULTS(own, invocation->globals);
	struct stat_request *request = invocation->parent ?: &own;
	enum aggregation aggregation = AGGREGATE_ALL;
	struct read_options reading = {};
	const char *input = NULL;
	const struct option options[] = {
		OPT_STRING('i', "input", &input, "file",
			   "what to read (default: perf.data, or a pipe)"),
		OPT_FLAG('f', "force", &reading.force, "read a file that belongs to another user"),
		CPU_AGGREGATION_OPTIONS(&aggregation),
		{},
	};
	AUTO_RECORDING struct recording recording = {};

	TRY(command__parse(invocation, SYNTAX(REPORT_USAGE, options, OPERANDS_NONE)));
	complete(request);
	TRY(check_output(request));
	TRY(recording__open(&recording, input, reading));
	return stat_report__print(&recording, aggregation ? &aggregation : NULL,
				  &request->counting.output.layout);
}

static const struct command subcommands[] = {
	{ "record", run_record, "Count, and store the counts in a file" },
	{ "report", run_report, "Print stored counts" },
	{},
};

struct error *cmd_stat(const struct invocation *invocation)
{
	GUARD(stat_request__free)
	struct stat_request request = STAT_REQUEST_DEFAULTS(request, invocation->globals);
	struct reading_options inherited = reading_options__inherit(invocation);
	/* The words of a workload are not completed as subcommands. */
	bool completes_workload =
		invocation->query == QUERY_COMPLETE &&
		!command__find(subcommands, *invocation->args ?: invocation->partial_word);
	const struct syntax syntax = { USAGE,
				       .subcommands = completes_workload ? NULL : subcommands };

	TRY(parse(invocation, &request, syntax,
		  (struct option)OPT_STRING('o', "output", &request.counting.output.path, "file",
					    "where to print (default: standard error)")));
	request.setup.selection.guests = inherited.input.guests;
	request.setup.verbose += inherited.verbose;
	if (command__find(subcommands, *invocation->args))
		return command__dispatch(invocation, &syntax, &request);
	return count(invocation, &request, false);
}
