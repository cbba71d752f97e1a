// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/log.h"
#include "builtin.h"
#include "record/recorder.h"
#include "record/rings.h"

#define USAGE \
	"kperf record [OPTIONS] [--] COMMAND [ARGS]\nkperf record [OPTIONS] -a | -p PID | -t TID"

struct record_options {
	string_vec events;
	struct target target;
	struct sampling sampling;
	struct recorder_options recorder;
	unsigned int verbose;
	bool quiet;
};

static void record_options__free(struct record_options *chosen)
{
	vec__free(&chosen->events);
	target__free(&chosen->target);
}

static struct error *parse_frequency(void *value, const char *text)
{
	u64 *frequency = value;

	if (streq(text, "max"))
		*frequency = FREQUENCY_MAX;
	else if (!text__to_u64(text, frequency) || !*frequency)
		return error__usage("-F takes a frequency above 0, or 'max', not '%s'", text);
	return NULL;
}

static struct error *parse_period(void *value, const char *text)
{
	u64 *period = value;

	if (!text__to_u64(text, period) || !*period || *period > INT64_MAX)
		return error__usage("-c takes a number of events above 0, not '%s'", text);
	return NULL;
}

static struct error *parse(struct record_options *chosen, const char **args)
{
	const struct option options[] = {
		OPT_LIST('e', "event", &chosen->events, "events",
			 "what to sample (default: cycles, or cpu-clock)"),
		OPT_FLAG('a', "all-cpus", &chosen->target.all_cpus, "everything on every CPU"),
		OPT_STRING('C', "cpu", &chosen->target.cpu_list, "list",
			   "everything on these CPUs"),
		OPT_STRING('p', "pid", &chosen->target.pid_list, "list", "these running processes"),
		OPT_STRING('t', "tid", &chosen->target.tid_list, "list", "these running threads"),
		OPT_CALLBACK('F', "freq", parse_frequency, &chosen->sampling.frequency, "hz",
			     "samples a second, or 'max' (default: 4000)"),
		OPT_CALLBACK('c', "count", parse_period, &chosen->sampling.period, "n",
			     "one sample every n events"),
		OPT_FLAG('g', NULL, &chosen->sampling.callchains,
			 "record stacks, by frame pointers"),
		OPT_FLAG('R', "raw-samples", &chosen->sampling.raw,
			 "record raw data for every event"),
		OPT_CALLBACK('m', "mmap-pages", rings__parse_size, &chosen->recorder.ring_pages,
			     "pages", "the size of each CPU's ring buffer"),
		OPT_STRING('o', "output", &chosen->recorder.output, "file",
			   "where to write (default: perf.data)"),
		OPT_FLAG('N', "no-buildid-cache", &chosen->recorder.skip_cache,
			 "do not copy binaries to the cache"),
		OPT_FLAG('q', "quiet", &chosen->quiet, "print nothing but errors"),
		OPT_COUNT('v', "verbose", &chosen->verbose, "show the attributes of each event"),
		{},
	};

	TRY(options__parse(&(struct syntax){ USAGE, options, OPERANDS_ARE_COMMAND }, args));
	log__set_level(chosen->verbose, chosen->quiet);
	chosen->target.command = args;
	chosen->recorder.output = chosen->recorder.output ?: "perf.data";
	return target__resolve(&chosen->target);
}

static void print_result(const char *output, const struct recorder_result *result)
{
	if (result->lost)
		log__warn("the kernel lost %" PRIu64
			  " records because a ring buffer was full. Use a larger -m, "
			  "or sample less often.",
			  result->lost);
	if (result->throttles)
		log__warn("the kernel paused sampling %" PRIu64
			  " times because samples came too fast. Sample less "
			  "often, or raise kernel.perf_event_max_sample_rate.",
			  result->throttles);
	log__info("[ kperf record: Woken up %" PRIu64 " times to write data ]", result->wakeups);
	log__info("[ kperf record: Captured and wrote %.3f MB %s (%" PRIu64 " samples) ]",
		  (double)result->bytes / (1 << 20), output, result->samples);
}

struct error *cmd_record(const struct invocation *invocation)
{
	GUARD(record_options__free)
	struct record_options chosen = { .recorder.command_line = invocation->command_line };
	GUARD(selection__free) struct selection selection = {};
	struct recorder_result result = {};

	TRY(parse(&chosen, invocation->args));
	vec__for_each(text, &chosen.events)
		TRY(selection__parse(&selection, *text));
	TRY(selection__configure(&selection, &chosen.sampling, &chosen.target));
	TRY(recorder__run(&selection, &chosen.target, &chosen.recorder, &result));
	print_result(chosen.recorder.output, &result);
	return result.exit_status ? error__exit(result.exit_status) : NULL;
}
