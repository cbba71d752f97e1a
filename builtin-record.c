// SPDX-License-Identifier: GPL-2.0-or-later

#include "builtin.h"
#include "record/recorder.h"

#define USAGE \
	"kperf record [OPTIONS] [--] COMMAND [ARGS]\nkperf record [OPTIONS] -a | -p PID | -t TID"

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

struct error *cmd_record(const struct invocation *invocation)
{
	struct recorder_options recorder = { .command_line = invocation->command_line };
	AUTO_PLAN struct plan plan = PLAN_DEFAULTS;
	const struct option options[] = {
		PLAN_OPTIONS(&plan),
		OPT_CALLBACK('F', "freq", parse_frequency, &plan.sampling.frequency, "hz",
			     "samples a second, or 'max' (default: 4000)"),
		OPT_CALLBACK('c', "count", parse_period, &plan.sampling.period, "n",
			     "one sample every n events"),
		OPT_FLAG('R', "raw-samples", &plan.sampling.raw, "record raw data for every event"),
		OPT_STRING('o', "output", &recorder.output, "file",
			   "where to write (default: perf.data)"),
		OPT_FLAG('N', "no-buildid-cache", &recorder.skip_cache,
			 "do not copy binaries to the cache"),
		{},
	};

	TRY(options__parse(&(struct syntax){ USAGE, options, OPERANDS_ARE_COMMAND },
			   invocation->args));
	recorder.output = recorder.output ?: "perf.data";
	TRY(plan__prepare(&plan, invocation->args));
	return recorder__run(&plan, &recorder);
}
