// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/recorder.h"

#include <fcntl.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/clock.h"
#include "binary/jit.h"
#include "chains/converter.h"
#include "chains/events.h"
#include "cli/config.h"
#include "data/memory-layout.h"
#include "io/log.h"
#include "measure/source.h"
#include "off-cpu/converter.h"
#include "record/binaries.h"
#include "record/features.h"
#include "record/kernel-files.h"
#include "record/own-samples.h"
#include "record/thread-counts.h"
#include "synthesize/guest-maps.h"
#include "synthesize/tracing-data.h"
#include "writer/compress.h"
#include "writer/writer.h"

/* Records reach the file at least this often, so that a killed recorder loses little. */
#define FLUSH_INTERVAL_MS 250
/* The most that --mmap-flush keeps in memory. */
#define MAX_HELD (64 << 20)

struct recorder {
	const struct recorder_options *options;
	const struct sampling *sampling;
	struct source source;
	struct converter converter;    /* only for --wall and --off-cpu */
	struct chain_converter chains; /* only for --call-graph unwind */
	struct writer writer;
	struct backlog backlog; /* of a pipe */
	struct compressor compressor;
	struct binaries binaries;
	struct rotator rotator;
	struct thread_counts thread_counts;
	struct buf held; /* records that wait for --mmap-flush */
	struct buf out;
	struct buf build_ids; /* of all that have been needed, in this file or an earlier one */
	u64 bytes;	      /* of the finished files */
	bool is_full;
	struct utsname names;
};

static void recorder__close(struct recorder *recorder)
{
	writer__close(&recorder->writer);
	backlog__close(&recorder->backlog);
	compressor__free(&recorder->compressor);
	binaries__free(&recorder->binaries);
	chain_converter__close(&recorder->chains);
	converter__free(&recorder->converter);
	rotator__close(&recorder->rotator);
	thread_counts__close(&recorder->thread_counts);
	source__close(&recorder->source);
	buf__free(&recorder->held);
	buf__free(&recorder->out);
	buf__free(&recorder->build_ids);
}

static const struct event_list *written_events(const struct recorder *recorder)
{
	return recorder->chains.source ? &recorder->chains.written :
					 source__events(&recorder->source);
}

static struct error *write_records(struct recorder *recorder, struct buf *records)
{
	int level = (int)recorder->options->compression;

	if (!records->len)
		return NULL;
	recorder->out.len = 0;
	if (level) {
		TRY(compressor__add(&recorder->compressor, level, records, &recorder->out));
		records = &recorder->out;
	}
	/* FINISHED_ROUND promises that nothing much older follows. */
	if (!selection__overwrites(recorder->source.selection) &&
	    !recorder->options->synthesizes_last)
		record__finish(records, record__start(records, RECORD_FINISHED_ROUND, 0));
	return writer__add(&recorder->writer, records->data, records->len);
}

static struct error *write_held(struct recorder *recorder)
{
	TRY(write_records(recorder, &recorder->held));
	recorder->held.len = 0;
	return NULL;
}

static struct error *scan_batch(struct recorder *recorder)
{
	struct buf *new_ids = &recorder->binaries.new_build_ids;

	own_samples__remove(&recorder->source);
	if (recorder->chains.source)
		chain_converter__convert(&recorder->chains);
	recorder->source.expects_mappings = binaries__scan(
		&recorder->binaries, written_events(recorder), &recorder->source.batch);
	/* Build-ids go among the records as well, in case the table at the end is never written. */
	buf__add(&recorder->build_ids, new_ids->data, new_ids->len);
	TRY(writer__add(&recorder->writer, new_ids->data, new_ids->len));
	new_ids->len = 0;
	return NULL;
}

/* Records are not held back past the size that ends the file or the run. */
static bool must_write_held(const struct recorder *recorder)
{
	const struct recorder_options *options = recorder->options;
	u64 size = recorder->writer.size + recorder->held.len;

	return recorder->held.len >= min(options->min_write, MAX_HELD) ||
	       (options->max_size && recorder->bytes + size >= options->max_size) ||
	       (options->rotation.size && size >= options->rotation.size);
}

static struct error *write_batch(struct recorder *recorder)
{
	struct buf *batch = &recorder->source.batch;

	if (!batch->len)
		return NULL;
	TRY(scan_batch(recorder));
	if (!recorder->options->min_write)
		return write_records(recorder, batch);
	buf__add(&recorder->held, batch->data, batch->len);
	return must_write_held(recorder) ? write_held(recorder) : NULL;
}

/* The recorder itself needs the mappings at the start, whenever they are written. */
static struct error *write_synthesized(struct recorder *recorder)
{
	if (recorder->converter.source)
		converter__add_synthesized(&recorder->converter);
	return recorder->options->synthesizes_last ? scan_batch(recorder) : write_batch(recorder);
}

static struct error *write_final_state(struct recorder *recorder)
{
	AUTO_VEC int_vec pids = {};

	binaries__list_processes(&recorder->binaries, &pids);
	source__synthesize_tasks(&recorder->source, &pids);
	TRY(write_batch(recorder));
	source__synthesize_rest(&recorder->source, &pids);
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
	if (writer->is_pipe && (options->kcore || options->stamps_name))
		return error__usage(
			"--kcore, --switch-output and --timestamp-filename need -o to name a file");
	if (writer->is_pipe) {
		backlog__open(&recorder->backlog, writer->file.fd,
			      streq(options->output, "-") ? "the output" : options->output);
		recorder->source.output = writer->backlog = &recorder->backlog;
	}
	features__add_host(writer->features, options->command_line);
	origin__encode(&writer->features[FEATURE_HOSTNAME], clock__read(CLOCK_REALTIME),
		       &options->labels);
	if (recorder->sampling->physical_addresses)
		memory_layout__encode_sysfs(&writer->features[FEATURE_MEMORY_TOPOLOGY]);
	if (recorder->sampling->has_clock)
		features__add_clock(writer->features, recorder->sampling->clock);
	if (options->compression)
		compressor__describe(&recorder->compressor, (int)options->compression,
				     &writer->features[FEATURE_COMPRESSED]);
	if (has_tracepoints(source__events(&recorder->source)))
		TRY(tracing_data__synthesize(recorder->source.selection,
					     &writer->features[FEATURE_TRACING_DATA]));
	TRY(writer__begin(writer, written_events(recorder)));
	writer__use_queue(writer, options->queued_writes);
	rotator__start_file(&recorder->rotator, &recorder->source);
	return writer__add(writer, recorder->build_ids.data, recorder->build_ids.len);
}

static struct error *finish_file(struct recorder *recorder)
{
	struct buf *features = recorder->writer.features;

	TRY(recorder->options->synthesizes_last ? write_final_state(recorder) : NULL);
	TRY(write_held(recorder));
	buf__add(&features[FEATURE_BUILD_ID], recorder->build_ids.data, recorder->build_ids.len);
	if (recorder->source.first_sample_time && recorder->options->time_range == CHOICE_YES) {
		buf__u64(&features[FEATURE_SAMPLE_TIME], recorder->source.first_sample_time);
		buf__u64(&features[FEATURE_SAMPLE_TIME], recorder->source.last_sample_time);
	}
	if (recorder->options->compression)
		compressor__describe(&recorder->compressor, (int)recorder->options->compression,
				     &features[FEATURE_COMPRESSED]);
	TRY(writer__finish(&recorder->writer));
	recorder->bytes += recorder->writer.size;
	if (!recorder->options->stamps_name)
		return NULL;

	AUTO_FREE char *name = NULL;

	TRY(writer__stamp(&recorder->writer, &name));
	log__info("[ kperf record: Dump %s ]", name);
	rotator__keep_file(&recorder->rotator, name);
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

/* The next wait ends in time for a flush, and for the next file. */
static int longest_wait_ms(const struct recorder *recorder)
{
	int longest = FLUSH_INTERVAL_MS;

	if (recorder->converter.source)
		longest = min(longest, converter__interval_ms(&recorder->converter));
	return rotator__wait_ms(&recorder->rotator, longest);
}

static void copy_task_records(const struct source *source, struct buf *out)
{
	struct cursor rest = cursor__of(source->batch.data, source->batch.len);
	struct record record;

	for (const u8 *at = rest.next; record__read(&rest, source__events(source), &record);
	     at = rest.next)
		if (record.type == PERF_RECORD_FORK || record.type == PERF_RECORD_COMM ||
		    record.type == PERF_RECORD_MMAP2)
			buf__add(out, at, rest.next - at);
}

/*
 * Drains the last batch of a file, and puts the records that describe the tasks to the next in
 * @tasks. A process can end at any time, so /proc is read first: one that is gone by then has all
 * its samples in this file. What changes in between goes into both.
 */
static struct error *write_last_batch(struct recorder *recorder, struct buf *tasks)
{
	struct source *source = &recorder->source;
	AUTO_VEC int_vec pids = {};

	binaries__list_processes(&recorder->binaries, &pids);
	source__synthesize_tasks(source, &pids);
	if (recorder->converter.source)
		converter__add_synthesized(&recorder->converter);
	TRY(scan_batch(recorder));
	buf__add(tasks, source->batch.data, source->batch.len);
	source__end_file(source);
	if (recorder->sampling->thread_counts)
		thread_counts__update(&recorder->thread_counts, source);
	TRY(write_batch(recorder));
	copy_task_records(source, tasks);
	return NULL;
}

/* Each file must be readable alone, so the next starts with synthesized records. */
static struct error *rotate(struct recorder *recorder)
{
	struct source *source = &recorder->source;
	AUTO_BUF struct buf tasks = {};
	AUTO_VEC int_vec pids = {};

	TRY(write_last_batch(recorder, &tasks));
	TRY(finish_file(recorder));
	cache_binaries(recorder, true);
	writer__close(&recorder->writer);
	compressor__free(&recorder->compressor);
	TRY(begin_file(recorder));
	TRY(writer__publish(&recorder->writer, false));
	source->first_sample_time = 0;
	binaries__list_processes(&recorder->binaries, &pids);
	source__synthesize_rest(source, &pids);
	TRY(scan_batch(recorder));
	buf__add(&tasks, source->batch.data, source->batch.len);
	return write_records(recorder, &tasks);
}

static u64 outcome_of(const struct recorder *recorder)
{
	const struct source *source = &recorder->source;
	const struct workload *workload = &source->run.workload;
	bool was_interrupted =
		workload->started && (workload->pid ? source->run.signal || recorder->is_full :
						      WIFSIGNALED(workload->wait_status));

	return (source__failed_at_start(source) ? OUTCOME_FAILED_AT_START : 0) |
	       (was_interrupted ? OUTCOME_INTERRUPTED : 0);
}

static struct error *record_batch(struct recorder *recorder)
{
	u64 limit = recorder->options->max_size, size = recorder->bytes + recorder->writer.size;
	struct source *source = &recorder->source;

	source->run.ended = recorder->is_full = limit && size >= limit;
	if (recorder->is_full)
		log__info("[ kperf record: size limit reached (%" PRIu64 " KB), stopping ]",
			  size >> 10);
	source->interval_ms = recorder->is_full ? 0 : longest_wait_ms(recorder);
	TRY(source__next(source));
	if (recorder->sampling->thread_counts)
		thread_counts__update(&recorder->thread_counts, source);
	TRY(write_batch(recorder));
	cache_binaries(recorder, false);
	return NULL;
}

static struct error *drain(struct recorder *recorder)
{
	struct source *source = &recorder->source;

	TRY(write_synthesized(recorder));
	while (!source->run.ended) {
		TRY(record_batch(recorder));
		if (!source->run.ended &&
		    rotator__is_due(&recorder->rotator, source, recorder->writer.size))
			TRY(rotate(recorder));
	}
	writer__set_outcome(&recorder->writer, outcome_of(recorder));
	return finish_file(recorder);
}

/* Unless data is missing, a signal that ended the run or the command ends us too. */
static struct error *conclude(struct source *source, bool inexact)
{
	struct error *err = source__outcome(source, inexact);
	int wait_status = source->run.workload.wait_status, number = source->run.signal;

	if (source->status && WIFSIGNALED(wait_status))
		number = WTERMSIG(wait_status);
	if (!number || (err && (err->message || err->status != source->status)))
		return err;
	error__free(err);
	return signals__fatal_error(number);
}

static struct error *start(struct recorder *recorder, const struct measure_setup *setup)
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
	if (chain_events__are_wanted(&setup->selection))
		TRY(chain_converter__open(&recorder->chains, &recorder->source, setup));
	TRY(rotator__open(&recorder->rotator, &recorder->source));
	if (recorder->sampling->thread_counts)
		thread_counts__open(&recorder->thread_counts, &recorder->source);
	TRY(begin_file(recorder));
	TRY(source__start(&recorder->source));
	return writer__publish(&recorder->writer, options->kcore);
}

struct error *recorder__run(struct measure_setup *setup, const struct recorder_options *options)
{
	bool overwrites = selection__overwrites(&setup->selection);
	struct cache local_cache = setup->cache; /* a download would hold up the other copies */
	GUARD(recorder__close)
	struct recorder recorder = {
		options,
		&setup->sampling,
		.source = { &setup->selection, &setup->target, &setup->cache, setup->ring_pages,
			    .delay_ms = setup->sampling.delay_ms, .control = options->control,
			    .drain_options = setup->drain, .synthesis = setup->synthesis,
			    .stdout_is_taken = streq(options->output, "-"),
			    .takes_snapshots = options->rotation.on_signal || overwrites },
		.binaries = { .machine.is_64_bit = sizeof(long) == 8,
			      .cache = options->skip_cache || !setup->cache.root ? NULL :
										   &local_cache,
			      .skips_files = options->skip_build_ids,
			      .needs_all = options->all_build_ids,
			      .samples_come_late = overwrites },
		.rotator.rotation = &options->rotation,
	};

	if (!options->skip_cache && !setup->cache.root && !home_directory())
		log__warn(
			"there is no home for the build-id cache, so no binary is kept: set HOME, or give --buildid-dir");
	local_cache.fetcher = NULL;
	uname(&recorder.names);
	recorder.binaries.mapped_files = &recorder.source.mapped_files;
	source__name_modules(&recorder.source, &setup->request);
	if (recorder.binaries.cache)
		module_files__cache(&setup->request, &setup->cache);
	if (setup->request.vmlinux && !setup->request.probes.len && !setup->objects.len)
		TRY(kernel_files__cache_vmlinux(&local_cache, setup->request.vmlinux));
	if (recorder.binaries.cache && options->caches_kernel_first)
		kernel_files__cache_kallsyms(&setup->cache);
	guest_maps__add_build_ids(&setup->selection.guests, &recorder.build_ids);
	TRY(start(&recorder, setup));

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
	TRY(options->kcore ? kernel_files__add_kcore(options->output) : NULL);
	log__info("[ kperf record: Woken up %" PRIu64 " times to write data ]",
		  recorder.source.wakeups);
	log__info("[ kperf record: Captured and wrote %.3f MB %s%s (%" PRIu64 " samples) ]",
		  (double)recorder.bytes / (1 << 20), options->output,
		  options->stamps_name ? ".<timestamp>" : "", recorder.source.samples);
	chain_converter__summarize(&recorder.chains);
	converter__warn(&recorder.converter);
	if (recorder.binaries.cache && setup->cache.fetcher)
		binaries__fetch_debug_files(&recorder.binaries, &setup->cache,
					    &recorder.source.run.signals);
	return conclude(&recorder.source, setup->request.options.inexact);
}
