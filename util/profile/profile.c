// SPDX-License-Identifier: GPL-2.0-or-later
#include "profile/profile.h"

#include "data/features.h"
#include "series/series.h"

#define LOOK_AHEAD 16

/* The words of a key. */
enum {
	KEY_EVENT,
	KEY_PID,
	KEY_TID,
	KEY_COMM,
	KEY_STATE,
	KEY_ORIGIN, /* twice its id or the run's, plus one if the stack has inlined frames */
	KEY_CGROUP, /* its path's id plus one. A key ends before this, unless cgroups are kept
		       apart. */
	KEY_LENGTH
};

struct collector {
	const struct profile *profile;
	struct counts *counts;
	const struct event *only;
	size_t max_stack;
	struct timeline_samples *samples; /* NULL without a timeline */
	u64 span_start;
	u32_vec frames;
};

/*
 * The call chain of a precise event may start past the function that was sampled, and one of user
 * space alone lacks the kernel's.
 */
static bool starts_in_own_function(const struct hit *hit, u32 innermost)
{
	struct locations *locations = stack_walker__locations(hit->stacks);

	if (innermost == hit->location)
		return true;

	const struct location *own = locations__resolve(locations, hit->location);
	const struct location *first = locations__resolve(locations, innermost);

	return own->dso == first->dso && own->symbol == first->symbol;
}

/* A sample without a call chain gets its own location as a one-frame stack. */
static void take_stack(struct collector *collector, const struct hit *hit, struct bucket *bucket)
{
	const u32_vec *stack = hit__physical_stack(hit);
	size_t depth = min(stack->len, collector->max_stack);
	bool has_self = collector->profile->has_self;

	bucket->frames = depth ? stack->items : &hit->location;
	bucket->depth = max(depth, 1);
	bucket->location = has_self ? hit->location : *bucket->frames;
	if (!has_self || starts_in_own_function(hit, *bucket->frames))
		return;

	/* A hidden function leaves its Self to a caller, but may leave what is inlined in it too.
	 */
	bool is_caller = hit->stacks->hidden.is_active && vec__contains(stack, hit->location);
	u32_vec *frames = &collector->frames;

	frames->len = 0;
	if (!is_caller)
		vec__push(frames, hit->location);
	for (size_t i = 0; i < depth; i++)
		vec__push(frames, stack->items[i]);
	if (!vec__contains(frames, hit->location))
		vec__push(frames, hit->location);
	bucket->frames = frames->items;
	bucket->depth = frames->len;
}

static struct error *count_sample(void *state, const struct hit *hit)
{
	struct collector *collector = state;
	const struct profile *profile = collector->profile;
	const struct session *session = profile->session;
	const struct sample *sample = &hit->sample;

	if (collector->only && sample->event->merged_index != collector->only->index)
		return NULL;

	const u32 key[KEY_LENGTH] = {
		sample->event->merged_index,
		sample->pid,
		sample->tid,
		hit->thread->comm,
		event__has_states(sample->event) ? sample__thread_state(sample) : THREAD_UNKNOWN,
		(profile->by_run ? series__file_id(session) : series__origin_id(session)) * 2 +
			stack_walker__shows_inlines(hit->stacks, sample->event),
		sample->cgroup ? hashmap__get(&session->machine.cgroups.paths, sample->cgroup) : 0,
	};
	struct bucket bucket = { key, .weight = { sample->period, 1 }, hit->number };

	take_stack(collector, hit, &bucket);
	if (key[KEY_STATE])
		collector->span_start = min(collector->span_start, sample__span_start(sample));
	if (!profile->timeline) {
		counts__add(collector->counts, bucket);
		return NULL;
	}
	if (profile->timeline->needs_order)
		timeline__add_hit(profile->timeline, hit);
	timeline_samples__add(
		collector->samples,
		(struct timeline_sample){ sample->time + profile->timeline->shift, sample->period,
					  counts__add_and_refer(collector->counts, bucket), 1,
					  event__has_states(sample->event) });
	return NULL;
}

static struct error *count_sched_switch(void *state, const struct hit *hit)
{
	const struct collector *collector = state;

	timeline__add_sched_switch(collector->profile->timeline, hit);
	return count_sample(state, hit);
}

static struct error *add_task_record(void *state, const struct hit *hit)
{
	const struct collector *collector = state;

	timeline__add_task_record(collector->profile->timeline, hit);
	return NULL;
}

static void *fork_collector(void *state, struct stack_walker *stacks UNUSED)
{
	struct collector *collector = state, *fork = xmalloc(sizeof(*fork));

	*fork = *collector;
	fork->frames = (u32_vec){};
	fork->counts = xmalloc(sizeof(*fork->counts));
	counts__fork(fork->counts, collector->counts);
	if (collector->samples) {
		/* With room to spare, so that it shares no cache line with the next fork's. */
		fork->samples = xcalloc(1, sizeof(*fork->samples) + CACHE_LINE);
		fork->samples->limit = collector->samples->limit;
	}
	return fork;
}

static void join_collectors(void *state, void *const *forks, size_t count)
{
	struct collector *collector = state;

	for (size_t i = 0; i < count; i++) {
		struct collector *fork = forks[i];

		collector->span_start = min(collector->span_start, fork->span_start);
		counts__join(collector->counts, fork->counts);
		if (fork->samples)
			timeline_samples__join(collector->samples, fork->samples);
		vec__free(&fork->frames);
		free(fork->samples);
		free(fork->counts);
		free(fork);
	}
}

static struct error *start_recording(void *timeline)
{
	timeline__start_recording(timeline);
	return NULL;
}

static struct error *replay(struct collector *collector)
{
	static const struct handler handlers[] = { { ANY_SAMPLE, .handle = count_sample }, {} };
	static const struct handler handlers_in_order[] = {
		{ "sched:sched_switch", count_sched_switch, SCHED_SWITCH_FIELDS,
		  .is_optional = true },
		{ ANY_SAMPLE, .handle = count_sample },
		{ .handle = add_task_record,
		  .records = 1 << PERF_RECORD_SWITCH | 1 << PERF_RECORD_SWITCH_CPU_WIDE |
			     1 << PERF_RECORD_EXIT },
		{}
	};
	static const struct consumer_forks forks = { fork_collector, .join = join_collectors };
	struct consumer consumer = { collector, handlers, NEEDS_SYMBOLS, .forks = &forks };
	struct session *session = collector->profile->session;
	struct timeline *timeline = collector->profile->timeline;

	if (!timeline)
		return series__replay(session, consumer, (struct series_hook){});
	collector->samples = &timeline->samples;
	timeline__start(timeline, session);
	if (timeline->needs_order)
		consumer = (struct consumer){ collector, handlers_in_order,
					      .needs = NEEDS_SYMBOLS | NEEDS_GAPS };
	if (!series__is_merged(session))
		timeline__start_recording(timeline);
	return series__replay(session, consumer, (struct series_hook){ start_recording, timeline });
}

/* A thread's name may only be learnt after its first samples, so this waits for the end. */
static u32 find_thread(struct profile *profile, const u32 *key, struct intern_table *seen)
{
	struct profile_thread thread = { (s32)key[KEY_PID], (s32)key[KEY_TID],
					 threads__comm(&profile->session->machine.threads,
						       key[KEY_COMM]),
					 .origin = key[KEY_ORIGIN] / 2 };
	const struct series *series = profile->session->series;
	u32 id;

	if (profile->by_run && series) {
		thread.run = key[KEY_ORIGIN] / 2;
		thread.origin = series->inputs.items[thread.run].origin;
	}
	if (profile->timeline)
		thread.track = timeline__track(
			profile->timeline, (struct timeline_track){ thread.pid, thread.tid,
								    thread.origin, key[KEY_COMM] });
	if (intern__insert(seen, &thread, sizeof(thread), &id))
		vec__push(&profile->threads, thread);
	return id;
}

static bool has_cgroups(const struct recording *recording)
{
	vec__for_each(event, &recording->events.all)
		if (event__has(*event, PERF_SAMPLE_CGROUP))
			return true;
	return false;
}

static const char *find_cgroup(const struct profile *profile, const u32 *key)
{
	if (profile->counts.key_length < KEY_LENGTH || !key[KEY_CGROUP])
		return NULL;
	return intern__get(&profile->session->machine.cgroups.values, key[KEY_CGROUP] - 1);
}

static void list_stacks(struct profile *profile)
{
	const struct counts *counts = &profile->counts;
	AUTO_INTERN struct intern_table threads = {};
	struct profile_stack stack = {};
	const u32 *last_key = NULL;

	vec__reserve(&profile->stacks, counts__size(counts));
	for (u32 id = 0; id < counts__size(counts); id++) {
		struct bucket bucket = counts__bucket(counts, id);

		if (id + LOOK_AHEAD < counts__size(counts))
			prefetch(counts__stored(counts, id + LOOK_AHEAD));
		if (!last_key || !counts__same_key(counts, bucket.key, last_key)) {
			last_key = bucket.key;
			stack.event = bucket.key[KEY_EVENT];
			stack.thread = find_thread(profile, bucket.key, &threads);
			stack.state = bucket.key[KEY_STATE];
			stack.shows_inlines = bucket.key[KEY_ORIGIN] % 2;
			profile->shows_inlines |= stack.shows_inlines;
			stack.cgroup = find_cgroup(profile, bucket.key);
		}
		stack.frames = bucket.frames;
		stack.depth = bucket.depth;
		stack.location = bucket.location;
		stack.weight = bucket.weight;
		vec__push(&profile->stacks, stack);
		weight__add(&profile->totals.items[stack.event], stack.weight);
	}
}

static void finish_timeline(struct profile *profile)
{
	const u32_vec *references = &profile->counts.buckets;
	AUTO_HASHMAP struct hashmap numbers = {};

	hashmap__reserve(&numbers, references->len);
	for (size_t i = 0; i < references->len; i++)
		hashmap__set(&numbers, references->items[i], i + 1);
	timeline_samples__finish(&profile->timeline->samples, &numbers);
	timeline__finish(profile->timeline);
}

/* Unpacking it takes as long as numbering and listing the stacks, which leave a CPU idle. */
static void preload_debuginfo(struct session *session)
{
	struct preloader *preloader = &session->locations.preloader;

	preloader__start(preloader, &session->machine.dsos.context);
	preloader->loads_debuginfo = true;
	dsos__for_each(dso, &session->machine.dsos)
		if (locations__count_in(&session->locations, dso))
			preloader__add(preloader, dso);
}

struct error *profile__collect(struct profile *profile, struct session *session,
			       const struct event *only, size_t max_stack)
{
	struct collector collector = { profile, &profile->counts, only, max_stack,
				       .span_start = UINT64_MAX };

	profile->session = session;
	profile->counts.key_length =
		profile->by_cgroup && has_cgroups(&session->recording) ? KEY_LENGTH : KEY_CGROUP;

	struct error *err = replay(&collector);

	vec__free(&collector.frames);
	TRY(err);
	if (profile->has_lines && !only && !session->filter.is_active)
		preload_debuginfo(session);
	counts__flush(&profile->counts);
	profile->span_start = collector.span_start;
	vec__resize(&profile->totals, session->recording.events.all.len);
	list_stacks(profile);
	if (profile->timeline)
		finish_timeline(profile);
	for (u32 i = 0; i < profile->totals.len; i++) {
		struct weight *whole =
			vec__push(&profile->unfiltered_totals, profile->totals.items[i]);

		if (!profile->relative && (!only || only->index == i))
			weight__add(whole, session->hidden.items[i]);
	}
	profile__resolve_frames(profile, max_stack);
	return NULL;
}

const struct event *profile__first_event(const struct profile *profile)
{
	vec__for_each(whole, &profile->unfiltered_totals)
		if (whole->samples)
			return profile__event(profile, whole - profile->unfiltered_totals.items);
	return NULL;
}

u64 profile__duration(const struct profile *profile)
{
	const struct recording *recording = &profile->session->recording;
	u64 start = min(recording->first_time, profile->span_start);

	return recording->last_time - min(start, recording->last_time);
}

u64 profile__date(const struct profile *profile)
{
	const struct recording *recording = &profile->session->recording;
	struct clock_data clock;

	if (profile->session->series)
		return profile->session->series->date;
	if (recording->last_time &&
	    feature__read_clock_data(recording->features[FEATURE_CLOCK_DATA], &clock))
		return clock_data__to_wall(&clock,
					   recording->last_time - profile__duration(profile));
	return recording__origin(recording).date;
}

void profile__free(struct profile *profile)
{
	vec__free(&profile->stacks);
	vec__free(&profile->threads);
	vec__free(&profile->totals);
	vec__free(&profile->unfiltered_totals);
	vec__free(&profile->locations);
	vec__free(&profile->index_of);
	vec__free(&profile->dsos);
	vec__free(&profile->dso_indexes);
	vec__for_each(members, &profile->in_dso)
		vec__free(members);
	vec__free(&profile->in_dso);
	free(profile->sources);
	counts__free(&profile->counts);
	arena__free(&profile->arena);
}
