// SPDX-License-Identifier: GPL-2.0-or-later
#include "profile/profile.h"

#include "data/features.h"
#include "data/origin.h"
#include "replay/replay.h"
#include "resolve/source.h"

/* The words of a key. */
enum {
	KEY_EVENT,
	KEY_PID,
	KEY_TID,
	KEY_COMM,
	KEY_STATE,
	KEY_CGROUP_LOW, /* a key ends before this, unless cgroups are kept apart */
	KEY_CGROUP_HIGH,
	KEY_LENGTH
};

struct collector {
	struct counts *counts;
	const struct event *only;
	size_t max_stack;
	u64 span_start;
};

/* A sample without a call chain gets its own location as a one-frame stack. */
static struct error *count_sample(void *state, const struct hit *hit)
{
	struct collector *collector = state;
	const struct sample *sample = &hit->sample;

	if (collector->only && sample->event != collector->only)
		return NULL;

	const u32_vec *stack = hit__physical_stack(hit);
	size_t depth = min(stack->len, collector->max_stack);
	const u32 key[KEY_LENGTH] = {
		sample->event->index,
		sample->pid,
		sample->tid,
		hit->thread->comm,
		event__has_states(sample->event) ? sample__thread_state(sample) : THREAD_UNKNOWN,
		sample->cgroup,
		sample->cgroup >> 32,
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
						       key[KEY_COMM]) };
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
	if (profile->counts.key_length < KEY_LENGTH)
		return NULL;
	return cgroups__path(&profile->session->machine.cgroups,
			     (u64)key[KEY_CGROUP_HIGH] << 32 | key[KEY_CGROUP_LOW]);
}

static void add_inlines(struct profile *profile, struct profile_stack *stack, size_t max_stack)
{
	const struct event *event = profile__event(profile, stack->event);

	if (!stack_walker__shows_inlines(&profile->session->stacks, event))
		return;

	const u32_vec *all = stack_walker__with_inlines(&profile->session->stacks, event,
							stack->frames, stack->depth);

	if (!all->len || (all->len == stack->depth && !profile->session->stacks.hidden.is_active))
		return;
	stack->depth = min(all->len, max(max_stack, 1));
	stack->frames = memcpy(arena__alloc(&profile->arena, stack->depth * sizeof(u32)),
			       all->items, stack->depth * sizeof(u32));
}

static void list_locations(struct profile *profile)
{
	vec__resize(&profile->index_of, profile->session->locations.count);
	vec__for_each(stack, &profile->stacks) {
		for (u32 i = 0; i < stack->depth; i++) {
			u32 id = stack->frames[i];

			if (profile->index_of.items[id])
				continue;
			vec__push(&profile->locations, id);
			profile->index_of.items[id] = profile->locations.len;
			locations__resolve(&profile->session->locations, id);
		}
	}
}

static int compare_dsos(const void *left, const void *right, void *context)
{
	const struct dso *a = *(const struct dso *const *)left,
			 *b = *(const struct dso *const *)right;
	const u64 *samples = context;

	return compare(samples[b->index], samples[a->index]) ?: compare(a->index, b->index);
}

static void list_dsos(struct profile *profile)
{
	u32 count = profile->session->machine.dsos.count;
	AUTO_FREE u64 *samples =
		xcalloc(count + 1ULL, sizeof(*samples)); /* plus one, once listed */

	vec__for_each(id, &profile->locations) {
		const struct dso *dso = profile__location(profile, *id)->dso;

		if (!samples[dso->index])
			vec__push(&profile->dsos, dso);
		samples[dso->index] = 1;
	}
	vec__for_each(stack, &profile->stacks)
		samples[profile__location(profile, *stack->frames)->dso->index] +=
			stack->weight.samples;
	if (profile->dsos.len)
		qsort_r(profile->dsos.items, profile->dsos.len, sizeof(struct dso *), compare_dsos,
			samples);
	vec__resize(&profile->dso_indexes, count);
	vec__for_each(dso, &profile->dsos)
		profile->dso_indexes.items[(*dso)->index] = dso - profile->dsos.items;
}

struct error *profile__collect(struct profile *profile, struct session *session,
			       const struct event *only, size_t max_stack)
{
	static const struct handler handlers[] = { { ANY_SAMPLE, .handle = count_sample }, {} };
	static const struct consumer_forks forks = { fork_collector, .join = join_collectors };
	struct collector collector = { &profile->counts, only, max_stack, UINT64_MAX };
	AUTO_INTERN struct intern_table threads = {};

	profile->session = session;
	profile->counts.key_length = profile->by_cgroup && has_cgroups(&session->recording) ?
					     KEY_LENGTH :
					     KEY_CGROUP_LOW;
	TRY(replay__run(session, (struct consumer){ &collector, handlers, .forks = &forks }));
	counts__flush(&profile->counts);
	profile->span_start = collector.span_start;
	vec__resize(&profile->totals, session->recording.events.all.len);
	for (u32 id = 0; id < counts__size(&profile->counts); id++) {
		struct bucket bucket = counts__bucket(&profile->counts, id);
		struct profile_stack *stack = vec__push(
			&profile->stacks,
			{ bucket.key[KEY_EVENT], find_thread(profile, bucket.key, &threads),
			  bucket.frames, bucket.depth, bucket.weight, bucket.key[KEY_STATE],
			  find_cgroup(profile, bucket.key) });

		add_inlines(profile, stack, max_stack);
		weight__add(&profile->totals.items[stack->event], stack->weight);
	}
	for (u32 i = 0; i < profile->totals.len; i++) {
		struct weight *whole =
			vec__push(&profile->unfiltered_totals, profile->totals.items[i]);

		if (!profile->relative && (!only || only->index == i))
			weight__add(whole, session->hidden.items[i]);
	}
	list_locations(profile);
	list_dsos(profile);
	return NULL;
}

const struct event *profile__first_event(const struct profile *profile)
{
	vec__for_each(whole, &profile->unfiltered_totals)
		if (whole->samples)
			return profile__event(profile, whole - profile->unfiltered_totals.items);
	return NULL;
}

u32 profile__source(const struct profile *profile, u32 location, struct buf *file)
{
	locations__describe_file(&profile->session->locations, location, file);
	return locations__source(&profile->session->locations, location).line;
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
	counts__free(&profile->counts);
	arena__free(&profile->arena);
}
