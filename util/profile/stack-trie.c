// SPDX-License-Identifier: GPL-2.0-or-later
/* It is built by sorting the stacks one frame at a time, from the first. */
#include "profile/stack-trie.h"

#define ENDED UINT32_MAX /* in place of a frame */

struct trie_item {
	const u32 *first_frame;
	u32 depth, bucket;
};

/* Items that share their first ->level frames. With no items, it closes the node ->first. */
struct trie_range {
	u32 first, count, level;
	bool side; /* which array of items they are in */
};

static inline u32 frame_at(const struct trie_item *item, u32 level, ssize_t step)
{
	return level < item->depth ? item->first_frame[level * step] : ENDED;
}

/* Appends the frames that they all have next, and leaves the first that differ in ->groups. */
static u32 take_common_frames(struct stack_trie *trie, const struct trie_item *items, u32 count,
			      u32 level)
{
	ssize_t step = trie->callee_first ? 1 : -1;
	u32 *next = trie->groups.items;

	for (;; level++) {
		u32 first = frame_at(items, level, step), differences = 0;

		for (u32 i = 0; i < count; i++)
			differences |= (next[i] = frame_at(&items[i], level, step)) ^ first;
		if (differences || first == ENDED)
			return level;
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
			vec__push(&trie->ranges, { place, size, range.level, !range.side });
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
		for (; range.level < items->depth; range.level++)
			vec__push(&trie->frames,
				  frame_at(items, range.level, trie->callee_first ? 1 : -1));
	} else {
		vec__push(&trie->ranges, { .first = trie->nodes.len });
		range.level = take_common_frames(trie, items, range.count, range.level);
		ended = split(trie, range);
		items = trie->items[!range.side].items + range.first;
	}
	for (u32 i = 0; i < ended; i++) {
		const u32 *frames =
			items[i].first_frame - (trie->callee_first ? 0 : items[i].depth - 1);

		vec__push(&trie->stacks, items[i].bucket);
		weight__add(&node.total, counts__stored_of_frames(trie->counts, frames)->weight);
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
	for (size_t i = 0; i < count; i++) {
		struct bucket bucket = counts__bucket(trie->counts, buckets[i]);

		trie->items[0].items[i] =
			(struct trie_item){ bucket.frames +
						    (trie->callee_first ? 0 : bucket.depth - 1),
					    bucket.depth, buckets[i] };
	}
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
