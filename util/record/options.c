// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/options.h"

#include "chains/events.h"
#include "io/write-queue.h"
#include "writer/compress.h"

struct error *recorder_options__parse_size(void *bytes, const char *text)
{
	return text__to_size(text, bytes) ?
		       NULL :
		       error__usage("'%s' is not a size such as 64K or 100M", text);
}

static struct error *check_conflicts(const struct recorder_options *options,
				     const struct measure_setup *setup)
{
	bool follows_waits = off_cpu_options__are_on(&options->off_cpu);
	const struct {
		bool are_given;
		const char *first, *second;
	} conflicts[] = {
		{ options->kcore && options->rotation.enabled, "--kcore", "--switch-output" },
		{ options->kcore && options->stamps_name, "--kcore", "--timestamp-filename" },
		{ options->all_build_ids && options->skip_build_ids, "--buildid-all", "-B" },
		{ options->min_write > 1 && setup->sampling.unbuffered, "--mmap-flush",
		  "--no-buffering" },
		{ setup->drain.threads && setup->drain.affinity, "--threads", "--affinity" },
		{ setup->drain.threads && setup->target.per_thread, "--threads", "--per-thread" },
		{ setup->drain.affinity && setup->target.per_thread, "--affinity", "--per-thread" },
		{ follows_waits && setup->target.per_thread, "--wall and --off-cpu",
		  "--per-thread" },
		{ follows_waits && (options->synthesizes_last || setup->synthesis.skips_mappings),
		  "--wall and --off-cpu", "--tail-synthesize, or a --synth without mmap" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(conflicts); i++)
		if (conflicts[i].are_given)
			return error__usage("%s cannot be used with %s", conflicts[i].first,
					    conflicts[i].second);
	return NULL;
}

static struct error *check_values(const struct recorder_options *options)
{
	if (options->compression > COMPRESSION_LEVEL_MAX)
		return error__usage("the highest level of compression is %d",
				    COMPRESSION_LEVEL_MAX);
	if (options->queued_writes > WRITE_QUEUE_MAX)
		return error__usage("--aio takes at most %d", WRITE_QUEUE_MAX);
	if (options->rotation.max_files && !options->rotation.enabled)
		return error__usage("--switch-max-files goes with --switch-output");
	return NULL;
}

struct error *recorder_options__complete(struct recorder_options *options,
					 struct measure_setup *setup)
{
	if (!options->build_ids_given)
		options->skip_build_ids = options->build_ids == BUILD_IDS_SKIP &&
					  !options->all_build_ids && !options->cache_given;
	if (!options->cache_given)
		options->skip_cache = options->build_ids == BUILD_IDS_NO_CACHE;
	if (!options->mmap_given)
		setup->sampling.build_ids = options->build_ids == BUILD_IDS_MMAP;
	if (!options->time_range)
		options->time_range = options->skip_build_ids ? CHOICE_NO : CHOICE_YES;
	if (options->rotation.events.len)
		options->rotation.enabled = options->rotation.on_signal = true;
	options->skip_cache |= options->skip_build_ids;
	setup->caches_debug_files = true;
	options->stamps_name |= options->rotation.enabled;
	options->output = options->output ?: "perf.data";
	return check_values(options) ?: check_conflicts(options, setup);
}

struct error *recorder_options__check_events(const struct recorder_options *options,
					     const struct measure_setup *setup)
{
	const struct probe_request *request = &setup->request;
	bool goes_by_cpu = setup->selection.extension;

	vec__for_each(event, &setup->selection.options)
		goes_by_cpu |= event->system_wide;
	if (setup->target.per_thread && goes_by_cpu)
		return error__usage(
			"these events need a ring buffer for each CPU, so --per-thread does not apply");
	if (options->synthesizes_last && setup->selection.extension)
		return error__usage(
			"these events need the state at the start, so --tail-synthesize does not apply");
	if ((request->vmlinux || request->debuginfod) && !request->probes.len &&
	    !setup->objects.len && options->skip_cache)
		return error__usage(
			"without --probe, --vmlinux and --debuginfod fill the cache, which -N and -B leave alone");
	TRY(chain_events__check(setup));
	return drain_options__check(&setup->drain, &setup->target) ?:
		       rotation__check(&options->rotation);
}

void recorder_options__free(struct recorder_options *options)
{
	vec__free(&options->labels);
	vec__free(&options->rotation.events);
}
