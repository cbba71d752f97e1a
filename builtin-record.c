// SPDX-License-Identifier: GPL-2.0-or-later

#include "builtin.h"
#include "measure/control.h"
#include "measure/options.h"
#include "measure/preset.h"
#include "record/recorder.h"

#define USAGE "kperf %s [OPTIONS] [--] COMMAND [ARGS]\nkperf %s [OPTIONS] -a | -p PID | -t TID"

static struct error *check(const struct recorder_options *options, const struct sampling *sampling,
			   const struct preset *preset)
{
	if (!off_cpu_options__are_on(&options->off_cpu))
		return NULL;
	if (preset->tracepoints || preset->adjust)
		return error__usage("--wall and --off-cpu are for 'kperf record' itself");
	if (sampling->control)
		return error__usage(
			"--wall and --off-cpu follow each thread without a break, so they cannot be used with --control");
	return NULL;
}

struct error *record_with_preset(const struct invocation *invocation, const struct preset *preset)
{
	GUARD(off_cpu_events__free) struct off_cpu_events off_cpu_events = {};
	GUARD(control__close) struct control control = {};
	GUARD(recorder_options__free)
	struct recorder_options recorder = { .control = &control,
					     .command_line = invocation->command_line,
					     .output = preset->output,
					     .off_cpu.threshold_ms = OFF_CPU_DEFAULT_THRESHOLD_MS,
					     .off_cpu_events = &off_cpu_events };
	AUTO_FREE char *usage = xasprintf(USAGE, invocation->name, invocation->name);
	AUTO_MEASURE_SETUP struct measure_setup setup = MEASURE_SETUP_DEFAULTS(invocation->globals);
	struct sampling *sampling = &setup.sampling;
	bool is_dry_run = false;
	struct option options[] = {
		{ OPTION_GROUP, .value = (void *)(preset->options ?: &(struct option){}) },
		MEASURE_OPTIONS(&setup),
		STACK_METHOD_SETTING(sampling, "record.call-graph"),
		OPT_CALLBACK(0, "exclude-perf", measure_setup__exclude_self, &setup, NULL,
			     "leave kperf's own samples out of the last -e"),
		TASK_OPTIONS(&setup),
		COUNTING_OPTIONS(sampling),
		CONTROL_OPTIONS(&sampling->delay_ms, &sampling->control),
		OFF_CPU_OPTIONS(&recorder.off_cpu),
		SAMPLE_FIELD_OPTIONS(sampling),
		CONTAINER_OPTIONS(sampling),
		OPT_CALLBACK('k', "clockid", sampling__parse_clock, sampling, "clock",
			     "take times from this clock",
			     .values = VALUES("monotonic", "monotonic_raw", "realtime", "boottime",
					      "tai")),
		OPT_FLAG(0, "switch-events", &sampling->switches, "record context switches too"),
		OPT_CALLBACK(0, "synth", synthesis_options__parse_kinds, &setup.synthesis, "kinds",
			     "what to describe of that which exists already (default: all)",
			     .values = VALUES("no", "task", "mmap", "cgroup", "all")),
		OPT_FLAG(0, "tail-synthesize", &recorder.synthesizes_last,
			 "describe it at the end of the file, as it is then"),
		SYNTHESIS_OPTIONS(&setup.synthesis),
		BUILD_ID_OPTIONS(&recorder, sampling),
		TRANSFER_OPTIONS(&recorder, &setup),
		OUTPUT_FILE_OPTIONS(&recorder),
		OPT_FLAG(0, "dry-run", &is_dry_run,
			 "check the options and the events, and record nothing"),
		OPT_REFUSED('S', "snapshot", NO_TRACE_DECODING),
		OPT_REFUSED(0, "aux-sample", NO_TRACE_DECODING),
		{},
	};

	TRY(command__parse_preset(invocation, SYNTAX(usage, options, OPERANDS_ARE_COMMAND),
				  preset->options));
	TRY(check(&recorder, sampling, preset));
	sampling->may_defer = !off_cpu_options__are_on(&recorder.off_cpu);
	TRY(recorder_options__complete(&recorder, &setup));
	TRY(is_dry_run ? NULL : control__open(&control, sampling->control));
	TRY(preset__apply(preset, &setup));
	recorder.caches_kernel_first = preset->tracepoints || preset->options;
	TRY(off_cpu_events__prepare(&off_cpu_events, &recorder.off_cpu, &setup, invocation->args));
	TRY(recorder_options__check_events(&recorder, &setup));
	return measure_setup__finish(&setup, is_dry_run ? NULL : recorder__run(&setup, &recorder));
}

struct error *cmd_record(const struct invocation *invocation)
{
	return record_with_preset(invocation, &(struct preset){});
}
