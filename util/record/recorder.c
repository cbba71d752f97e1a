// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/recorder.h"

#include <sys/utsname.h>

#include "base/log.h"
#include "data/writer.h"
#include "record/binaries.h"
#include "record/describe.h"
#include "record/source.h"
#include "symbol/jit.h"

/* Records reach the file at least this often, so that a killed recorder loses little. */
#define FLUSH_INTERVAL_MS 250

struct recorder {
	struct source source;
	struct writer writer;
	struct binaries binaries;
};

static void recorder__close(struct recorder *recorder)
{
	writer__close(&recorder->writer);
	binaries__free(&recorder->binaries);
	source__close(&recorder->source);
}

static struct error *write_batch(struct recorder *recorder)
{
	struct buf *batch = &recorder->source.batch, *build_ids = &recorder->binaries.new_build_ids;

	if (!batch->len)
		return NULL;
	recorder->source.expects_mappings =
		binaries__scan(&recorder->binaries, &recorder->source.selection->events, batch);

	/* Build-ids go among the records as well, in case the table at the end is never written. */
	buf__add(&recorder->writer.features[FEATURE_BUILD_ID], build_ids->data, build_ids->len);
	TRY(writer__add(&recorder->writer, build_ids->data, build_ids->len));
	build_ids->len = 0;
	record__finish(batch, record__start(batch, RECORD_FINISHED_ROUND, 0));
	return writer__add(&recorder->writer, batch->data, batch->len);
}

static struct error *start(struct recorder *recorder, const struct recorder_options *options)
{
	struct source *source = &recorder->source;
	struct writer *writer = &recorder->writer;

	TRY(source__open(source));
	TRY(writer__open(writer, options->output));
	describe__machine(writer->features, options->command_line);
	TRY(describe__tracepoints(source->selection, &writer->features[FEATURE_TRACING_DATA]));
	TRY(writer__begin(writer, &source->selection->events));
	TRY(source__start(source));
	return writer__publish(writer);
}

static struct error *drain(struct recorder *recorder)
{
	TRY(write_batch(recorder));
	while (!recorder->source.ended) {
		TRY(source__next(&recorder->source));
		TRY(write_batch(recorder));
	}
	if (recorder->source.samples) {
		buf__u64(&recorder->writer.features[FEATURE_SAMPLE_TIME],
			 recorder->source.first_sample_time);
		buf__u64(&recorder->writer.features[FEATURE_SAMPLE_TIME],
			 recorder->source.last_sample_time);
	}
	return writer__finish(&recorder->writer);
}

struct error *recorder__run(struct plan *plan, const struct recorder_options *options)
{
	GUARD(recorder__close)
	struct recorder recorder = {
		.source = { &plan->selection, &plan->target, &plan->cache, plan->ring_pages,
			    FLUSH_INTERVAL_MS, .stdout_is_taken = streq(options->output, "-"),
			    .wants_mappings_soon = true },
		.binaries.cache = options->skip_cache || !plan->cache.root ? NULL : &plan->cache,
	};

	TRY(start(&recorder, options));

	struct error *err = drain(&recorder);
	int status = source__exit_status(&recorder.source);

	struct utsname names = {};

	uname(&names);

	AUTO_FREE char *jit = jit__folder(names.nodename, recorder.source.first_sample_time);

	binaries__cache(&recorder.binaries, jit);
	TRY(err);
	losses__warn(&recorder.source.losses);
	log__info("[ kperf record: Woken up %" PRIu64 " times to write data ]",
		  recorder.source.wakeups);
	log__info("[ kperf record: Captured and wrote %.3f MB %s (%" PRIu64 " samples) ]",
		  (double)recorder.writer.size / (1 << 20), options->output,
		  recorder.source.samples);
	return status ? error__exit(status) : NULL;
}
