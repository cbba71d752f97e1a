// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/profile.h"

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
		weight__add(&profile->totals.items[stack->event], stack->weight);
	}
	list_locations(profile);
}

void profile__free(struct profile *profile)
{
	vec__free(&profile->stacks);
	vec__free(&profile->threads);
	vec__free(&profile->totals);
	vec__free(&profile->locations);
	vec__free(&profile->index_of);
	intern__free(&profile->keys);
	arena__free(&profile->arena);
}
