// SPDX-License-Identifier: GPL-2.0-or-later
#include "profile/profile.h"

#include "resolve/source.h"

/* A stack's key is these words, and then the frames. */
enum {
	KEY_EVENT,
	KEY_PID,
	KEY_TID,
	KEY_COMM,
	KEY_FRAMES
};

static void count_sample(struct profile *profile, const struct hit *hit, size_t max_stack,
			 u32_vec *scratch)
{
	const u32_vec *stack = session__stack(profile->session, hit);
	size_t depth = min(stack->len, max_stack), length = KEY_FRAMES + max(depth, 1);
	u32 id;

	vec__reserve(scratch, length);

	u32 *key = scratch->items;

	key[KEY_EVENT] = hit->sample.event->index;
	key[KEY_PID] = hit->sample.pid;
	key[KEY_TID] = hit->sample.tid;
	key[KEY_COMM] = hit->thread->comm;
	key[KEY_FRAMES] = hit->location;
	if (depth)
		memcpy(key + KEY_FRAMES, stack->items, depth * sizeof(*key));
	if (intern__insert(&profile->keys, key, length * sizeof(*key), &id))
		vec__push(&profile->stacks,
			  { .event = key[KEY_EVENT],
			    .frames = (const u32 *)intern__get(&profile->keys, id) + KEY_FRAMES,
			    .depth = length - KEY_FRAMES });
	weight__add(&profile->stacks.items[id].weight, (struct weight){ hit->sample.period, 1 });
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

static void add_inlines(struct profile *profile, struct profile_stack *stack, size_t max_stack)
{
	const struct event *event = profile__event(profile, stack->event);

	if (!session__shows_inlines(profile->session, event))
		return;

	const u32_vec *all =
		session__with_inlines(profile->session, event, stack->frames, stack->depth);

	if (all->len == stack->depth)
		return;
	stack->depth = min(all->len, max(max_stack, 1));
	stack->frames = memcpy(arena__alloc(&profile->arena, stack->depth * sizeof(u32)),
			       all->items, stack->depth * sizeof(u32));
}

static void list_locations(struct profile *profile)
{
	vec__resize(&profile->index_of, profile->session->locations.all.len);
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
	u32 count = profile->session->machine.dso_count;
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
	vec__resize(&profile->dso_places, count);
	vec__for_each(dso, &profile->dsos)
		profile->dso_places.items[(*dso)->index] = dso - profile->dsos.items;
}

void profile__collect(struct profile *profile, struct session *session, const struct event *only,
		      size_t max_stack)
{
	AUTO_INTERN struct intern_table threads = {};
	AUTO_VEC u32_vec scratch = {};
	struct hit hit;

	profile->session = session;
	while (session__next(session, &hit))
		if (!only || hit.sample.event == only)
			count_sample(profile, &hit, max_stack, &scratch);
	vec__resize(&profile->totals, session->recording.events.all.len);
	vec__for_each(stack, &profile->stacks) {
		stack->thread = find_thread(profile, stack->frames - KEY_FRAMES, &threads);
		add_inlines(profile, stack, max_stack);
		weight__add(&profile->totals.items[stack->event], stack->weight);
	}
	for (u32 i = 0; i < profile->totals.len; i++) {
		struct weight *whole = vec__push(&profile->wholes, profile->totals.items[i]);

		if (!profile->relative && (!only || only->index == i))
			weight__add(whole, session->hidden.items[i]);
	}
	list_locations(profile);
	list_dsos(profile);
}

const struct event *profile__first_event(const struct profile *profile)
{
	vec__for_each(whole, &profile->wholes)
		if (whole->samples)
			return profile__event(profile, whole - profile->wholes.items);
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

	return recording->last_time - min(recording->first_time, recording->last_time);
}

void profile__free(struct profile *profile)
{
	vec__free(&profile->stacks);
	vec__free(&profile->threads);
	vec__free(&profile->totals);
	vec__free(&profile->wholes);
	vec__free(&profile->locations);
	vec__free(&profile->index_of);
	vec__free(&profile->dsos);
	vec__free(&profile->dso_places);
	intern__free(&profile->keys);
	arena__free(&profile->arena);
}
