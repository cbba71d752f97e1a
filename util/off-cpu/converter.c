// SPDX-License-Identifier: GPL-2.0-or-later
#include "off-cpu/converter.h"

#include "base/clock.h"
#include "data/order.h"
#include "io/log.h"
#include "sys/namespace.h"
#include "sys/procfs.h"

#define CHECKPOINT_INTERVAL (200 * NSEC_PER_MSEC)
/* How often blocked threads are looked up in /proc, if their switches have no stacks. */
#define INSPECTION_INTERVAL_MS 10
/* With many threads that takes long, and is followed by a pause of so many times its length. */
#define INSPECTION_BACKOFF 4

static u64 record_time(const struct converter *converter, u64 now)
{
	return now - converter->clock_offset;
}

static void add_process(struct converter *converter, int pid)
{
	const struct target *target = converter->source->target;
	AUTO_VEC int_vec tids = {};

	procfs__list_threads(pid, &tids);
	vec__for_each(tid, &tids)
		if (converter->tracker.follows_forks || vec__contains(&target->tids, *tid))
			time_tracker__add_thread(&converter->tracker, pid, *tid);
}

/* A thread that stays blocked writes no record, so the threads are taken from /proc. */
static void start_tracking(struct converter *converter)
{
	const struct source *source = converter->source;
	AUTO_VEC int_vec pids = {};

	time_tracker__start(&converter->tracker, record_time(converter, source->enabled_time));
	if (target__has_cpus(source->target))
		procfs__list_processes(&pids);
	vec__for_each(pid, pids.len ? &pids : &source->target->pids)
		add_process(converter, *pid);
}

static void inspect_threads(struct converter *converter)
{
	u64 start = clock__now();

	if (start < converter->next_inspection)
		return;
	hashmap__for_each(entry, &converter->tracker.threads) {
		struct thread_time *thread = entry->pointer;

		if (thread->since != NOT_YET && thread_time__needs_inspection(thread))
			inspector__inspect(&converter->inspector, thread);
	}

	u64 end = clock__now();

	converter->next_inspection = end + (end - start) * INSPECTION_BACKOFF;
}

static void skip_gaps(struct converter *converter, u64 until)
{
	struct time_tracker *tracker = &converter->tracker;

	for (typeof(converter->gaps.found) *gaps = &converter->gaps.found;
	     gaps->len && vec__last(gaps)->start < until; gaps->len--) {
		struct ring_gap gap = *vec__last(gaps);

		if (gap.end <= tracker->known_from)
			continue;
		gap.start = max(max(gap.start, tracker->known_from), converter->converted_until);
		converter->skipped += gap.end - min(gap.start, gap.end);
		time_tracker__skip(tracker, gap.start, gap.end);
	}
}

static void keep(struct buf *out, const struct record *record)
{
	const size_t header = sizeof(struct perf_event_header);

	buf__add(out, record->body.next - header, header + record->body.left);
}

/* One that is not @in_time came as the run was ending. */
static void convert_record(struct converter *converter, const struct record *record, bool in_time)
{
	const struct off_cpu_events *events = converter->tracker.writer.events;
	bool is_switch =
		record->event == events->switches &&
		(record->type == PERF_RECORD_SWITCH || record->type == PERF_RECORD_SWITCH_CPU_WIDE);
	bool is_input = is_switch || (record->type == PERF_RECORD_SAMPLE &&
				      off_cpu_events__is_input(events, record->event));

	if (in_time) {
		time_tracker__advance(&converter->tracker, record->time);
		skip_gaps(converter, record->time);
		(is_input ? time_tracker__add_input : time_tracker__add_record)(&converter->tracker,
										record);
	}
	if (!is_input || (is_switch && events->keeps_switch_records))
		keep(&converter->source->batch, record);
}

static void finish_batch(struct converter *converter, u64 time, bool ends_file)
{
	time_tracker__advance(&converter->tracker, time);
	skip_gaps(converter, time);
	converter->converted_until = time;
	if (ends_file) {
		time_tracker__write_all(&converter->tracker, time);
	} else if (time >= converter->last_checkpoint + CHECKPOINT_INTERVAL) {
		time_tracker__checkpoint(&converter->tracker, time);
		converter->last_checkpoint = time;
	}
}

/*
 * The ring buffers are drained one by one, so only the records from before the drain began are
 * sure to come with all that led up to them. The others wait for the next batch.
 */
static void rewrite_batch(void *context, bool ends_file)
{
	struct converter *converter = context;
	struct source *source = converter->source;
	const struct event_list *events = &source->selection->events;
	u64 until = record_time(converter, source->drain_time);
	struct buf *input = &converter->input;
	struct order order = {};
	AUTO_MERGE struct merge merge = {};
	struct record record;

	if (source->enabled_time && converter->tracker.known_from == NOT_YET)
		start_tracking(converter);
	ring_gaps__scan(&converter->gaps, source, converter->clock_offset);
	input->len = 0;
	buf__add(input, converter->held.data, converter->held.len);
	buf__add(input, source->batch.data, source->batch.len);
	converter->held.len = source->batch.len = 0;
	order__set(&order, cursor__of(input->data, input->len), events);
	merge__start(&merge, &order, events);
	while (merge__next(&merge, &record)) {
		if (record.time <= until || source->run.ended)
			convert_record(converter, &record, record.time <= until);
		else
			keep(&converter->held, &record);
	}
	vec__free(&order.runs);
	finish_batch(converter, until, ends_file);
	if (!ends_file)
		inspect_threads(converter);
}

void converter__attach(struct converter *converter, struct source *source,
		       struct off_cpu_events *events, const struct off_cpu_options *options)
{
	const struct target *target = source->target;

	off_cpu_events__describe(events, source->selection);
	converter->source = source;
	converter->clock_offset = namespace__monotonic_offset();
	converter->tracker.writer = (struct time_writer){
		events, .out = &source->batch,
		.threshold = min(options->threshold_ms, UINT64_MAX / NSEC_PER_MSEC) * NSEC_PER_MSEC
	};
	converter->tracker.follows_forks = target__has_cpus(target) || target__inherits(target);
	converter->tracker.has_kernel_tids = namespace__has_first_pids();
	time_tracker__init(&converter->tracker);
	converter->inspector.tracker = &converter->tracker;
	converter->inspector.clock_offset = converter->clock_offset;
	if (events->prev_state && (!target__is_workload(target) || source->delay_ms))
		inspector__read_kallsyms(&converter->inspector);
	source->rewriter = (struct batch_rewriter){ rewrite_batch, converter, &events->written };
}

void converter__add_synthesized(struct converter *converter)
{
	const struct source *source = converter->source;
	struct cursor stream = cursor__of(source->batch.data, source->batch.len);
	struct record record;

	while (record__read(&stream, &source->selection->events, &record))
		time_tracker__add_record(&converter->tracker, &record);
	if (source->enabled_time && converter->tracker.known_from == NOT_YET)
		start_tracking(converter);
	inspect_threads(converter);
}

int converter__interval_ms(const struct converter *converter)
{
	return off_cpu_events__have_stacks(converter->tracker.writer.events) ?
		       INT32_MAX :
		       INSPECTION_INTERVAL_MS;
}

void converter__warn(const struct converter *converter)
{
	if (converter->skipped)
		log__warn(
			"records were lost for %.1f ms in all; %s leaves out that time, and the waits that could not be followed across it",
			(double)converter->skipped / NSEC_PER_MSEC,
			converter->tracker.writer.events->output->name);
}

void converter__free(struct converter *converter)
{
	time_tracker__free(&converter->tracker);
	ring_gaps__free(&converter->gaps);
	inspector__free(&converter->inspector);
	buf__free(&converter->held);
	buf__free(&converter->input);
}
