// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A row's graph has the whole stack of each sample that is its own. If callees count too, it also
 * has every other stack from where the row first appears in it. Those are most of the work, and are
 * followed in a trie. The row's own stacks are in the trie as well, so they are taken out again.
 */
#include "calltree/graph-cursors.h"

#include "base/radix.h"

#define LOOK_AHEAD 12

struct stack_cursor {
	u32 step, bucket;
	u32 frame : 31, subtracts : 1;
};

struct node_cursor {
	u32 step, node;
	u32 frame; /* in the trie's */
};

/* A graph whose row is on the path to the current node. */
struct open_graph {
	u32 graph, until_node;
};

struct open_node {
	u32 after, depth;
};

struct trie_walk {
	struct graph_cursors *cursors;
	u32 event, sample_tuple;
	u32_vec level_of; /* by graph: where its row first is on the path, plus one */
	VEC(struct open_graph) open;
	VEC(struct open_node) path;
	u32 first_bucket;
	u32_vec own_levels; /* by bucket: the same for its own row */
};

static u32 add_step(struct graph_cursors *cursors, u64 key)
{
	vec__push(&cursors->steps, { .parent = key >> 32, .location = key });
	hashmap__set(&cursors->numbers, key, cursors->steps.len);
	return cursors->steps.len;
}

static inline u32 visit(struct graph_cursors *cursors, u32 parent, u32 location,
			struct weight weight)
{
	u64 key = (u64)parent << 32 | location;
	u32 number = hashmap__get(&cursors->numbers, key);

	if (unlikely(!number))
		number = add_step(cursors, key);
	weight__add(&cursors->steps.items[number - 1].weight, weight);
	return number - 1;
}

static inline struct weight negated(struct weight weight)
{
	return (struct weight){ -weight.period, -weight.samples };
}

static inline void start_stack(struct graph_cursors *cursors, u32 graph, u32 id,
			       const struct bucket *bucket, u32 frame, bool subtracts)
{
	u32 step = visit(cursors, graph, bucket->frames[frame],
			 subtracts ? negated(bucket->weight) : bucket->weight);

	vec__push(&cursors->in_stacks, { step, id, frame, subtracts });
}

void graph_cursors__start_at(struct graph_cursors *cursors, u32 graph, u32 id, u32 frame)
{
	struct bucket bucket = counts__bucket(cursors->table->counts, id);

	start_stack(cursors, graph, id, &bucket, frame, false);
}

static inline u32 graph_of(const struct table *table, u32 event, u32 sample_tuple, u32 location)
{
	return table__has_row(table, location) ?
		       table__known_row(table, event, sample_tuple, location)->graph :
		       0;
}

static void start_node(struct trie_walk *walk, u32 index)
{
	struct graph_cursors *cursors = walk->cursors;
	const struct stack_trie *trie = &cursors->trie;
	const struct trie_node *node = &trie->nodes.items[index];

	while (walk->open.len && vec__last(&walk->open)->until_node <= index)
		walk->level_of.items[walk->open.items[--walk->open.len].graph] = 0;
	while (walk->path.len && vec__last(&walk->path)->after <= index)
		walk->path.len--;

	u32 depth = walk->path.len ? vec__last(&walk->path)->depth : 0;
	u32 first_stack = index ? node[-1].stack_end : 0;
	/* Most leaves have one stack, whose last frame would only be put in and taken out. */
	u32 only_own =
		node->after == index + 1 && node->stack_end == first_stack + 1 ?
			walk->own_levels
				.items[trie->stacks.items[first_stack] - walk->first_bucket] :
			0;

	for (u32 frame = node->start; frame < node->end; frame++) {
		u32 location = trie->frames.items[frame];
		u32 graph = graph_of(cursors->table, walk->event, walk->sample_tuple, location);

		depth++;
		if (!graph || walk->level_of.items[graph] ||
		    (frame + 1 == node->end && graph == only_own))
			continue;
		walk->level_of.items[graph] = depth;
		vec__push(&walk->open, { graph, node->after });
		vec__push(&cursors->in_nodes,
			  { visit(cursors, graph, location, node->total), index, frame });
	}
	vec__push(&walk->path, { node->after, depth });
	for (u32 at = first_stack; at < node->stack_end; at++) {
		u32 *own = &walk->own_levels.items[trie->stacks.items[at] - walk->first_bucket];

		*own = walk->level_of.items[*own];
	}
}

/* Each root has the buckets that share their rows. Until then ->own_levels has their graphs. */
static void start_callees(struct trie_walk *walk, radix_item_vec *buckets)
{
	struct graph_cursors *cursors = walk->cursors;
	struct stack_trie *trie = &cursors->trie;
	AUTO_VEC u32_vec root = {};

	*trie = (struct stack_trie){ cursors->table->counts,
				     cursors->table->index.location_tuple_of.len,
				     .callee_first = cursors->direction > 0 };
	radix__sort(buckets);
	for (size_t i = 0; i < buckets->len; i++) {
		u64 key = buckets->items[i].key;
		u32 node = trie->nodes.len;

		vec__push(&root, buckets->items[i].index);
		if (i + 1 < buckets->len && buckets->items[i + 1].key == key)
			continue;
		if (i + 1 == buckets->len)
			vec__free(buckets);
		stack_trie__add_root(trie, root.items, root.len);
		root.len = 0;
		if (!buckets->len)
			stack_trie__finish(trie);
		walk->event = key >> 32;
		walk->sample_tuple = key;
		vec__reserve(&cursors->in_nodes, trie->frames.len);
		while (node < trie->nodes.len)
			start_node(walk, node++);
	}
}

void graph_cursors__start_rows(struct graph_cursors *cursors, u32 first, u32 end, u32 graph_count)
{
	const struct table *table = cursors->table;
	const u32 *sample_tuples = table->index.sample_tuple_of.items;
	struct trie_walk walk = { cursors, .first_bucket = first };
	AUTO_VEC radix_item_vec buckets = {};

	vec__resize(&walk.level_of, graph_count + 1ULL);
	vec__resize(&walk.own_levels, end - first);
	vec__reserve(&buckets, end - first);
	vec__reserve(&cursors->in_stacks, 2ULL * (end - first));
	for (u32 id = first; table->hist->children && id < end; id++) {
		struct bucket bucket = counts__bucket(table->counts, id);

		if (!bucket.depth)
			continue;
		walk.own_levels.items[id - first] =
			graph_of(table, *bucket.key, sample_tuples[id], bucket.location);
		vec__push(&buckets, { (u64)*bucket.key << 32 | sample_tuples[id], id });
	}
	start_callees(&walk, &buckets);
	for (u32 id = first; id < end; id++) {
		struct bucket bucket = counts__bucket(table->counts, id);
		u32 start = cursors->direction > 0 ? 0 : bucket.depth - 1;
		u32 level = walk.own_levels.items[id - first];
		u32 graph = bucket.depth ? graph_of(table, *bucket.key, sample_tuples[id],
						    bucket.location) :
					   0;

		if (graph)
			start_stack(cursors, graph, id, &bucket, start, false);
		if (level)
			start_stack(cursors, graph, id, &bucket,
				    start + (level - 1) * cursors->direction, true);
	}
	vec__free(&walk.level_of);
	vec__free(&walk.open);
	vec__free(&walk.path);
	vec__free(&walk.own_levels);
}

static inline void prefetch_stack(const struct graph_cursors *cursors,
				  const struct stack_cursor *cursor)
{
	const struct counts *counts = cursors->table->counts;
	const struct stored_bucket *bucket = counts__stored(counts, cursor->bucket);

	prefetch(bucket);
	prefetch(bucket->words + counts->key_length + cursor->frame);
}

static void advance_in_stacks(struct graph_cursors *cursors)
{
	if (!cursors->in_stacks.len)
		return;

	struct stack_cursor *kept = cursors->in_stacks.items, *end = kept + cursors->in_stacks.len;

	for (const struct stack_cursor *cursor = kept; cursor < end; cursor++) {
		struct graph_step *last = &cursors->last_steps.items[cursor->step];

		if (cursor + LOOK_AHEAD < end)
			prefetch_stack(cursors, cursor + LOOK_AHEAD);
		if (!last->frame)
			continue;

		struct bucket bucket = counts__bucket(cursors->table->counts, cursor->bucket);
		struct weight weight = cursor->subtracts ? negated(bucket.weight) : bucket.weight;
		u32 frame = (u32)cursor->frame + cursors->direction;

		if (frame < bucket.depth)
			*kept++ = (struct stack_cursor){ visit(cursors, last->frame,
							       bucket.frames[frame], weight),
							 cursor->bucket, frame, cursor->subtracts };
		else
			weight__add(&last->self, weight);
	}
	cursors->in_stacks.len = kept - cursors->in_stacks.items;
}

static void advance_in_nodes(struct graph_cursors *cursors)
{
	const struct trie_node *nodes = cursors->trie.nodes.items;
	const u32 *frames = cursors->trie.frames.items;
	typeof(cursors->spare) kept = cursors->spare;

	kept.len = 0;
	vec__reserve(&kept, cursors->in_nodes.len);
	vec__for_each(cursor, &cursors->in_nodes) {
		struct graph_step *last = &cursors->last_steps.items[cursor->step];
		const struct trie_node *node = &nodes[cursor->node];
		u32 frame = cursor->frame + 1;

		if (!last->frame)
			continue;
		if (frame < node->end) {
			vec__push(&kept, { visit(cursors, last->frame, frames[frame], node->total),
					   cursor->node, frame });
			continue;
		}

		struct weight self = node->total;

		for (u32 child = cursor->node + 1; child < node->after;
		     child = nodes[child].after) {
			frame = nodes[child].start;
			vec__push(&kept,
				  { visit(cursors, last->frame, frames[frame], nodes[child].total),
				    child, frame });
			weight__add(&self, negated(nodes[child].total));
		}
		weight__add(&last->self, self);
	}
	cursors->spare = cursors->in_nodes;
	cursors->in_nodes = kept;
}

void graph_cursors__advance(struct graph_cursors *cursors)
{
	graph_step_vec unused = cursors->last_steps;

	cursors->last_steps = cursors->steps;
	cursors->steps = unused;
	cursors->steps.len = 0;
	hashmap__free(&cursors->numbers);
	advance_in_stacks(cursors);
	advance_in_nodes(cursors);
}

void graph_cursors__free(struct graph_cursors *cursors)
{
	vec__free(&cursors->steps);
	vec__free(&cursors->last_steps);
	hashmap__free(&cursors->numbers);
	stack_trie__free(&cursors->trie);
	vec__free(&cursors->in_stacks);
	vec__free(&cursors->in_nodes);
	vec__free(&cursors->spare);
}
