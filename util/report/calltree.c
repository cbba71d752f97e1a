// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/calltree.h"

struct branch {
	u32 function;
	struct weight weight;
	size_t start, count;
};

typedef VEC(struct branch) branch_vec;

static inline u32 function_at(const struct calltree *tree, const struct path *path, u32 depth)
{
	return hist__function(tree->hist, path->first[(s64)depth * path->step]);
}

/* The depth at which the paths part, or the first of them ends. */
static u32 common_depth(const struct calltree *tree, const struct path *paths, size_t count,
			u32 depth)
{
	u32 end = paths->length;

	for (size_t i = 1; i < count && end > depth; i++) {
		u32 same = depth;

		end = min(end, paths[i].length);
		while (same < end &&
		       function_at(tree, &paths[i], same) == function_at(tree, paths, same))
			same++;
		end = same;
	}
	return end;
}

static int compare_branches(const void *left, const void *right, void *cells)
{
	const struct branch *a = left, *b = right;

	return compare(b->weight.period, a->weight.period) ?:
		       cells__compare(cells, a->function, b->function);
}

/* Weighs each function that comes next at @depth, and notes in @next which one each path takes. */
static void weigh(struct calltree *tree, struct call_node *node, const struct path *paths,
		  size_t count, u32 depth, u32 *next, branch_vec *branches)
{
	for (size_t i = 0; i < count; i++) {
		if (paths[i].length == depth) {
			weight__add(&node->self, paths[i].weight);
			next[i] = UINT32_MAX;
			continue;
		}

		u32 function = next[i] = function_at(tree, &paths[i], depth);

		if (unlikely(function >= tree->branch_of.len))
			vec__resize(&tree->branch_of, function + 1ULL);
		if (!tree->branch_of.items[function]) {
			vec__push(branches, { .function = function });
			tree->branch_of.items[function] = branches->len;
		}

		struct branch *branch = &branches->items[tree->branch_of.items[function] - 1];

		weight__add(&branch->weight, paths[i].weight);
		branch->count++;
	}
}

/* Keeps the branches that will print, and moves their paths to the front, branch by branch. */
static void split(struct calltree *tree, struct call_node *node, struct path *paths, size_t count,
		  u32 depth, branch_vec *branches)
{
	AUTO_FREE u32 *next = xreallocarray(NULL, count, sizeof(*next));
	size_t kept = 0, moved = 0;

	weigh(tree, node, paths, count, depth, next, branches);

	u64 least = (u64)((double)(node->total.period - node->self.period) * tree->least_share);

	vec__for_each(branch, branches) {
		tree->branch_of.items[branch->function] = 0;
		if (branch->weight.period >= max(least, tree->least_period))
			branches->items[kept++] = *branch;
	}
	branches->len = kept;
	if (!kept)
		return;
	qsort_r(branches->items, kept, sizeof(struct branch), compare_branches, &tree->hist->cells);
	vec__for_each(branch, branches) {
		tree->branch_of.items[branch->function] = 1 + (branch->start = moved);
		moved += branch->count;
	}

	AUTO_FREE struct path *sorted = xreallocarray(NULL, moved, sizeof(*sorted));

	for (size_t i = 0; i < count; i++)
		if (next[i] != UINT32_MAX && tree->branch_of.items[next[i]])
			sorted[tree->branch_of.items[next[i]]++ - 1] = paths[i];
	memcpy(paths, sorted, moved * sizeof(*sorted));
	vec__for_each(branch, branches)
		tree->branch_of.items[branch->function] = 0;
}

static void grow(struct calltree *tree, struct call_node *node, struct path *paths, size_t count,
		 u32 depth)
{
	AUTO_VEC branch_vec branches = {};

	split(tree, node, paths, count, depth, &branches);
	node->children = arena__alloc(&tree->arena, branches.len * sizeof(*node->children));
	vec__for_each(branch, &branches) {
		struct call_node *child = &node->children[node->child_count++];
		struct path *own = paths + branch->start;
		u32 end = common_depth(tree, own, branch->count, depth + 1);

		*child = (struct call_node){ own->first + (s64)depth * own->step, end - depth,
					     own->step, .total = branch->weight };
		grow(tree, child, own, branch->count, end);
	}
}

/* A recursive function's callers are those of its innermost call, and its callees the outermost's.
 */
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

void calltree__paths_around(const struct hist *hist, const struct row *row, bool callers,
			    path_vec *paths)
{
	for (u32 id = 0; id < hist->context_of.len; id++) {
		struct bucket bucket = hist__bucket(hist, id);

		if (hist->context_of.items[id] != row->context || *bucket.key != row->event)
			continue;

		s64 at = find_frame(hist, row, &bucket, callers),
		    length = callers ? bucket.depth - at - 1 : at;
		s32 step = callers ? 1 : -1;

		if (at >= 0 && length)
			vec__push(paths,
				  { bucket.frames + at + step, length, step,
				    hist->settled.len ? hist->settled.items[id] : bucket.weight });
	}
}

struct call_node calltree__build(struct calltree *tree, path_vec *paths)
{
	struct call_node root = {};

	arena__free(&tree->arena);
	vec__for_each(path, paths)
		weight__add(&root.total, path->weight);
	grow(tree, &root, paths->items, paths->len, 0);
	return root;
}

const char *calltree__frame_name(const struct calltree *tree, const struct call_node *node,
				 u32 frame)
{
	return cells__get(&tree->hist->cells,
			  hist__function(tree->hist, node->first[(s64)frame * node->step]))
		->text;
}

void calltree__free(struct calltree *tree)
{
	vec__free(&tree->branch_of);
	arena__free(&tree->arena);
}
