// SPDX-License-Identifier: GPL-2.0-or-later
#include "profile/calltree.h"

/* One frame of a graph. Twig 0 stands for none. */
struct twig {
	struct weight total, self;
	u64 least_period;
	u32 location, first_child, child_count;
};

/* A function that comes next after a twig, and that becomes a twig too if it weighs enough. */
struct bud {
	struct weight weight;
	u32 parent, function, location;
	u32 number;
};

/* How far one stack has been followed in one graph. With ->bud 0 it names the next ones' bucket. */
struct trail {
	u32 bud, frame;
};

struct grower {
	struct calltree *tree;
	s32 step;
	VEC(struct trail) trails;
	VEC(struct bud) buds;	/* of the level in hand */
	struct hashmap numbers; /* of the buds, from 1, by parent and function */
	u32_vec twig_of;	/* by the number of a bud of the level before */
};

u32 calltree__add_root(struct calltree *tree, u64 least_period)
{
	if (!tree->twigs.len)
		vec__push(&tree->twigs, {});
	vec__push(&tree->twigs, { .least_period = least_period });
	return tree->twigs.len - 1;
}

/* A live histogram has gone on counting since its rows were made. */
static inline struct bucket get_bucket(const struct hist *hist, u32 id)
{
	struct bucket bucket = hist__bucket(hist, id);

	if (unlikely(hist->settled.len))
		bucket.weight = hist->settled.items[id];
	return bucket;
}

static u32 add_bud(struct grower *grower, u64 key, u32 location)
{
	u32 number = grower->buds.len + 1;

	vec__push(&grower->buds, { .parent = key >> 32, (u32)key, location, number });
	hashmap__set(&grower->numbers, key, number);
	return number;
}

static inline struct trail visit(struct grower *grower, u32 parent, const struct bucket *bucket,
				 u32 frame)
{
	u32 location = bucket->frames[frame];
	u64 key = (u64)parent << 32 | hist__function(grower->tree->hist, location);
	u32 number = hashmap__get(&grower->numbers, key);

	if (unlikely(!number))
		number = add_bud(grower, key, location);
	weight__add(&grower->buds.items[number - 1].weight, bucket->weight);
	return (struct trail){ number, frame };
}

static int compare_buds(const void *left, const void *right, void *cells)
{
	const struct bud *a = left, *b = right;

	return compare(a->parent, b->parent)			   ?:
		       compare(b->weight.period, a->weight.period) ?:
		       cells__compare(cells, a->function, b->function);
}

static void drop_light_buds(struct grower *grower)
{
	const struct calltree *tree = grower->tree;
	size_t kept = 0;

	vec__for_each(bud, &grower->buds) {
		const struct twig *parent = &tree->twigs.items[bud->parent];
		u64 share = (u64)((double)(parent->total.period - parent->self.period) *
				  tree->least_share);

		if (bud->weight.period >= max(share, parent->least_period))
			grower->buds.items[kept++] = *bud;
	}
	grower->buds.len = kept;
}

static void make_twigs(struct grower *grower)
{
	struct calltree *tree = grower->tree;

	grower->twig_of.len = 0;
	vec__resize(&grower->twig_of, grower->buds.len + 1);
	drop_light_buds(grower);
	if (grower->buds.len)
		qsort_r(grower->buds.items, grower->buds.len, sizeof(struct bud), compare_buds,
			&tree->hist->cells);
	vec__for_each(bud, &grower->buds) {
		struct twig *parent = &tree->twigs.items[bud->parent];

		if (!parent->child_count++)
			parent->first_child = tree->twigs.len;
		grower->twig_of.items[bud->number] = tree->twigs.len;
		vec__push(&tree->twigs,
			  { bud->weight, .least_period = parent->least_period, bud->location });
	}
	grower->buds.len = 0;
	hashmap__free(&grower->numbers);
}

/* Takes each trail that has reached a twig one frame further, and drops the others. */
static void advance(struct grower *grower)
{
	struct trail *kept = grower->trails.items, *end = kept + grower->trails.len;
	struct twig *twigs = grower->tree->twigs.items;
	const u32 *twig_of = grower->twig_of.items;

	for (struct trail *next = kept; next < end;) {
		struct trail *head = kept, *last = head;

		/* Which trails go on is unpredictable, so they are picked without a branch. */
		for (*head = *next++; next < end && next->bud; next++) {
			last[1] = (struct trail){ twig_of[next->bud], next->frame + grower->step };
			last += last[1].bud != 0;
		}
		if (last == head)
			continue;

		struct bucket bucket = get_bucket(grower->tree->hist, head->frame);

		for (const struct trail *trail = ++kept; trail <= last; trail++) {
			if (trail->frame < bucket.depth)
				*kept++ = visit(grower, trail->bud, &bucket, trail->frame);
			else
				weight__add(&twigs[trail->bud].self, bucket.weight);
		}
	}
	grower->trails.len = kept - grower->trails.items;
}

static void grow(struct grower *grower)
{
	vec__for_each(bud, &grower->buds)
		weight__add(&grower->tree->twigs.items[bud->parent].total, bud->weight);
	while (grower->buds.len) {
		make_twigs(grower);
		advance(grower);
	}
	vec__free(&grower->trails);
	vec__free(&grower->buds);
	vec__free(&grower->twig_of);
}

/* A recursive function's graph has each stack once, from the first time that it appears. */
static inline void start_row(struct grower *grower, u32 location, u32 id,
			     const struct bucket *bucket, u32 frame)
{
	struct hist *hist = grower->tree->hist;
	struct row *row = hist__has_row(hist, location) ? hist__row(hist, bucket, location) : NULL;

	if (!row || !row->graph || row->last_bucket == id + 1)
		return;
	row->last_bucket = id + 1;
	grower->trails.items[grower->trails.len++] = visit(grower, row->graph, bucket, frame);
}

void calltree__grow_rows(struct calltree *tree)
{
	struct hist *hist = tree->hist;
	struct grower grower = { tree, .step = hist->callee_first ? 1 : -1 };
	size_t most = hist->context_of.len;

	vec__for_each(row, &hist->rows) {
		most += row->graph ? row->bucket_count : 0;
		row->last_bucket = 0;
	}
	vec__reserve(&grower.trails, most);
	for (u32 id = 0; id < hist->context_of.len; id++) {
		struct bucket bucket = get_bucket(hist, id);
		u32 frame = hist->callee_first ? 0 : bucket.depth - 1;

		if (!bucket.depth)
			continue;
		grower.trails.items[grower.trails.len++] = (struct trail){ 0, id };
		start_row(&grower, bucket.location, id, &bucket, frame);
		for (; hist->children && frame < bucket.depth; frame += grower.step)
			start_row(&grower, bucket.frames[frame], id, &bucket, frame);
	}
	grow(&grower);
}

/* A recursive function has the callers of its innermost call, and the outermost's callees. */
static s64 find_frame(const struct hist *hist, const struct row *row, const struct bucket *bucket,
		      bool innermost)
{
	const struct location *locations = hist->cells.session->locations.all.items;
	bool is_own = hist->place_of.items[bucket->location] == row->place + 1;
	u32 physical = 0;

	for (u32 i = 0; hist->children && i < bucket->depth; i++) {
		u32 at = innermost ? i : bucket->depth - 1 - i;

		if (hist->place_of.items[bucket->frames[at]] == row->place + 1)
			return at;
	}
	while (is_own && physical < bucket->depth && locations[bucket->frames[physical]].is_inlined)
		physical++;
	return is_own && physical < bucket->depth ? (s64)physical : -1;
}

void calltree__grow_around(struct calltree *tree, const struct row *row, bool callers)
{
	const struct hist *hist = tree->hist;
	struct grower grower = { tree, .step = callers ? 1 : -1 };

	for (u32 id = 0; id < hist->context_of.len; id++) {
		struct bucket bucket = get_bucket(hist, id);

		if (bucket.context != row->context || *bucket.key != row->event)
			continue;

		s64 at = find_frame(hist, row, &bucket, callers);

		if (at < 0 || (u32)(at + grower.step) >= bucket.depth)
			continue;
		vec__push(&grower.trails, { 0, id });
		vec__push(&grower.trails, visit(&grower, 1, &bucket, at + grower.step));
	}
	grow(&grower);
}

/* The twig that all the samples of this one go on to, or NULL. */
static const struct twig *successor(const struct calltree *tree, const struct twig *twig)
{
	const struct twig *child = &tree->twigs.items[twig->first_child];

	return twig->child_count == 1 && child->total.samples == twig->total.samples &&
			       child->total.period == twig->total.period ?
		       child :
		       NULL;
}

static void add_children(struct calltree *tree, struct call_node *node, const struct twig *last)
{
	node->self = last->self;
	node->child_count = last->child_count;
	node->children = arena__alloc(&tree->arena, node->child_count * sizeof(*node->children));
	for (u32 i = 0; i < last->child_count; i++) {
		const struct twig *first = &tree->twigs.items[last->first_child + i], *end = first;
		u32 length = 1;

		for (const struct twig *next; (next = successor(tree, end)); end = next)
			length++;

		u32 *frames = arena__alloc(&tree->arena, length * sizeof(*frames));

		node->children[i] = (struct call_node){ frames, length, .total = first->total };
		for (const struct twig *twig = first; twig; twig = successor(tree, twig))
			*frames++ = twig->location;
		add_children(tree, &node->children[i], end);
	}
}

struct call_node calltree__root(struct calltree *tree, u32 number)
{
	struct call_node root = { .total = tree->twigs.items[number].total };

	arena__free(&tree->arena);
	add_children(tree, &root, &tree->twigs.items[number]);
	return root;
}

const char *calltree__frame_name(const struct calltree *tree, const struct call_node *node,
				 u32 frame)
{
	return cells__get(&tree->hist->cells, hist__function(tree->hist, node->frames[frame]))
		->text;
}

void calltree__free(struct calltree *tree)
{
	vec__free(&tree->twigs);
	arena__free(&tree->arena);
}
