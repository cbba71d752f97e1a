// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/latency/latency.h"
#include "analysis/latency/specs.h"
#include "builtin.h"
#include "sys/ring.h"

#define TARGET_USAGE "[-a | -p PID] [-- COMMAND [ARGS]]"
#define USAGE                                                                 \
	"kperf latency [OPTIONS] 'FUNCTION [VALUE...]'... " TARGET_USAGE "\n" \
	"kperf latency [OPTIONS] --from 'PLACE' --to 'PLACE' " TARGET_USAGE
#define DEFAULT_MAX_PENDING 65536
#define LARGEST_MAX_PENDING (1 << 24)
#define MILLISECOND 1000000ULL
#define SHORTEST_INTERVAL_MS 100

enum latency_format {
	LATENCY_TEXT,
	LATENCY_JSON,
	LATENCY_HTML
};

static struct error *parse_threshold(void *value, const char *text)
{
	struct latency_plan *plan = value;

	plan->has_threshold = true;
	if (!text__to_duration(text, &plan->threshold))
		return error__usage(
			"--slower-than takes a time with its unit, such as 500us, 2.5ms or 1s, not '%s'",
			text);
	return NULL;
}

/* A bare number means milliseconds, as in kperf stat. */
static struct error *parse_interval(void *value, const char *text)
{
	AUTO_FREE char *milliseconds = xasprintf("%sms", text);
	u64 *interval = value;

	if (!text__to_duration(text, interval) && !text__to_duration(milliseconds, interval))
		return error__usage("-I takes milliseconds, or a time such as 5s, not '%s'", text);
	if (*interval < SHORTEST_INTERVAL_MS * MILLISECOND)
		return error__usage("the shortest interval is %d ms", SHORTEST_INTERVAL_MS);
	return NULL;
}

struct error *cmd_latency(const struct invocation *invocation)
{
	AUTO_MEASURE_SETUP struct measure_setup setup = MEASURE_SETUP_DEFAULTS(invocation->globals);
	GUARD(latency_plan__free)
	struct latency_plan plan = { &setup, .max_pending = DEFAULT_MAX_PENDING };
	struct latency_options chosen = { .max_stack = UINT64_MAX, .has_histograms = true };
	AUTO_LATENCY_PAGE struct latency_page page = { &plan,
						       .command_line = invocation->command_line };
	enum latency_format format = LATENCY_TEXT;
	const struct option function =
		OPT_CALLBACK(0, NULL, latency_specs__add_function, &plan, "function", "");
	const struct option options[] = {
		OPT_CALLBACK(0, "from", latency_specs__set_from, &plan, "place",
			     "time from this probe or tracepoint"),
		OPT_CALLBACK(0, "to", latency_specs__set_to, &plan, "place",
			     "to this one, in the same thread or with the same key"),
		OPT_FLAG(0, "any-process", &plan.any_process,
			 "match a program's keys across its processes"),
		OPT_LIST(0, "by", &plan.by, "items",
			 "split by a value, retval, caller, comm, pid or cgroup",
			 .values = VALUES("retval", "caller", "comm", "pid", "cgroup")),
		OPT_CALLBACK(0, "slower-than", parse_threshold, &plan, "time",
			     "print each call that takes at least this long"),
		STACK_OPTIONS(&setup.sampling),
		OPT_NUMBER(0, "max-stack", &chosen.max_stack, "n",
			   "print at most this many frames"),
		OPT_CALLBACK('I', "interval-print", parse_interval, &chosen.interval, "ms",
			     "print the calls of each interval"),
		OPT_FLAG(0, "histogram", &chosen.has_histograms,
			 "print histograms (the default; see --no-histogram)"),
		OPT_ENUM(0, "format", &format, VALUES("text", "json", "html"),
			 "print tables or JSON, or write a web page"),
		OPT_STRING('o', "output", &chosen.output, "file",
			   "where to write (default: standard output)"),
		PROBE_OPTIONS(&setup.request, 'x', 'm', 'k', 's'),
		OPT_FLAG(0, "follow-tail-calls",
			 &setup.request.options.timing.follows_all_tail_calls,
			 "time all tail calls, at the risk of a crash if one unwinds"),
		TARGET_OPTIONS(&setup.target),
		OPT_CHOICE(0, "bpf", &chosen.bpf,
			   "insist on BPF; with --no-bpf, pair probe records instead",
			   .key = "latency.use-bpf"),
		OPT_NUMBER(0, "max-pending", &plan.max_pending, "n",
			   "the most calls in progress (default: 65536)"),
		OPT_CALLBACK(0, "mmap-pages", rings__parse_size, &setup.ring_pages, "pages",
			     "the size of each CPU's ring buffer"),
		OPT_FLAG('q', "quiet", &setup.quiet, "print no warnings or notes"),
		OPT_COUNT('v', "verbose", &setup.verbose,
			  "show each probe and the attributes of each event"),
		{},
	};

	TRY(command__parse(invocation, SYNTAX(USAGE, options, OPERANDS_ARE_COMMAND,
					      .leading_operand = &function)));
	if (chosen.max_stack != UINT64_MAX && !setup.sampling.callchains)
		return error__usage("--max-stack goes with -g or --call-graph");
	if (!plan.max_pending || plan.max_pending > LARGEST_MAX_PENDING)
		return error__usage("--max-pending takes a number from 1 to %d",
				    LARGEST_MAX_PENDING);
	if (chosen.output && streq(chosen.output, "-"))
		chosen.output = NULL;
	if (format == LATENCY_HTML && chosen.interval)
		return error__usage("a page shows the whole run; -I goes with text or json");
	chosen.is_json = format == LATENCY_JSON;
	chosen.page = format == LATENCY_HTML ? &page : NULL;
	while (invocation->args[page.workload_length])
		page.workload_length++;
	TRY(latency_specs__complete(&plan));
	TRY(chosen.page ? latency_page__begin(&page, chosen.output) : NULL);

	AUTO_POOL struct pool preparing = { .blocks_signals = true };

	if (setup.target.pid_list || setup.target.tid_list ||
	    (*invocation->args && !setup.target.all_cpus))
		pool__add(&preparing, perf_event__prepare_for_tasks, NULL);
	TRY(latency_plan__place(&plan, invocation->args));

	struct error *outcome = measure_setup__finish(&setup, latency__run(&plan, &chosen));

	return chosen.page ? latency_page__finish(&page, outcome) : outcome;
}
