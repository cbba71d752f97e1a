// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/recorder.h"

#include "data/writer.h"
#include "record/binaries.h"
#include "record/describe.h"
#include "record/source.h"

/* Records reach the file at least this often, so that a killed recorder loses little. */
#define FLUSH_INTERVAL_MS 250

struct recorder {
	struct cache cache;
	struct source source;
	struct writer writer;
	struct binaries binaries;
	struct recorder_result *result;
	u64 first_time, last_time;
	u64 lost_in_records, lost_by_counters;
};

static void recorder__close(struct recorder *recorder)
{
	writer__close(&recorder->writer);
	binaries__free(&recorder->binaries);
	source__close(&recorder->source);
	cache__close(&recorder->cache);
}

static void tally(struct recorder *recorder, const struct buf *batch)
{
	struct cursor stream = cursor__of(batch->data, batch->len);
	struct record record;

	while (record__read(&stream, &recorder->source.selection->events, &record)) {
		if (record.type == PERF_RECORD_SAMPLE) {
			recorder->result->samples++;
			recorder->first_time = min(recorder->first_time, record.time);
			recorder->last_time = max(recorder->last_time, record.time);
		} else if (record.type == PERF_RECORD_LOST) {
			cursor__u64(&record.body);
			recorder->lost_in_records += cursor__u64(&record.body);
		} else if (record.type == PERF_RECORD_LOST_SAMPLES) {
			recorder->lost_by_counters += cursor__u64(&record.body);
		} else if (record.type == PERF_RECORD_THROTTLE) {
			recorder->result->throttles++;
		}
	}
	/* The two count the same losses, but the last LOST record may never have been written. */
	recorder->result->lost = max(recorder->lost_in_records, recorder->lost_by_counters);
}

static struct error *write_batch(struct recorder *recorder)
{
	struct buf *batch = &recorder->source.batch, *build_ids = &recorder->binaries.new_build_ids;

	if (!batch->len)
		return NULL;
	binaries__scan(&recorder->binaries, &recorder->source.selection->events, batch);
	tally(recorder, batch);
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
	if (recorder->result->samples) {
		buf__u64(&recorder->writer.features[FEATURE_SAMPLE_TIME], recorder->first_time);
		buf__u64(&recorder->writer.features[FEATURE_SAMPLE_TIME], recorder->last_time);
	}
	return writer__finish(&recorder->writer);
}

struct error *recorder__run(struct selection *selection, struct target *target,
			    const struct recorder_options *options, struct recorder_result *result)
{
	GUARD(recorder__close)
	struct recorder recorder = { .result = result, .first_time = UINT64_MAX };

	TRY(cache__open(&recorder.cache));
	recorder.binaries.cache = options->skip_cache ? NULL : &recorder.cache;
	recorder.source = (struct source){
		selection,	   target,
		&recorder.cache,   options->ring_pages,
		FLUSH_INTERVAL_MS, .stdout_is_taken = streq(options->output, "-"),
	};
	TRY(start(&recorder, options));

	struct error *err = drain(&recorder);

	result->exit_status = source__exit_status(&recorder.source);
	result->wakeups = recorder.source.wakeups;
	result->bytes = recorder.writer.size;
	binaries__cache(&recorder.binaries);
	return err;
}
