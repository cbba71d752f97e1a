// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/analysis.h"
#include "builtin.h"
#include "ftrace/latency.h"
#include "ftrace/profile.h"
#include "ftrace/trace.h"
#include "io/file.h"
#include "io/log.h"
#include "probe/target/ftrace-functions.h"

#define TARGET "[-a | -p PID | -- COMMAND [ARGS]]"
#define TRACE_USAGE "kperf ftrace [trace] [OPTIONS] " TARGET "\nkperf ftrace --funcs [PATTERN]"
#define LATENCY_USAGE "kperf ftrace latency [OPTIONS] -T FUNCTION | -e FIRST,SECOND " TARGET
#define PROFILE_USAGE "kperf ftrace profile [OPTIONS] " TARGET

#define INHERIT_OPTION(choice)           \
	OPT_CHOICE(0, "inherit", choice, \
		   "follow new threads and processes (the default, but for --tid)")

static struct error *cmd_ftrace_trace(const struct invocation *invocation);
static struct error *cmd_ftrace_latency(const struct invocation *invocation);
static struct error *cmd_ftrace_profile(const struct invocation *invocation);

static const struct command subcommands[] = {
	{ "trace", cmd_ftrace_trace, "Print the kernel's calls as they happen (the default)" },
	{ "latency", cmd_ftrace_latency, "Show a histogram of the time that a function takes" },
	{ "profile", cmd_ftrace_profile, "Show the calls and the time of each function" },
	{},
};

/* A command to trace may start like a subcommand, so there are no abbreviations. */
static bool is_subcommand(const char *word)
{
	const struct command *command = command__find(subcommands, word);

	return command && streq(command->name, word);
}

static struct error *set_target(struct ftrace_options *options, const char *const *command,
				enum choice inherit)
{
	struct target *target = &options->target;
	AUTO_FREE char *program = is_subcommand(*command) ? file__find_program(*command) : NULL;

	target->command = command;
	options->inherit = inherit == CHOICE_DEFAULT ? !target->tid_list : inherit == CHOICE_YES;
	if (is_subcommand(*command) && !program)
		return error__usage("'%s' comes before the options", *command);
	if (target->all_cpus && target__has_tasks(target))
		return error__usage("-a traces every task, so it cannot be used with -p or --tid");
	return NULL;
}

struct tracer_choice {
	bool is_named, has_graph_options, has_function_options;
};

/* As in perf, -T and -N alone mean the function tracer. */
static struct error *choose_tracer(struct ftrace_options *options, struct tracer_choice choice)
{
	bool needs_graph = options->roots.len || options->pruned.len || choice.has_graph_options;

	if (!choice.is_named && needs_graph)
		options->tracer = TRACER_GRAPH;
	else if (!choice.is_named &&
		 (options->traced.len || options->untraced.len || choice.has_function_options))
		options->tracer = TRACER_FUNCTION;
	if (options->tracer == TRACER_FUNCTION && needs_graph)
		return error__usage("-G, -g and --graph-opts go with the tracer function_graph");
	if (options->tracer == TRACER_GRAPH && choice.has_function_options)
		return error__usage("--func-opts goes with the tracer function");
	return NULL;
}

static struct error *list_functions(const char *filter, const char *const *command)
{
	struct tracefs root;

	if (*command)
		return error__usage("-F takes one pattern, and runs no command");
	TRY(tracefs__open(&root));
	return ftrace_functions__print(&root, filter);
}

static struct error *trace(const struct invocation *invocation, const char *usage,
			   const struct command *commands)
{
	AUTO_FTRACE_OPTIONS struct ftrace_options ftrace = {};
	struct tracer_choice choice = {};
	const char *listed = NULL;
	bool inherit = false;
	const struct option options[] = {
		OPT_ENUM('t', "tracer", &ftrace.tracer, TRACER_NAMES,
			 "the tracer (default: function_graph, or function with -T or -N)",
			 .key = "ftrace.tracer", .given = &choice.is_named),
		OPT_STRING('F', "funcs", &listed, "pattern",
			   "list the functions that can be traced", .fallback = "*"),
		FTRACE_FILTER_OPTIONS(&ftrace),
		OPT_CALLBACK(0, "func-opts", ftrace_options__parse_function, &ftrace, "list",
			     "call-graph, irq-info", .given = &choice.has_function_options,
			     .values = VALUES("call-graph", "irq-info")),
		OPT_CALLBACK(
			0, "graph-opts", ftrace_options__parse_graph, &ftrace, "list",
			"nosleep-time, noirqs, thresh=US, depth=N, verbose, tail, retval, retval-hex",
			.given = &choice.has_graph_options),
		OPT_FLAG(0, "inherit", &inherit, "follow new threads and processes"),
		OPT_NUMBER('D', "delay", &ftrace.delay_ms, "ms", "start to trace after this time"),
		FTRACE_COMMON_OPTIONS(&ftrace),
		{},
	};

	TRY(command__parse(invocation, SYNTAX(usage, options, OPERANDS_ARE_COMMAND, commands)));
	log__set_level(ftrace.verbose, ftrace.quiet);
	if (listed)
		return list_functions(listed, invocation->args);
	TRY(choose_tracer(&ftrace, choice));
	TRY(set_target(&ftrace, invocation->args, inherit ? CHOICE_YES : CHOICE_NO));
	return ftrace_trace__run(&ftrace);
}

static struct error *cmd_ftrace_trace(const struct invocation *invocation)
{
	return trace(invocation, TRACE_USAGE, NULL);
}

static struct error *refuse_bpf(void *unused UNUSED, const char *text UNUSED)
{
	return error__usage(
		"this command uses only ftrace, also for -e. 'kperf latency FUNCTION' times calls with BPF.");
}

static struct error *cmd_ftrace_latency(const struct invocation *invocation)
{
	AUTO_FTRACE_OPTIONS struct ftrace_options ftrace = {};
	AUTO_DURATION_HISTOGRAM struct duration_histogram histogram = {};
	enum choice inherit = CHOICE_DEFAULT;
	const char *events = NULL;
	bool is_json = false;
	const struct option options[] = {
		OPT_LIST('T', "trace-funcs", &ftrace.traced, "glob", "time these functions"),
		OPT_STRING('e', "events", &events, "first,second",
			   "time the span between two tracepoints of a thread"),
		OPT_FLAG('n', "use-nsec", &histogram.in_nanoseconds,
			 "count in nanoseconds, not microseconds"),
		OPT_NUMBER(0, "bucket-range", &histogram.width, "n",
			   "the width of each bucket (default: powers of two)"),
		OPT_NUMBER(0, "min-latency", &histogram.low, "n", "where those buckets start"),
		OPT_NUMBER(0, "max-latency", &histogram.high, "n", "where they end"),
		OPT_FLAG(0, "hide-empty", &histogram.hides_empty, "leave out empty buckets"),
		OPT_CALLBACK('b', "use-bpf", refuse_bpf, NULL, NULL, "refused: see kperf latency"),
		JSON_FORMAT_OPTION(&is_json),
		INHERIT_OPTION(&inherit),
		FTRACE_COMMON_OPTIONS(&ftrace),
		{},
	};

	TRY(command__parse(invocation, SYNTAX(LATENCY_USAGE, options, OPERANDS_ARE_COMMAND)));
	if (!ftrace.traced.len == !events)
		return error__usage("give either a function with -T, or two events with -e");
	TRY(set_target(&ftrace, invocation->args, inherit));
	return ftrace_latency__run(&ftrace, events, &histogram, is_json);
}

static struct error *cmd_ftrace_profile(const struct invocation *invocation)
{
	AUTO_FTRACE_OPTIONS struct ftrace_options ftrace = {};
	enum choice inherit = CHOICE_DEFAULT;
	enum profile_sort sort = PROFILE_BY_TOTAL;
	bool is_json = false;
	const struct option options[] = {
		FTRACE_FILTER_OPTIONS(&ftrace),
		OPT_CALLBACK(0, "graph-opts", ftrace_options__parse_graph, &ftrace, "list",
			     "nosleep-time, noirqs, thresh=US, depth=N"),
		OPT_ENUM('s', "sort", &sort, PROFILE_SORT_KEYS,
			 "the order of the rows (default: total)"),
		JSON_FORMAT_OPTION(&is_json),
		INHERIT_OPTION(&inherit),
		FTRACE_COMMON_OPTIONS(&ftrace),
		{},
	};

	TRY(command__parse(invocation, SYNTAX(PROFILE_USAGE, options, OPERANDS_ARE_COMMAND)));
	if (graph_options__has_layout(&ftrace.graph))
		return error__usage(
			"verbose, tail and retval in --graph-opts go with kperf ftrace trace");
	TRY(set_target(&ftrace, invocation->args, inherit));
	return ftrace_profile__run(&ftrace, sort, is_json);
}

struct error *cmd_ftrace(const struct invocation *invocation)
{
	const struct syntax syntax = { TRACE_USAGE "\n" LATENCY_USAGE "\n" PROFILE_USAGE, NULL,
				       OPERANDS_ARE_COMMAND, .subcommands = subcommands };

	if (!is_subcommand(*invocation->args))
		return trace(invocation, syntax.usage, subcommands);
	TRY(command__parse(invocation, &syntax));
	return command__dispatch(invocation, &syntax, NULL);
}
