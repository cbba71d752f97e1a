// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/recorder.h"

#include <ctype.h>
#include <fcntl.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/clock.h"
#include "binary/jit.h"
#include "binary/store.h"
#include "cache/kcore.h"
#include "data/compress.h"
#include "data/writer.h"
#include "io/log.h"
#include "measure/source.h"
#include "off-cpu/converter.h"
#include "record/binaries.h"
#include "record/features.h"
#include "synthesize/guest-maps.h"
#include "synthesize/tracing-data.h"
#include "sys/kernel.h"

/* Records reach the file at least this often, so that a killed recorder loses little. */
#define FLUSH_INTERVAL_MS 250

struct recorder {
	const struct recorder_options *options;
	const struct sampling *sampling;
	struct source source;
	struct converter converter; /* only for --wall and --off-cpu */
	struct writer writer;
	struct backlog backlog; /* of a pipe */
	struct compressor compressor;
	struct binaries binaries;
	struct buf out;
	struct buf build_ids; /* of all that have been needed, in this file or an earlier one */
	u64 file_started, bytes;
	struct utsname names;
};

struct error *rotation__parse(void *value, const char *text)
{
	struct rotation *rotation = value;
	AUTO_ARENA struct arena arena = {};
	AUTO_VEC string_vec items = {};

	text__split_list(&arena, text, &items);
	rotation->enabled = true;
	vec__for_each(item, &items) {
		/* As in perf, 1m is a minute and 1M a mebibyte. */
		bool is_size = isupper((u8)(*item)[strlen(*item) - 1]);

		if (streq(*item, "signal"))
			rotation->on_signal = true;
		else if (is_size ? !text__to_size(*item, &rotation->size) || !rotation->size :
				   !text__to_duration(*item, &rotation->nanoseconds) ||
					   !rotation->nanoseconds)
			return error__usage(
				"--switch-output takes 'signal', a size such as 100M or a time such as 30s, not '%s'",
				*item);
	}
	return items.len ? NULL : error__usage("--switch-output= needs a value");
}

static void recorder__close(struct recorder *recorder)
{
	writer__close(&recorder->writer);
	backlog__close(&recorder->backlog);
	compressor__free(&recorder->compressor);
	binaries__free(&recorder->binaries);
	converter__free(&recorder->converter);
	source__close(&recorder->source);
	buf__free(&recorder->out);
	buf__free(&recorder->build_ids);
}

static struct error *write_batch(struct recorder *recorder)
{
	struct buf *batch = &recorder->source.batch, *new_ids = &recorder->binaries.new_build_ids;
	int level = (int)recorder->options->compression;

	if (!batch->len)
		return NULL;
	recorder->source.expects_mappings =
		binaries__scan(&recorder->binaries, source__events(&recorder->source), batch);
	/* Build-ids go among the records as well, in case the table at the end is never written. */
	buf__add(&recorder->build_ids, new_ids->data, new_ids->len);
	TRY(writer__add(&recorder->writer, new_ids->data, new_ids->len));
	new_ids->len = recorder->out.len = 0;
	if (level) {
		TRY(compressor__add(&recorder->compressor, level, batch, &recorder->out));
		batch = &recorder->out;
	}
	/*
	 * FINISHED_ROUND promises that nothing much older follows, which is untrue with
	 * --overwrite.
	 */
	if (!recorder->sampling->overwrite)
		record__finish(batch, record__start(batch, RECORD_FINISHED_ROUND, 0));
	return writer__add(&recorder->writer, batch->data, batch->len);
}

static struct error *write_synthesized(struct recorder *recorder)
{
	if (recorder->converter.source)
		converter__add_synthesized(&recorder->converter);
	return write_batch(recorder);
}

static bool has_tracepoints(const struct event_list *events)
{
	vec__for_each(event, &events->all)
		if ((*event)->attr.type == PERF_TYPE_TRACEPOINT)
			return true;
	return false;
}

static struct error *begin_file(struct recorder *recorder)
{
	const struct recorder_options *options = recorder->options;
	struct writer *writer = &recorder->writer;

	TRY(writer__open(writer, options->output));
	if (writer->is_pipe && (options->kcore || options->rotation.enabled))
		return error__usage("--kcore and --switch-output need -o to name a file");
	if (writer->is_pipe) {
		backlog__open(&recorder->backlog, writer->file.fd,
			      streq(options->output, "-") ? "the output" : options->output);
		recorder->source.output = writer->backlog = &recorder->backlog;
	}
	features__add_host(writer->features, options->command_line);
	if (recorder->sampling->has_clock)
		features__add_clock(writer->features, recorder->sampling->clock);
	if (options->compression)
		compressor__describe(&recorder->compressor, (int)options->compression,
				     &writer->features[FEATURE_COMPRESSED]);
	if (has_tracepoints(source__events(&recorder->source)))
		TRY(tracing_data__synthesize(recorder->source.selection,
					     &writer->features[FEATURE_TRACING_DATA]));
	TRY(writer__begin(writer, source__events(&recorder->source)));
	recorder->file_started = clock__now();
	return writer__add(writer, recorder->build_ids.data, recorder->build_ids.len);
}

static struct error *finish_file(struct recorder *recorder)
{
	struct buf *features = recorder->writer.features;

	buf__add(&features[FEATURE_BUILD_ID], recorder->build_ids.data, recorder->build_ids.len);
	if (recorder->source.first_sample_time) {
		buf__u64(&features[FEATURE_SAMPLE_TIME], recorder->source.first_sample_time);
		buf__u64(&features[FEATURE_SAMPLE_TIME], recorder->source.last_sample_time);
	}
	if (recorder->options->compression)
		compressor__describe(&recorder->compressor, (int)recorder->options->compression,
				     &features[FEATURE_COMPRESSED]);
	TRY(writer__finish(&recorder->writer));
	recorder->bytes += recorder->writer.size;
	if (!recorder->options->rotation.enabled)
		return NULL;

	AUTO_FREE char *name = NULL;

	TRY(writer__stamp(&recorder->writer, &name));
	log__info("[ kperf record: Dump %s ]", name);
	return NULL;
}

static void cache_binaries(struct recorder *recorder, bool file_is_finished)
{
	AUTO_FREE char *jit =
		jit__cache_dir(recorder->names.nodename, recorder->source.first_sample_time);

	if (file_is_finished)
		binaries__finish_file(&recorder->binaries, jit);
	else
		binaries__save_jit_files(&recorder->binaries, jit);
}

static bool is_time_to_rotate(const struct recorder *recorder)
{
	const struct rotation *rotation = &recorder->options->rotation;

	return (rotation->on_signal && recorder->source.run.snapshot_requested) ||
	       (rotation->size && recorder->writer.size >= rotation->size &&
		recorder->source.first_sample_time) ||
	       (rotation->nanoseconds &&
		clock__now() - recorder->file_started >= rotation->nanoseconds);
}

/* The next wait ends in time for a flush, and for the next file. */
static int longest_wait_ms(const struct recorder *recorder)
{
	u64 lifetime = recorder->options->rotation.nanoseconds;
	u64 left = lifetime - min(lifetime, clock__now() - recorder->file_started);
	int longest = FLUSH_INTERVAL_MS;

	if (recorder->converter.source)
		longest = min(longest, converter__interval_ms(&recorder->converter));
	return lifetime ? (int)min(left / 1000000 + 1, (u64)longest) : longest;
}

/* Each file must be readable alone, so the next starts with synthesized records. */
static struct error *rotate(struct recorder *recorder)
{
	AUTO_VEC int_vec pids = {};

	source__take_snapshot(&recorder->source);
	TRY(write_batch(recorder));
	TRY(finish_file(recorder));
	cache_binaries(recorder, true);
	writer__close(&recorder->writer);
	compressor__free(&recorder->compressor);
	TRY(begin_file(recorder));
	TRY(writer__publish(&recorder->writer, false));
	binaries__list_processes(&recorder->binaries, &pids);
	source__synthesize_again(&recorder->source, &pids);
	return write_synthesized(recorder);
}

static u64 outcome_of(const struct source *source)
{
	const struct workload *workload = &source->run.workload;
	bool was_interrupted =
		workload->started &&
		(workload->pid ? source->run.signal : WIFSIGNALED(workload->wait_status));

	return (source__failed_at_start(source) ? OUTCOME_FAILED_AT_START : 0) |
	       (was_interrupted ? OUTCOME_INTERRUPTED : 0);
}

static struct error *drain(struct recorder *recorder)
{
	TRY(write_synthesized(recorder));
	while (!recorder->source.run.ended) {
		recorder->source.interval_ms = longest_wait_ms(recorder);
		TRY(source__next(&recorder->source));
		TRY(write_batch(recorder));
		cache_binaries(recorder, false);
		if (!recorder->source.run.ended && is_time_to_rotate(recorder))
			TRY(rotate(recorder));
	}
	writer__set_outcome(&recorder->writer, outcome_of(&recorder->source));
	return finish_file(recorder);
}

static struct error *add_kcore(const char *output)
{
	AUTO_FREE char *path = xasprintf("%s/" DIRECTORY_KCORE, output);

	TRY(file__make_directories(path, 0700));

	AUTO_CLOSE int dir = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	return dir < 0 ? error__system("cannot open %s", path) : kcore__copy("/proc", dir);
}

static struct error *start(struct recorder *recorder)
{
	const struct recorder_options *options = recorder->options;
	AUTO_CLOSE int kcore = options->kcore ? open("/proc/kcore", O_RDONLY | O_CLOEXEC) : -1;

	if (options->kcore && kcore < 0)
		return error__system(
			"--kcore takes root, and a kernel with CONFIG_PROC_KCORE: cannot open /proc/kcore");
	TRY(source__open(&recorder->source));
	if (off_cpu_options__are_on(&options->off_cpu))
		converter__attach(&recorder->converter, &recorder->source, options->off_cpu_events,
				  &options->off_cpu);
	TRY(begin_file(recorder));
	TRY(source__start(&recorder->source));
	return writer__publish(&recorder->writer, options->kcore);
}

static void cache_kernel(const struct cache *cache)
{
	struct build_id id = kernel__build_id();

	if (id.size)
		log__warn_error(cache__store_kallsyms(cache, &id));
}

struct error *recorder__run(struct measure_setup *setup, const struct recorder_options *options)
{
	GUARD(recorder__close)
	struct recorder recorder = {
		options,
		&setup->sampling,
		.source = { &setup->selection, &setup->target, &setup->cache, setup->ring_pages,
			    .delay_ms = setup->sampling.delay_ms, .control = options->control,
			    .stdout_is_taken = streq(options->output, "-"),
			    .takes_snapshots =
				    options->rotation.on_signal || setup->sampling.overwrite },
		.binaries = { .machine.is_64_bit = sizeof(long) == 8,
			      .cache = options->skip_cache || !setup->cache.root ? NULL :
										   &setup->cache,
			      .samples_come_late = setup->sampling.overwrite },
	};

	uname(&recorder.names);
	recorder.binaries.mapped_files = &recorder.source.mapped_files;
	source__name_modules(&recorder.source, &setup->request);
	if (recorder.binaries.cache)
		module_files__cache(&setup->request, &setup->cache);
	if (recorder.binaries.cache && options->caches_kernel_first)
		cache_kernel(&setup->cache);
	guest_maps__add_build_ids(&setup->selection.guests, &recorder.build_ids);
	TRY(start(&recorder));

	struct error *err = drain(&recorder);

	source__stop_command(&recorder.source);
	cache_binaries(&recorder, true);
	err = err ?: backlog__flush(&recorder.backlog);
	if (err)
		return error__append(
			err, "%s",
			recorder.writer.is_pipe ?
				"" :
				". The recording has stopped; what was written can be read.");
	TRY(options->kcore ? add_kcore(options->output) : NULL);
	log__info("[ kperf record: Woken up %" PRIu64 " times to write data ]",
		  recorder.source.wakeups);
	log__info("[ kperf record: Captured and wrote %.3f MB %s%s (%" PRIu64 " samples) ]",
		  (double)recorder.bytes / (1 << 20), options->output,
		  options->rotation.enabled ? ".<timestamp>" : "", recorder.source.samples);
	converter__warn(&recorder.converter);
	return source__outcome(&recorder.source, setup->request.options.inexact);
}
