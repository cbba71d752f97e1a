// SPDX-License-Identifier: GPL-2.0-or-later
/* It is built by sorting the stacks one frame at a time, from the first. */
#include "calltree/stack-trie.h"

#define ENDED UINT32_MAX /* in place of a frame */

#define CACHED_FRAMES 6
#define LOOK_AHEAD 8

/* Each visit to a stack is a cache miss, so its next few frames travel with it. */
struct trie_item {
	u32 bucket, reference;
	u32 frames[CACHED_FRAMES]; /* by level, modulo their number */
};

/* Items that share their first ->level frames. With no items, it closes the node ->first. */
struct trie_range {
	u32 first, count, level;
	u32 cached_end; /* the level up to which they have their frames */
	bool side;	/* which array of items they are in */
};

static inline u32 frame_at(const struct stack_trie *trie, const struct stored_bucket *bucket,
			   u32 level)
{
	const u32 *frames = bucket->words + trie->counts->key_length + 1;

	return level >= bucket->depth ?
		       ENDED :
		       frames[trie->callee_first ? level : bucket->depth - 1 - level];
}

static inline const struct stored_bucket *bucket_of(const struct stack_trie *trie,
						    const struct trie_item *item)
{
	return bucket_store__get(trie->counts->store, item->reference);
}

static void cache_frames(const struct stack_trie *trie, struct trie_item *items, u32 count,
			 u32 level)
{
	for (u32 i = 0; i < count + LOOK_AHEAD; i++) {
		if (i < count) {
			prefetch(bucket_of(trie, &items[i]));
			prefetch((const char *)bucket_of(trie, &items[i]) + CACHE_LINE);
			prefetch((const char *)bucket_of(trie, &items[i]) + 2 * CACHE_LINE);
		}
		if (i < LOOK_AHEAD)
			continue;

		struct trie_item *item = &items[i - LOOK_AHEAD];
		const struct stored_bucket *bucket = bucket_of(trie, item);
		u32 frames[CACHED_FRAMES];

		for (u32 j = 0; j < CACHED_FRAMES; j++)
			frames[j] = frame_at(trie, bucket, level + j);
		memcpy(item->frames, frames, sizeof(frames));
	}
}

/* Appends the frames that they all have next, and leaves the first that differ in ->groups. */
static void take_common_frames(struct stack_trie *trie, struct trie_range *range)
{
	struct trie_item *items = trie->items[range->side].items + range->first;
	u32 *next = trie->groups.items, count = range->count;

	for (;; range->level++) {
		u32 at = range->level % CACHED_FRAMES, differences = 0;

		if (range->level == range->cached_end) {
			cache_frames(trie, items, count, range->level);
			range->cached_end += CACHED_FRAMES;
		}

		u32 first = items->frames[at];

		for (u32 i = 0; i < count; i++)
			differences |= (next[i] = items[i].frames[at]) ^ first;
		if (differences || first == ENDED)
			return;
		vec__push(&trie->frames, first);
	}
}

/* Replaces each frame in ->groups by a number. The stacks that have ended are group 0. */
static void number_groups(struct stack_trie *trie, u32 count)
{
	u32 *groups = trie->groups.items, *group_of = trie->group_of.items;
	u32 *sizes = trie->group_sizes.items, *locations = trie->group_locations.items, last = 0;

	sizes[0] = 0;
	for (u32 i = 0; i < count; i++) {
		u32 location = groups[i], group = location == ENDED ? 0 : group_of[location];

		if (unlikely(!group && location != ENDED)) {
			group = group_of[location] = ++last;
			locations[last] = location;
			sizes[last] = 0;
		}
		sizes[groups[i] = group]++;
	}
	for (u32 group = 1; group <= last; group++)
		group_of[locations[group]] = 0;
	trie->group_sizes.len = last + 1;
}

/* Moves them to the other side by group, and returns how many have ended. Those come first. */
static u32 split(struct stack_trie *trie, struct trie_range range)
{
	const struct trie_item *from = trie->items[range.side].items + range.first;
	struct trie_item *to = trie->items[!range.side].items;
	u32 *places = trie->group_sizes.items;

	number_groups(trie, range.count);

	u32 ended = places[0];

	for (u32 group = 0, place = range.first; group < trie->group_sizes.len; group++) {
		u32 size = places[group];

		if (group)
			vec__push(&trie->ranges,
				  { place, size, range.level, range.cached_end, !range.side });
		places[group] = place;
		place += size;
	}
	for (u32 i = 0; i < range.count; i++)
		to[places[trie->groups.items[i]]++] = from[i];
	return ended;
}

static void add_node(struct stack_trie *trie, struct trie_range range)
{
	const struct trie_item *items = trie->items[range.side].items + range.first;
	struct trie_node node = { .start = trie->frames.len, .after = trie->nodes.len + 1 };
	u32 ended = 1;

	if (range.count == 1) {
		const struct stored_bucket *bucket = bucket_of(trie, items);

		for (; range.level < bucket->depth; range.level++)
			vec__push(&trie->frames, frame_at(trie, bucket, range.level));
	} else {
		vec__push(&trie->ranges, { .first = trie->nodes.len });
		take_common_frames(trie, &range);
		ended = split(trie, range);
		items = trie->items[!range.side].items + range.first;
	}
	for (u32 i = 0; i < ended; i++) {
		vec__push(&trie->stacks, items[i].bucket);
		weight__add(&node.total, bucket_of(trie, &items[i])->weight);
	}
	node.end = trie->frames.len;
	node.stack_end = trie->stacks.len;
	vec__push(&trie->nodes, node);
}

static void close_node(struct stack_trie *trie, u32 index)
{
	struct trie_node *nodes = trie->nodes.items;

	nodes[index].after = trie->nodes.len;
	for (u32 child = index + 1; child < trie->nodes.len; child = nodes[child].after)
		weight__add(&nodes[index].total, nodes[child].total);
}

void stack_trie__add_root(struct stack_trie *trie, const u32 *buckets, size_t count)
{
	vec__resize(&trie->group_of, trie->location_count);
	vec__reserve(&trie->groups, count);
	vec__reserve(&trie->group_locations, count + 1);
	vec__reserve(&trie->group_sizes, count + 1);
	vec__reserve(&trie->items[0], count);
	vec__reserve(&trie->items[1], count);
	vec__reserve(&trie->nodes, trie->nodes.len + 2 * count);
	vec__reserve(&trie->stacks, trie->stacks.len + count);
	for (size_t i = 0; i < count; i++)
		trie->items[0].items[i] =
			(struct trie_item){ buckets[i],
					    .reference = trie->counts->buckets.items[buckets[i]] };
	vec__push(&trie->ranges, { .count = count });
	while (trie->ranges.len) {
		struct trie_range range = trie->ranges.items[--trie->ranges.len];

		if (range.count)
			add_node(trie, range);
		else
			close_node(trie, range.first);
	}
}

void stack_trie__finish(struct stack_trie *trie)
{
	vec__free(&trie->items[0]);
	vec__free(&trie->items[1]);
	vec__free(&trie->ranges);
	vec__free(&trie->groups);
	vec__free(&trie->group_of);
	vec__free(&trie->group_locations);
	vec__free(&trie->group_sizes);
}

void stack_trie__free(struct stack_trie *trie)
{
	stack_trie__finish(trie);
	vec__free(&trie->nodes);
	vec__free(&trie->frames);
	vec__free(&trie->stacks);
}
