// SPDX-License-Identifier: GPL-2.0-or-later
#include "calltree/calltree.h"

#include "calltree/graph-cursors.h"

#define MAX_SHARES 16
/* Less is done before another thread would wake up. */
#define LEAST_SHARED_BUCKETS 1024
#define LEAST_SHARED_CURSORS 8192

/* One frame of a graph. Number 0 stands for none. */
struct tree_frame {
	struct weight total, self;
	u64 least_period;
	u32 location, first_child, child_count;
};

/* A function that comes next after a frame, and becomes a frame too if it reaches the threshold. */
struct candidate {
	struct weight weight;
	u32 parent, function, location;
	u32 number;
};

/* What one thread follows. */
struct share {
	struct graph_cursors cursors;
	u32 first_bucket, end_bucket, graph_count;
} __attribute__((aligned(2 * CACHE_LINE)));

struct tree_builder {
	struct calltree *tree;
	struct share shares[MAX_SHARES];
	size_t share_count;
	struct pool pool;
	VEC(struct candidate) candidates; /* of the current level */
	struct hashmap numbers;		  /* of the candidates, from 1, by parent and function */
	u32_vec frame_of;		  /* by the number of a candidate */
};

u32 calltree__add_root(struct calltree *tree, u64 least_period)
{
	if (!tree->frames.len)
		vec__push(&tree->frames, {});
	vec__push(&tree->frames, { .least_period = least_period });
	return tree->frames.len - 1;
}

/* Until the candidates have been accepted, a step's ->frame is the number of its own. */
static void add_candidates(struct tree_builder *builder, graph_step_vec *steps)
{
	vec__for_each(step, steps) {
		if (!step->weight.samples && !step->weight.period)
			continue;

		u32 function = table__function(builder->tree->table, step->location);
		u64 key = (u64)step->parent << 32 | function;

		if (!(step->frame = hashmap__get(&builder->numbers, key))) {
			step->frame = builder->candidates.len + 1;
			vec__push(
				&builder->candidates,
				{ .parent = step->parent, function, step->location, step->frame });
			hashmap__set(&builder->numbers, key, step->frame);
		}
		weight__add(&builder->candidates.items[step->frame - 1].weight, step->weight);
	}
}

static int compare_candidates(const void *left, const void *right, void *cells)
{
	const struct candidate *a = left, *b = right;

	return compare(a->parent, b->parent)			   ?:
		       compare(b->weight.period, a->weight.period) ?:
		       cells__compare(cells, a->function, b->function);
}

static void drop_below_threshold(struct tree_builder *builder)
{
	const struct calltree *tree = builder->tree;
	size_t kept = 0;

	vec__for_each(candidate, &builder->candidates) {
		const struct tree_frame *parent = &tree->frames.items[candidate->parent];
		u64 share = (u64)((double)(parent->total.period - parent->self.period) *
				  tree->least_share);

		if (candidate->weight.period >= max(share, parent->least_period))
			builder->candidates.items[kept++] = *candidate;
	}
	builder->candidates.len = kept;
}

static void accept_candidates(struct tree_builder *builder)
{
	struct calltree *tree = builder->tree;

	builder->frame_of.len = 0;
	vec__resize(&builder->frame_of, builder->candidates.len + 1);
	drop_below_threshold(builder);
	if (builder->candidates.len)
		qsort_r(builder->candidates.items, builder->candidates.len,
			sizeof(struct candidate), compare_candidates, &tree->table->cells);
	vec__for_each(candidate, &builder->candidates) {
		struct tree_frame *parent = &tree->frames.items[candidate->parent];

		if (!parent->child_count++)
			parent->first_child = tree->frames.len;
		builder->frame_of.items[candidate->number] = tree->frames.len;
		vec__push(&tree->frames, { candidate->weight, .least_period = parent->least_period,
					   candidate->location });
	}
	builder->candidates.len = 0;
	hashmap__free(&builder->numbers);
}

static void run_shares(struct tree_builder *builder, void (*run)(void *share), bool on_threads)
{
	for (size_t i = builder->share_count; i--;) {
		if (i && on_threads)
			pool__add(&builder->pool, run, &builder->shares[i]);
		else
			run(&builder->shares[i]);
	}
	pool__wait(&builder->pool);
}

static void advance_share(void *share)
{
	graph_cursors__advance(&((struct share *)share)->cursors);
}

static void advance(struct tree_builder *builder)
{
	struct share *end = builder->shares + builder->share_count;
	size_t cursors = 0;

	for (struct share *share = builder->shares; share < end; share++) {
		cursors += graph_cursors__count(&share->cursors);
		vec__for_each(step, &share->cursors.steps)
			step->frame = builder->frame_of.items[step->frame];
	}
	run_shares(builder, advance_share, cursors >= LEAST_SHARED_CURSORS);
	for (struct share *share = builder->shares; share < end; share++) {
		vec__for_each(step, &share->cursors.last_steps)
			weight__add(&builder->tree->frames.items[step->frame].self, step->self);
		add_candidates(builder, &share->cursors.steps);
	}
}

static void build(struct tree_builder *builder)
{
	for (size_t i = 0; i < builder->share_count; i++)
		add_candidates(builder, &builder->shares[i].cursors.steps);
	vec__for_each(candidate, &builder->candidates)
		weight__add(&builder->tree->frames.items[candidate->parent].total,
			    candidate->weight);
	while (builder->candidates.len) {
		accept_candidates(builder);
		advance(builder);
	}
	pool__close(&builder->pool);
	for (size_t i = 0; i < builder->share_count; i++)
		graph_cursors__free(&builder->shares[i].cursors);
	vec__free(&builder->candidates);
	vec__free(&builder->frame_of);
}

static u32 find_child(struct calltree *tree, u32 parent, u32 location)
{
	const struct tree_frame *frames = tree->frames.items;
	u32 function = table__function(tree->table, location);

	for (u32 i = 0, child = frames[parent].first_child; i < frames[parent].child_count;
	     i++, child++)
		if (table__function(tree->table, frames[child].location) == function)
			return child;
	return 0;
}

/* Follows each branch history down its row's graph, as far as that goes. */
static void add_branch_stats(struct calltree *tree)
{
	struct table *table = tree->table;
	const struct branch_history *history = &table->hist->history;

	vec__resize(&tree->branch_stats, tree->frames.len);
	for (u32 id = 0; id < table->index.sample_tuple_of.len; id++) {
		struct bucket bucket = counts__bucket(table->counts, id);
		const struct branch_stats *sums =
			history->sums.items + history->first_sum.items[id];
		u32 number = table__row(table, *bucket.key, table->index.sample_tuple_of.items[id],
					bucket.location)
				     ->graph;

		for (u32 i = 0; number && i < bucket.depth; i++) {
			u32 at = table->callee_first ? i : bucket.depth - 1 - i;

			number = find_child(tree, number, bucket.frames[at]);
			branch_stats__add(&tree->branch_stats.items[number], &sums[at]);
		}
	}
}

static void start_share(void *context)
{
	struct share *share = context;

	graph_cursors__start_rows(&share->cursors, share->first_bucket, share->end_bucket,
				  share->graph_count);
}

void calltree__build_rows(struct calltree *tree)
{
	struct table *table = tree->table;
	size_t buckets = table->index.sample_tuple_of.len, cpus = pool__cpu_count();
	size_t count = min(buckets / LEAST_SHARED_BUCKETS + 1, min(cpus, MAX_SHARES));
	struct tree_builder builder = { tree, .share_count = count,
					.pool = { count, .avoids_caller = true } };

	for (size_t i = 0; i < count; i++)
		builder.shares[i] =
			(struct share){ { table, .direction = table->callee_first ? 1 : -1 },
					buckets * i / count,
					buckets * (i + 1) / count,
					tree->frames.len };
	run_shares(&builder, start_share, true);
	build(&builder);
	if (table->hist->has_history)
		add_branch_stats(tree);
}

/* A recursive function has the callers of its innermost call, and the outermost's callees. */
static s64 find_frame(const struct table *table, const struct row *row, const struct bucket *bucket,
		      bool innermost)
{
	const struct locations *locations = &table__session(table)->locations;
	bool is_own =
		table->index.location_tuple_of.items[bucket->location] == row->location_tuple + 1;
	u32 physical = 0;

	for (u32 i = 0; table->hist->children && i < bucket->depth; i++) {
		u32 at = innermost ? i : bucket->depth - 1 - i;

		if (table->index.location_tuple_of.items[bucket->frames[at]] ==
		    row->location_tuple + 1)
			return at;
	}
	while (is_own && physical < bucket->depth &&
	       locations__get(locations, bucket->frames[physical])->is_inlined)
		physical++;
	return is_own && physical < bucket->depth ? (s64)physical : -1;
}

void calltree__build_around(struct calltree *tree, const struct row *row, bool callers)
{
	const struct table *table = tree->table;
	struct tree_builder builder = { tree, .share_count = 1 };
	struct graph_cursors *cursors = &builder.shares->cursors;

	*cursors = (struct graph_cursors){ table, .direction = callers ? 1 : -1 };
	for (u32 id = 0; id < table->index.sample_tuple_of.len; id++) {
		struct bucket bucket = counts__bucket(table->counts, id);

		if (table->index.sample_tuple_of.items[id] != row->sample_tuple ||
		    *bucket.key != row->event)
			continue;

		s64 at = find_frame(table, row, &bucket, callers);

		if (at >= 0 && (u32)(at + cursors->direction) < bucket.depth)
			graph_cursors__start_at(cursors, 1, id, at + cursors->direction);
	}
	build(&builder);
}

/* The frame that all the samples of this one go on to, or NULL. */
static const struct tree_frame *successor(const struct calltree *tree,
					  const struct tree_frame *frame)
{
	const struct tree_frame *child = &tree->frames.items[frame->first_child];

	return frame->child_count == 1 && child->total.samples == frame->total.samples &&
			       child->total.period == frame->total.period ?
		       child :
		       NULL;
}

static void add_children(struct calltree *tree, struct call_node *node,
			 const struct tree_frame *last)
{
	node->self = last->self;
	node->child_count = last->child_count;
	node->children = arena__alloc(&tree->arena, node->child_count * sizeof(*node->children));
	for (u32 i = 0; i < last->child_count; i++) {
		const struct tree_frame *first = &tree->frames.items[last->first_child + i],
					*end = first;
		u32 length = 1;

		for (const struct tree_frame *next; (next = successor(tree, end)); end = next)
			length++;

		u32 *frames = arena__alloc(&tree->arena, 2 * sizeof(*frames) * length),
		    *numbers = frames + length;

		node->children[i] =
			(struct call_node){ frames, numbers, length, .total = first->total };
		for (const struct tree_frame *frame = first; frame;
		     frame = successor(tree, frame)) {
			*frames++ = frame->location;
			*numbers++ = frame - tree->frames.items;
		}
		add_children(tree, &node->children[i], end);
	}
}

struct call_node calltree__root(struct calltree *tree, u32 number)
{
	struct call_node root = { .total = tree->frames.items[number].total };

	arena__free(&tree->arena);
	add_children(tree, &root, &tree->frames.items[number]);
	return root;
}

const char *calltree__frame_name(struct calltree *tree, const struct call_node *node, u32 frame)
{
	const char *name =
		cells__get(&tree->table->cells, table__function(tree->table, node->frames[frame]))
			->text;
	AUTO_BUF struct buf stats = {};

	if (tree->branch_stats.len)
		branch_stats__describe(&tree->branch_stats.items[node->numbers[frame]], &stats);
	return stats.len ? arena__printf(&tree->arena, "%s%s", name, buf__string(&stats)) : name;
}

void calltree__free(struct calltree *tree)
{
	vec__free(&tree->frames);
	vec__free(&tree->branch_stats);
	arena__free(&tree->arena);
}
