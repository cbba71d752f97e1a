// SPDX-License-Identifier: GPL-2.0-or-later
#include "timeline/timeline.h"

#include "replay/dispatch.h"
#include "series/series.h"

/* The letters of prev_state that mean a wait are in these bits; a higher one marks preemption. */
#define WAIT_STATE_BITS 0xff
#define EXIT_STATE_BITS 0x30 /* X and Z */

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
	u64 last_seen; /* while it runs: the time of its latest sample, or 0 */
	bool has_exited;
};

void timeline__start(struct timeline *timeline, struct session *session)
{
	timeline->session = session;
	timeline->has_times = true;
	timeline->marker_step = 1;
	timeline->start = UINT64_MAX;
	intern__add_string(&timeline->fields, "");
	vec__for_each(event, &session->recording.events.all)
		timeline->needs_order |= (*event)->attr.type == PERF_TYPE_TRACEPOINT ||
					 (*event)->attr.context_switch || event__has_states(*event);
}

/* A thread that runs on a CPU whose switches are not seen would seem to wait. */
static bool sees_every_cpu(const struct session *session, const struct event *event)
{
	struct cursor counts = session->recording.features[FEATURE_CPU_COUNT];

	cursor__u32(&counts);

	u32 online = cursor__u32(&counts) ?: 1;

	return !session->filter.cpus.len && !session->filter.socket_cpus.len &&
	       session->filter.times.len <= 1 &&
	       (!event__has(event, PERF_SAMPLE_CPU) || event->ids.len % online == 0);
}

/* A filter would hide the switches from other threads to those that it leaves. */
static bool has_every_switch(const struct session *session, const struct event *tracepoint)
{
	return !tracepoint->attr.freq && tracepoint->attr.sample_period <= 1 &&
	       !session->filter.is_active &&
	       !recording__had_option(&session->recording, "--filter") &&
	       sees_every_cpu(session, tracepoint);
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
	return tracepoint && has_every_switch(session, tracepoint) ? SPANS_OF_SCHED_SWITCH :
								     SPANS_OF_SAMPLES;
}

static void cover(struct timeline *timeline, u64 start, u64 end)
{
	timeline->start = min(timeline->start, start);
	timeline->end = max(timeline->end, end);
}

static void add_span(struct timeline *timeline, struct timeline_span span)
{
	span.start += timeline->shift;
	span.end += timeline->shift;
	if (span.start < span.end)
		cover(timeline, span.start, span.end);
	timeline_spans__add(&timeline->spans, span);
}

static void add_unbroken_span(struct timeline *timeline, struct timeline_span span)
{
	if (!gaps__overlap(&timeline->session->gaps, ANY_CPU, span.start, span.end))
		add_span(timeline, span);
}

static void end_at_last_sample(struct timeline *timeline, const struct last_switch *last)
{
	if (last->last_seen)
		add_unbroken_span(timeline, (struct timeline_span){ last->time, last->last_seen,
								    last->track, THREAD_RUNNING });
}

static void end_recording(struct timeline *timeline)
{
	vec__for_each(last, &timeline->last_switches)
		end_at_last_sample(timeline, last);
	timeline->last_switches.len = 0;
	hashmap__free(&timeline->switches_by_tid);
	if (timeline->samples.all.len)
		cover(timeline, timeline->samples.first, timeline->samples.last);
}

void timeline__start_recording(struct timeline *timeline)
{
	const struct recording *recording = &timeline->session->recording;

	vec__for_each(event, &recording->events.all)
		if (event__is_sampled(*event) && !event__has(*event, PERF_SAMPLE_TIME))
			timeline->has_times = false;
	end_recording(timeline);
	timeline->shift = timeline->end ? timeline->end + 1 - recording->first_time : 0;
	timeline->span_source = choose_span_source(timeline->session);
}

u32 timeline__track(struct timeline *timeline, struct timeline_track thread)
{
	u32 id;

	if (intern__insert(&timeline->track_keys, &thread, offsetof(typeof(thread), comm), &id))
		vec__push(&timeline->tracks, {});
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

static struct last_switch *find_switch(const struct timeline *timeline, u32 tid)
{
	u64 number = hashmap__get(&timeline->switches_by_tid, tid);

	return number ? &timeline->last_switches.items[number - 1] : NULL;
}

/* A span needs both its ends, with no loss of records between them. */
static void switch_state(struct timeline *timeline, u32 tid, struct last_switch next)
{
	struct last_switch *last = find_switch(timeline, tid);
	bool runs = next.state == THREAD_RUNNING;

	if (!last) {
		vec__push(&timeline->last_switches, next);
		hashmap__set(&timeline->switches_by_tid, tid, timeline->last_switches.len);
		return;
	}
	if (runs == (last->state == THREAD_RUNNING))
		end_at_last_sample(timeline, last);
	else if (!runs || !last->has_exited)
		add_unbroken_span(timeline, (struct timeline_span){ last->time, next.time,
								    runs ? last->track : next.track,
								    last->state });
	next.has_exited |= last->has_exited && !runs;
	*last = next;
}

/* A thread's first run has no switch before it, and its last none after it. */
static struct last_switch *note_running(struct timeline *timeline, const struct hit *hit)
{
	if (!find_switch(timeline, hit->sample.tid))
		switch_state(timeline, hit->sample.tid,
			     (struct last_switch){ hit->sample.time, track_of(timeline, hit),
						   .state = THREAD_RUNNING });

	struct last_switch *last = find_switch(timeline, hit->sample.tid);

	last->last_seen = last->state == THREAD_RUNNING ? hit->sample.time : 0;
	return last;
}

void timeline__add_task_record(struct timeline *timeline, const struct hit *hit)
{
	u16 misc = hit->record.misc;
	enum thread_state state = !(misc & PERF_RECORD_MISC_SWITCH_OUT)	     ? THREAD_RUNNING :
				  misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT ? THREAD_RUNNABLE :
									       THREAD_UNKNOWN;

	if (timeline->span_source != SPANS_OF_SWITCH_RECORDS || hit->sample.tid <= 0)
		return;
	if (hit->record.type == PERF_RECORD_EXIT)
		note_running(timeline, hit)->has_exited = true;
	else
		switch_state(timeline, hit->sample.tid,
			     (struct last_switch){ hit->sample.time, track_of(timeline, hit),
						   .state = state });
}

/* The fields have the ids of the first pid namespace, so only a switch out tells the track. */
void timeline__add_sched_switch(struct timeline *timeline, const struct hit *hit)
{
	if (timeline->span_source != SPANS_OF_SCHED_SWITCH || !hit__has(hit, PREV_PID) ||
	    !hit__has(hit, NEXT_PID) || !hit__has(hit, PREV_STATE))
		return;

	u64 bits = hit__number(hit, PREV_STATE);

	if (hit__number(hit, PREV_PID) && hit->sample.tid > 0)
		switch_state(timeline, hit__number(hit, PREV_PID),
			     (struct last_switch){ hit->sample.time, track_of(timeline, hit),
						   bits & WAIT_STATE_BITS ? THREAD_UNKNOWN :
									    THREAD_RUNNABLE,
						   .has_exited = bits & EXIT_STATE_BITS });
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

	if (timeline->span_source == SPANS_OF_SWITCH_RECORDS && sample->tid > 0)
		note_running(timeline, hit);
	timeline->has_sums |= event__has_states(sample->event);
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
	end_recording(timeline);
	timeline_spans__finish(&timeline->spans);
	/* perf's sums of waits have made-up times. */
	timeline->has_times &=
		timeline->start <= timeline->end && timeline->end < OFF_CPU_SUMS_TIME;
	if (timeline->has_times)
		return;
	timeline->start = timeline->end = 0;
	timeline->samples.all.len = timeline->spans.all.len = timeline->markers.len = 0;
}

void timeline__free(struct timeline *timeline)
{
	vec__free(&timeline->samples.all);
	vec__free(&timeline->tracks);
	timeline_spans__free(&timeline->spans);
	vec__free(&timeline->markers);
	intern__free(&timeline->fields);
	intern__free(&timeline->track_keys);
	vec__free(&timeline->last_switches);
	hashmap__free(&timeline->switches_by_tid);
	buf__free(&timeline->scratch);
}
