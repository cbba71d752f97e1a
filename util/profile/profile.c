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
	KEY_ORIGIN, /* twice its id, plus one if the stack is shown with inlined frames */
	KEY_CGROUP, /* its path's id plus one. A key ends before this, unless cgroups are kept
		       apart. */
	KEY_LENGTH
};

struct collector {
	const struct session *session;
	struct counts *counts;
	const struct event *only;
	size_t max_stack;
	u64 span_start;
};

/* A sample without a call chain gets its own location as a one-frame stack. */
static struct error *count_sample(void *state, const struct hit *hit)
{
	struct collector *collector = state;
	const struct session *session = collector->session;
	const struct sample *sample = &hit->sample;

	if (collector->only && sample->event->merged_index != collector->only->index)
		return NULL;

	const u32_vec *stack = hit__physical_stack(hit);
	size_t depth = min(stack->len, collector->max_stack);
	const u32 key[KEY_LENGTH] = {
		sample->event->merged_index,
		sample->pid,
		sample->tid,
		hit->thread->comm,
		event__has_states(sample->event) ? sample__thread_state(sample) : THREAD_UNKNOWN,
		series__origin_id(session) * 2 +
			stack_walker__shows_inlines(hit->stacks, sample->event),
		sample->cgroup ? hashmap__get(&session->machine.cgroups.paths, sample->cgroup) : 0,
	};
	const u32 *frames = depth ? stack->items : &hit->location;

	if (key[KEY_STATE])
		collector->span_start = min(collector->span_start, sample__span_start(sample));
	counts__add(
		collector->counts,
		(struct bucket){
			key, frames, *frames, max(depth, 1), { sample->period, 1 }, hit->number });
	return NULL;
}

static void *fork_collector(void *state, struct stack_walker *stacks UNUSED)
{
	struct collector *collector = state, *fork = xmalloc(sizeof(*fork));

	*fork = *collector;
	fork->counts = xmalloc(sizeof(*fork->counts));
	counts__fork(fork->counts, collector->counts);
	return fork;
}

static void join_collectors(void *state, void *const *forks, size_t count)
{
	struct collector *collector = state;

	for (size_t i = 0; i < count; i++) {
		struct collector *fork = forks[i];

		collector->span_start = min(collector->span_start, fork->span_start);
		counts__join(collector->counts, fork->counts);
		free(fork->counts);
		free(fork);
	}
}

/* A thread's name may only be learnt after its first samples, so this waits for the end. */
static u32 find_thread(struct profile *profile, const u32 *key, struct intern_table *seen)
{
	struct profile_thread thread = { (s32)key[KEY_PID], (s32)key[KEY_TID],
					 threads__comm(&profile->session->machine.threads,
						       key[KEY_COMM]),
					 key[KEY_ORIGIN] / 2 };
	u32 id;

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
		stack.weight = bucket.weight;
		vec__push(&profile->stacks, stack);
		weight__add(&profile->totals.items[stack.event], stack.weight);
	}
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
	static const struct handler handlers[] = { { ANY_SAMPLE, .handle = count_sample }, {} };
	static const struct consumer_forks forks = { fork_collector, .join = join_collectors };
	struct collector collector = { session, &profile->counts, only, max_stack, UINT64_MAX };

	profile->session = session;
	profile->counts.key_length =
		profile->by_cgroup && has_cgroups(&session->recording) ? KEY_LENGTH : KEY_CGROUP;
	TRY(series__replay(
		session, (struct consumer){ &collector, handlers, NEEDS_SYMBOLS, .forks = &forks },
		(struct series_hook){}));
	if (profile->has_lines && !only && !session->filter.is_active)
		preload_debuginfo(session);
	counts__flush(&profile->counts);
	profile->span_start = collector.span_start;
	vec__resize(&profile->totals, session->recording.events.all.len);
	list_stacks(profile);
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
