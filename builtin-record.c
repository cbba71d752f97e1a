// SPDX-License-Identifier: GPL-2.0-or-later

#include "builtin.h"
#include "data/compress.h"
#include "measure/control.h"
#include "measure/options.h"
#include "measure/preset.h"
#include "record/recorder.h"

#define USAGE "kperf %s [OPTIONS] [--] COMMAND [ARGS]\nkperf %s [OPTIONS] -a | -p PID | -t TID"

enum build_id_setting {
	BUILD_IDS_CACHE,
	BUILD_IDS_NO_CACHE,
	BUILD_IDS_SKIP,
	BUILD_IDS_MMAP,
};

static struct error *check(const struct recorder_options *options, const struct preset *preset)
{
	if (off_cpu_options__are_on(&options->off_cpu) && (preset->tracepoints || preset->adjust))
		return error__usage("--wall and --off-cpu are for 'kperf record' itself");
	if (options->compression > COMPRESSION_LEVEL_MAX)
		return error__usage("the highest level of compression is %d",
				    COMPRESSION_LEVEL_MAX);
	if (options->kcore && options->rotation.enabled)
		return error__usage("--kcore cannot be used with --switch-output");
	return NULL;
}

/* A letter that a preset has taken, as timechart has -P, is not also that of a common option. */
static void yield_letters(struct option *table, const struct preset *preset)
{
	AUTO_VEC option_vec own = {}, all = {};

	options__flatten(preset->options, &own);
	options__flatten(table, &all);
	vec__for_each(taken, &own)
		for (size_t i = own.len; i < all.len; i++)
			if (all.items[i]->letter == (*taken)->letter)
				((struct option *)all.items[i])->letter = 0;
}

struct error *record_with_preset(const struct invocation *invocation, const struct preset *preset)
{
	GUARD(off_cpu_events__free) struct off_cpu_events off_cpu_events = {};
	GUARD(control__close) struct control control = {};
	struct recorder_options recorder = { .control = &control,
					     .command_line = invocation->command_line,
					     .output = preset->output,
					     .off_cpu.threshold_ms = OFF_CPU_DEFAULT_THRESHOLD_MS,
					     .off_cpu_events = &off_cpu_events };
	AUTO_FREE char *usage = xasprintf(USAGE, invocation->name, invocation->name);
	AUTO_MEASURE_SETUP struct measure_setup setup = MEASURE_SETUP_DEFAULTS(invocation->globals);
	struct sampling *sampling = &setup.sampling;
	enum build_id_setting build_ids = BUILD_IDS_CACHE;
	bool mmap_given = false, cache_given = false;
	struct option options[] = {
		{ OPTION_GROUP, .value = (void *)(preset->options ?: &(struct option){}) },
		MEASURE_OPTIONS(&setup),
		STACK_METHOD_SETTING(sampling, "record.call-graph"),
		TASK_OPTIONS(&setup),
		COUNTING_OPTIONS(sampling),
		CONTROL_OPTIONS(&sampling->delay_ms, &sampling->control),
		OPT_FLAG(0, "off-cpu", &recorder.off_cpu.off_cpu,
			 "record blocked time with stacks too, as offcpu-time"),
		OPT_FLAG(0, "wall", &recorder.off_cpu.wall,
			 "record all elapsed time: running, runnable, sleeping and in I/O"),
		OPT_NUMBER(0, "off-cpu-thresh", &recorder.off_cpu.threshold_ms, "ms",
			   "sum shorter waits by stack (default: 10)",
			   .given = &recorder.off_cpu.has_threshold),

		SAMPLE_FIELD_OPTIONS(sampling),
		CONTAINER_OPTIONS(sampling),
		OPT_CALLBACK('k', "clockid", sampling__parse_clock, sampling, "clock",
			     "take times from this clock",
			     .values = VALUES("monotonic", "monotonic_raw", "realtime", "boottime",
					      "tai")),
		OPT_FLAG(0, "switch-events", &sampling->switches, "record context switches too"),
		OPT_FLAG(0, "buildid-mmap", &sampling->build_ids,
			 "have the kernel put a build-id in each mapping", .given = &mmap_given),
		OPT_FLAG(0, "overwrite", &sampling->overwrite,
			 "keep only the latest samples, until SIGUSR2 or the end"),
		OPT_CALLBACK(0, "switch-output", rotation__parse, &recorder.rotation, "when",
			     "start a new file on SIGUSR2, or at a size or a time",
			     .fallback = "signal", .attached = true),
		OPT_NUMBER('z', "compression-level", &recorder.compression, "n",
			   "compress with zstd (default: 1)", .fallback = "1", .attached = true),
		OPT_FLAG(0, "kcore", &recorder.kcore,
			 "write a folder that has the kernel's code too"),
		OPT_STRING('o', "output", &recorder.output, "file",
			   "where to write (default: perf.data)"),
		OPT_FLAG('N', "no-buildid-cache", &recorder.skip_cache,
			 "do not copy binaries to the cache", .given = &cache_given),
		OPT_SETTING(ENUM, "record.build-id", &build_ids,
			    .values = VALUES("cache", "no-cache", "skip", "mmap")),
		OPT_REFUSED('S', "snapshot", NO_TRACE_DECODING),
		OPT_REFUSED(0, "aux-sample", NO_TRACE_DECODING),
		{},
	};

	yield_letters(options, preset);
	TRY(command__parse(invocation, SYNTAX(usage, options, OPERANDS_ARE_COMMAND)));
	TRY(check(&recorder, preset));
	if (sampling->control && off_cpu_options__are_on(&recorder.off_cpu))
		return error__usage(
			"--wall and --off-cpu follow each thread without a break, so they cannot be used with --control");
	TRY(control__open(&control, sampling->control));
	if (!cache_given)
		recorder.skip_cache =
			build_ids == BUILD_IDS_NO_CACHE || build_ids == BUILD_IDS_SKIP;
	if (!mmap_given)
		sampling->build_ids = build_ids == BUILD_IDS_MMAP;
	recorder.output = recorder.output ?: "perf.data";
	TRY(preset__apply(preset, &setup));
	recorder.caches_kernel_first = preset->tracepoints || preset->options;
	TRY(off_cpu_events__prepare(&off_cpu_events, &recorder.off_cpu, &setup, invocation->args));
	return measure_setup__finish(&setup, recorder__run(&setup, &recorder));
}

struct error *cmd_record(const struct invocation *invocation)
{
	return record_with_preset(invocation, &(struct preset){});
}
