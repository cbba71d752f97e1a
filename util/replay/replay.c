// SPDX-License-Identifier: GPL-2.0-or-later
#include "replay/replay.h"

#include "base/text.h"
#include "replay/gc.h"
#include "replay/merge-thread.h"

#define LOOK_AHEAD 6 /* samples, which take about as long as a cache miss */
#define BATCH_LOOK_AHEAD 8
#define GC_INTERVAL_NS 5000000000ULL

struct error *replay__start(struct replay *replay, struct session *session,
			    struct consumer consumer)
{
	replay->session = session;
	replay->consumer = consumer;
	session->stacks.at_call_sites |= consumer.needs & NEEDS_LINES;
	session->filter.is_active &= !(consumer.needs & NEEDS_HIDDEN);
	if (consumer.needs & NEEDS_SYMBOLS && !session->recording.is_live)
		preloader__start(&session->locations.preloader, &session->machine.dsos.context);
	vec__for_each(event, &session->recording.events.all)
		session->locations.preloader.loads_debuginfo |=
			consumer.needs & NEEDS_STACKS &&
			stack_walker__shows_inlines(&session->stacks, *event);
	replay->delivery =
		(struct delivery){ &session->recording,
				   &replay->consumer,
				   &replay->dispatch,
				   consumer.state,
				   &session->filter,
				   &session->hidden,
				   .quality = session->explains ? &session->quality : NULL };
	return dispatch__bind(&replay->dispatch, &consumer, &session->recording);
}

void replay__free(struct replay *replay)
{
	dispatch__free(&replay->dispatch);
	merge__free(&replay->merge);
	counter_values__free(&replay->counter_values);
}

/* With PERF_SAMPLE_READ, a sample counts for each group member whose value has grown. */
static struct error *deliver_counts(struct replay *replay, struct hit *hit)
{
	const struct sample leader = hit->sample;
	const u32 location = hit->location;
	struct cursor counts;
	u64 id, value;

	for (sample__start_counts(&leader, &counts);
	     sample__next_count(&leader, &counts, &id, &value);) {
		const struct event *event =
			event_list__find(&replay->session->recording.events, id);
		u64 gain = event && value != UINT64_MAX ?
				   counter_values__advance(&replay->counter_values, &leader, id,
							   value) :
				   0;

		if (!gain)
			continue;
		hit->location = location;
		hit->sample.event = event;
		hit->sample.period = gain;
		TRY(delivery__sample(&replay->delivery, hit));
	}
	return NULL;
}

/* The records that follow are most likely samples of the same size, from the same thread. */
static inline void look_ahead(const struct replay *replay, const struct hit *hit)
{
	struct cursor ahead = replay->merge.current.rest;
	size_t size = sizeof(struct perf_event_header) + hit->record.body.left;
	bool has_identifier = event__has(hit->sample.event, PERF_SAMPLE_IDENTIFIER);

	cursor__bytes(&ahead, LOOK_AHEAD * size + sizeof(struct perf_event_header) +
				      has_identifier * sizeof(u64));
	resolver__prefetch(&replay->session->resolver, cursor__u64(&ahead));
}

static inline void locate(struct session *session, struct hit *hit)
{
	struct sample *sample = &hit->sample;
	struct map_snapshot maps;

	hit->thread = session__apply_sample(session, &hit->record, sample, &maps);
	resolver__use(&session->resolver, maps);
	hit->location = resolver__locate(&session->resolver, sample__cpumode(sample), sample->ip);
}

const struct hit *hit__locate(const struct hit *hit)
{
	if (!hit->thread)
		locate(container_of(hit->stacks, struct session, stacks), (struct hit *)hit);
	return hit;
}

static ALWAYS_INLINE struct error *replay_sample(struct replay *replay, struct hit *hit)
{
	struct session *session = replay->session;
	struct sample *sample = &hit->sample;

	if (unlikely(!hit->record.event))
		return NULL;
	if (unlikely(!sample__decode_next(&hit->record, sample)))
		return recording__short_record_error(&session->recording, &hit->record);
	if (unlikely(event__has_raw_waits(sample->event)) && !sample__unpack_wait(sample))
		return recording__short_record_error(&session->recording, &hit->record);
	if (unlikely(session->deferred.is_active))
		deferred_chains__join(&session->deferred, sample);
	hit->number = session->sample_count++;
	if (replay->consumer.locates_lazily) {
		session->machine.now = sample->time;
		hit->thread = NULL;
	} else {
		locate(session, hit);
		if (!sample->callchain.left)
			look_ahead(replay, hit);
	}
	if (unlikely(sample->counts.left) && sample->event->attr.read_format & PERF_FORMAT_ID)
		return deliver_counts(replay, hit);
	return delivery__sample(&replay->delivery, hit);
}

static struct error *deliver_record(struct replay *replay, struct hit *hit)
{
	const struct handler *handler = dispatch__of_record(&replay->dispatch, hit->record.type);
	struct cursor body = hit->record.body;
	u32 type = hit->record.type;

	if (!handler)
		return NULL;
	sample__decode_trailer(&hit->record, &hit->sample);
	/* A synthesized record names its task only in its body. */
	if (!hit->record.time &&
	    (type == PERF_RECORD_MMAP || type == PERF_RECORD_MMAP2 || type == PERF_RECORD_COMM ||
	     type == PERF_RECORD_NAMESPACES || type == PERF_RECORD_FORK)) {
		hit->sample.pid = (s32)cursor__u32(&body);
		cursor__bytes(&body, type == PERF_RECORD_FORK ? sizeof(u32) : 0); /* the parent */
		hit->sample.tid = (s32)cursor__u32(&body);
	}
	hit->thread = threads__get(hit->threads, hit->sample.pid, hit->sample.tid);
	if (type < RECORD_ATTR && replay->session->filter.is_active &&
	    filter__match_task(&replay->session->filter, hit->threads, hit->thread, &hit->sample) !=
		    FILTER_SHOWN)
		return NULL;
	return handler->handle(replay->consumer.state, hit);
}

static struct error *read_more(struct replay *replay, bool to_end)
{
	struct recording *recording = &replay->session->recording;

	TRY(replay_workers__flush(&replay->workers));
	merge__stop(&replay->merge);
	TRY(session__read_more(replay->session, to_end));
	merge__start(&replay->merge, &recording->order, &recording->events);
	return NULL;
}

/*
 * Whether the rest of a pipe must be read before this mapping is resolved. A runtime appends to its
 * perf-PID.map for as long as it runs. And only a BUILD_ID record, which may come later, tells a
 * program in a memfd from JIT code.
 */
static bool needs_end_of_pipe(const struct recording *recording, const struct record *record)
{
	struct mmap_record mmap;

	return recording->stream && recording->is_pipe &&
	       (record->type == PERF_RECORD_MMAP || record->type == PERF_RECORD_MMAP2) &&
	       mmap_record__decode(record, &mmap) && mmap.executable && !mmap.in_kernel &&
	       (starts_with(mmap.path, MEMFD_PREFIX) ||
		(machine__kind_of_mapping(&mmap) == DSO_JIT &&
		 recording__is_from_this_host(recording)));
}

/* That changes what its process's generated code is, and not in a way that a snapshot hides. */
static bool maps_jitdump(const struct record *record)
{
	struct mmap_record mmap;

	return (record->type == PERF_RECORD_MMAP || record->type == PERF_RECORD_MMAP2) &&
	       mmap_record__decode(record, &mmap) && !mmap.in_kernel &&
	       machine__kind_of_mapping(&mmap) == DSO_JITDUMP;
}

static struct error *retire(struct replay *replay)
{
	struct session *session = replay->session;

	TRY(replay_workers__flush(&replay->workers));
	machine__retire(&session->machine);
	if (!session->machine.threads.is_full)
		return NULL;
	return error__new("%s: its processes have more than the limit of %d mappings at one time",
			  session->recording.path, MAPPINGS_MAX);
}

static struct error *replay_other(struct replay *replay, struct hit *hit)
{
	struct session *session = replay->session;

	if (needs_end_of_pipe(&session->recording, &hit->record))
		TRY(read_more(replay, true));
	if (!machine__apply(&session->machine, &hit->record))
		return replay_workers__flush(&replay->workers) ?:
			       recording__short_record_error(&session->recording, &hit->record);
	sample_window__forget_views(&replay->workers.window);
	counter_values__apply(&replay->counter_values, &hit->record);
	if (hit->record.type == RECORD_CALLCHAIN_DEFERRED)
		deferred_chains__advance(&session->deferred);
	future_comms__advance(&session->filter.future, &hit->record);
	TRY(machine__is_window_full(&session->machine) ? retire(replay) : NULL);
	return deliver_record(replay, hit);
}

static ALWAYS_INLINE struct error *replay_record(struct replay *replay, struct hit *hit)
{
	return hit->record.type == PERF_RECORD_SAMPLE ? replay_sample(replay, hit) :
							replay_other(replay, hit);
}

/* The records were last read on another CPU, so each would be a cache miss. */
static struct error *replay_batches(struct replay *replay, struct merge_thread *thread,
				    struct hit *hit)
{
	for (const struct record_batch *batch; (batch = merge_thread__next(thread));) {
		for (size_t i = 0, count = batch->count; i < count; i++) {
			const struct record *ahead =
				&batch->records[min(i + BATCH_LOOK_AHEAD, count - 1)];

			prefetch(&batch->records[min(i + 3 * BATCH_LOOK_AHEAD, count - 1)]);
			prefetch(ahead->body.next);
			prefetch(ahead->body.next + min(ahead->body.left, 64));
			prefetch(ahead->body.next + ahead->body.left);
			hit->record = batch->records[i];
			TRY(replay_record(replay, hit));
		}
	}
	return NULL;
}

static struct error *replay_on_workers(struct replay *replay, struct hit *hit)
{
	struct replay_workers *workers = &replay->workers;

	while (merge__next(&replay->merge, &hit->record)) {
		if (hit->record.type == PERF_RECORD_SAMPLE && hit->record.event) {
			TRY(replay_workers__add(workers, &replay->merge, &hit->record));
		} else {
			TRY(maps_jitdump(&hit->record) ? replay_workers__flush(workers) :
							 replay_workers__wait(workers));
			recording__advance(&replay->session->recording, &hit->record);
			TRY(replay_record(replay, hit));
		}
	}
	return NULL;
}

static struct error *replay_records(struct replay *replay)
{
	struct session *session = replay->session;
	struct recording *recording = &session->recording;
	struct hit hit = { .threads = &session->machine.threads, .stacks = &session->stacks };
	AUTO_MERGE_THREAD struct merge_thread thread = {};

	if (replay->workers.session)
		return replay_on_workers(replay, &hit);
	/* The others look ahead in the merge, and use the second CPU for symbols. */
	if (replay->consumer.locates_lazily && !recording->stream &&
	    merge_thread__start(&thread, &replay->merge, recording))
		return replay_batches(replay, &thread, &hit);
	while (merge__next(&replay->merge, &hit.record)) {
		recording__advance(recording, &hit.record);
		TRY(replay_record(replay, &hit));
	}
	return NULL;
}

static struct error *replay_window(struct replay *replay)
{
	struct session *session = replay->session;

	TRY(replay_records(replay));
	TRY(retire(replay));
	resolver__use(&session->resolver, machine__snapshot(&session->machine, NULL));
	return NULL;
}

static void start_pass(struct replay *replay)
{
	struct recording *recording = &replay->session->recording;

	if (replay->consumer.needs & NEEDS_GAPS && !replay->session->recording.is_live &&
	    recording__lost(recording))
		gaps__find(&replay->session->gaps, recording);
	filter__start_pass(&replay->session->filter, recording);
	merge__free(&replay->merge);
	merge__start(&replay->merge, &recording->order, &recording->events);
}

static struct error *replay_all(struct replay *replay)
{
	struct recording *recording = &replay->session->recording;

	deferred_chains__start(&replay->session->deferred, recording);
	if (replay_workers__can_replay(replay->session, &replay->consumer))
		replay->workers =
			(struct replay_workers){ replay->session, .model = &replay->delivery };
	start_pass(replay);
	recording__start_pass(recording, "Resolving");
	TRY(replay_window(replay));
	while (recording->stream) {
		TRY(read_more(replay, false));
		TRY(replay_window(replay));
	}
	return NULL;
}

struct error *replay__run(struct session *session, struct consumer consumer)
{
	GUARD(replay__free) struct replay replay = {};
	struct error *err = replay__start(&replay, session, consumer) ?: replay_all(&replay);

	preloader__stop(&session->locations.preloader);
	recording__drop_pages(&session->recording);
	replay_workers__join(&replay.workers);
	progress__end(&session->recording.progress);
	return err;
}

struct error *replay__batch(struct replay *replay, struct cursor records)
{
	struct session *session = replay->session;
	struct gc gc;

	uretprobe_returns__clear(&session->stacks.unwinder.returns);
	order__set(&session->recording.order, records, &session->recording.events);
	start_pass(replay);
	TRY(replay_window(replay));
	if (replay->consumer.forget_ids &&
	    session->machine.now >= replay->last_gc_time + GC_INTERVAL_NS) {
		replay->consumer.forget_ids(replay->consumer.state);
		gc__start(&gc, session);
		gc__finish(&gc);
		replay->last_gc_time = session->machine.now;
	}
	return NULL;
}
