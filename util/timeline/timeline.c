// SPDX-License-Identifier: GPL-2.0-or-later
#include "timeline/timeline.h"

#include "replay/dispatch.h"
#include "series/series.h"

#define FIRST_SHORTEST_SPAN 1000
/* The letters of prev_state that mean a wait are in these bits; a higher one marks preemption. */
#define WAIT_STATE_BITS 0xff

enum {
	PREV_PID,
	NEXT_PID,
	PREV_STATE
};

/* A thread's latest switch in or out. */
struct last_switch {
	u64 time;
	u32 track;
	enum thread_state state;
};

void timeline__start(struct timeline *timeline, struct session *session)
{
	timeline->session = session;
	timeline->has_times = true;
	timeline->marker_step = 1;
	timeline->start = UINT64_MAX;
	intern__add_string(&timeline->fields, "");
}

bool timeline__needs_order(const struct timeline *timeline)
{
	vec__for_each(event, &timeline->session->recording.events.all)
		if ((*event)->attr.type == PERF_TYPE_TRACEPOINT || (*event)->attr.context_switch ||
		    event__has_states(*event))
			return true;
	return false;
}

/* A thread that runs on a CPU whose switches are not seen would seem to wait. */
static bool sees_every_cpu(const struct session *session, const struct event *event)
{
	struct cursor counts = session->recording.features[FEATURE_CPU_COUNT];

	cursor__u32(&counts);
	return !session->filter.cpus.len && !session->filter.socket_cpus.len &&
	       session->filter.times.len <= 1 &&
	       (!event__has(event, PERF_SAMPLE_CPU) || event->ids.len >= cursor__u32(&counts));
}

static int choose_span_source(const struct session *session)
{
	const struct event *tracepoint =
		dispatch__find_event(&session->recording, "sched:sched_switch");

	vec__for_each(event, &session->recording.events.all)
		if (event__has_states(*event))
			return SPANS_OF_SAMPLES;
	vec__for_each(event, &session->recording.events.all)
		if ((*event)->attr.context_switch && sees_every_cpu(session, *event))
			return SPANS_OF_SWITCH_RECORDS;
	/* A filter would hide the switches from other threads to those that it leaves. */
	return tracepoint && !session->filter.is_active && sees_every_cpu(session, tracepoint) ?
		       SPANS_OF_SCHED_SWITCH :
		       SPANS_OF_SAMPLES;
}

static void cover(struct timeline *timeline, u64 start, u64 end)
{
	timeline->start = min(timeline->start, start);
	timeline->end = max(timeline->end, end);
}

static void cover_samples(struct timeline *timeline)
{
	if (timeline->samples.all.len)
		cover(timeline, timeline->samples.first, timeline->samples.last);
}

void timeline__start_recording(struct timeline *timeline)
{
	const struct recording *recording = &timeline->session->recording;

	vec__for_each(event, &recording->events.all)
		if (event__is_sampled(*event) && !event__has(*event, PERF_SAMPLE_TIME))
			timeline->has_times = false;
	cover_samples(timeline);
	timeline->shift = timeline->end ? timeline->end + 1 - recording->first_time : 0;
	timeline->span_source = choose_span_source(timeline->session);
	timeline->last_switches.len = 0;
	hashmap__free(&timeline->switches_by_tid);
}

u32 timeline__track(struct timeline *timeline, struct timeline_track thread)
{
	u32 id;

	if (intern__insert(&timeline->track_keys, &thread, offsetof(typeof(thread), comm), &id)) {
		vec__push(&timeline->tracks, {});
		vec__push(&timeline->last_spans, 0);
	}
	timeline->tracks.items[id] = thread;
	return id;
}

static u32 track_of(struct timeline *timeline, const struct hit *hit)
{
	return timeline__track(timeline,
			       (struct timeline_track){ hit->sample.pid, hit->sample.tid,
							series__origin_id(timeline->session),
							hit->thread->comm });
}

static void drop_short_spans(struct timeline *timeline)
{
	size_t kept = 0;

	timeline->shortest_span = timeline->shortest_span * 2 ?: FIRST_SHORTEST_SPAN;
	memset(timeline->last_spans.items, 0, timeline->last_spans.len * sizeof(u32));
	vec__for_each(span, &timeline->spans) {
		if (span->end - span->start < timeline->shortest_span)
			continue;
		timeline->spans.items[kept++] = *span;
		timeline->last_spans.items[span->track] = kept;
	}
	timeline->spans.len = kept;
}

static void add_span(struct timeline *timeline, struct timeline_span span)
{
	u32 last = timeline->last_spans.items[span.track];
	struct timeline_span *before = last ? &timeline->spans.items[last - 1] : NULL;

	span.start += timeline->shift;
	span.end += timeline->shift;
	if (span.end <= span.start)
		return;
	cover(timeline, span.start, span.end);
	if (before && before->state == span.state && before->end == span.start) {
		before->end = span.end;
		return;
	}
	if (span.end - span.start < timeline->shortest_span)
		return;
	vec__push(&timeline->spans, span);
	timeline->last_spans.items[span.track] = timeline->spans.len;
	while (timeline->max_spans && timeline->spans.len > timeline->max_spans &&
	       timeline->shortest_span <= INT64_MAX)
		drop_short_spans(timeline);
}

/* A span needs both its ends, with no loss of records between them. */
static void switch_state(struct timeline *timeline, u32 tid, struct last_switch next)
{
	u64 number = hashmap__get(&timeline->switches_by_tid, tid);

	if (!number) {
		vec__push(&timeline->last_switches, next);
		hashmap__set(&timeline->switches_by_tid, tid, timeline->last_switches.len);
		return;
	}

	struct last_switch *last = &timeline->last_switches.items[number - 1];
	bool runs = next.state == THREAD_RUNNING;

	if (runs != (last->state == THREAD_RUNNING) &&
	    !gaps__overlap(&timeline->session->gaps, ANY_CPU, last->time, next.time))
		add_span(timeline,
			 (struct timeline_span){ last->time, next.time,
						 runs ? last->track : next.track, last->state });
	*last = next;
}

void timeline__add_switch_record(struct timeline *timeline, const struct hit *hit)
{
	u16 misc = hit->record.misc;
	enum thread_state state = !(misc & PERF_RECORD_MISC_SWITCH_OUT)	     ? THREAD_RUNNING :
				  misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT ? THREAD_RUNNABLE :
									       THREAD_UNKNOWN;

	if (timeline->span_source == SPANS_OF_SWITCH_RECORDS && hit->sample.tid > 0)
		switch_state(
			timeline, hit->sample.tid,
			(struct last_switch){ hit->sample.time, track_of(timeline, hit), state });
}

/* The fields have the ids of the first pid namespace, so a track is known only from a switch out.
 */
void timeline__add_sched_switch(struct timeline *timeline, const struct hit *hit)
{
	if (timeline->span_source != SPANS_OF_SCHED_SWITCH || !hit__has(hit, PREV_PID) ||
	    !hit__has(hit, NEXT_PID) || !hit__has(hit, PREV_STATE))
		return;
	if (hit__number(hit, PREV_PID) && hit->sample.tid > 0)
		switch_state(timeline, hit__number(hit, PREV_PID),
			     (struct last_switch){ hit->sample.time, track_of(timeline, hit),
						   hit__number(hit, PREV_STATE) & WAIT_STATE_BITS ?
							   THREAD_UNKNOWN :
							   THREAD_RUNNABLE });
	if (hit__number(hit, NEXT_PID))
		switch_state(timeline, hit__number(hit, NEXT_PID),
			     (struct last_switch){ hit->sample.time, .state = THREAD_RUNNING });
}

static u32 describe_fields(struct timeline *timeline, const struct sample *sample)
{
	const struct recording *recording = &timeline->session->recording;
	const struct tracepoint *tracepoint = recording__tracepoint(recording, sample->event);

	if (!timeline->keeps_fields || !tracepoint || !sample->raw.left)
		return 0;
	timeline->scratch.len = 0;
	tracing__print(recording->tracing, tracepoint, sample->raw, &timeline->scratch);
	return intern__add_string(&timeline->fields, buf__string(&timeline->scratch));
}

static void drop_every_other_marker(struct timeline *timeline)
{
	timeline->marker_step *= 2;
	timeline->markers.len = (timeline->markers.len + 1) / 2;
	for (size_t i = 0; i < timeline->markers.len; i++)
		timeline->markers.items[i] = timeline->markers.items[2 * i];
}

void timeline__add_hit(struct timeline *timeline, const struct hit *hit)
{
	const struct sample *sample = &hit->sample;

	if (event__has_states(sample->event))
		add_span(timeline, (struct timeline_span){ sample__span_start(sample), sample->time,
							   track_of(timeline, hit),
							   sample__thread_state(sample) });
	if (sample->event->attr.type != PERF_TYPE_TRACEPOINT ||
	    timeline->marker_count++ % timeline->marker_step)
		return;
	vec__push(&timeline->markers,
		  { sample->time + timeline->shift, track_of(timeline, hit),
		    sample->event->merged_index, describe_fields(timeline, sample) });
	if (timeline->max_markers && timeline->markers.len > timeline->max_markers)
		drop_every_other_marker(timeline);
}

void timeline__finish(struct timeline *timeline)
{
	cover_samples(timeline);
	/* perf's sums of waits have made-up times. */
	timeline->has_times &=
		timeline->start <= timeline->end && timeline->end < OFF_CPU_SUMS_TIME;
	if (timeline->has_times)
		return;
	timeline->start = timeline->end = 0;
	timeline->samples.all.len = timeline->spans.len = timeline->markers.len = 0;
}

void timeline__free(struct timeline *timeline)
{
	vec__free(&timeline->samples.all);
	vec__free(&timeline->tracks);
	vec__free(&timeline->spans);
	vec__free(&timeline->markers);
	intern__free(&timeline->fields);
	intern__free(&timeline->track_keys);
	vec__free(&timeline->last_spans);
	vec__free(&timeline->last_switches);
	hashmap__free(&timeline->switches_by_tid);
	buf__free(&timeline->scratch);
}
