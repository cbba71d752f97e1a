// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracks/call-tree.h"

struct builder {
	const struct tracks *tracks;
	struct track_tree tree;
	u32 *frame_of;		 /* by the tracks' frame: an index plus one, or 0 */
	struct hashmap children; /* by parent and frame: the index of a node, plus one */
	u32_vec path;		 /* the nodes of the last stack, from the root */
};

static u32 add_frame(struct track_tree *tree, const struct track_frame *frame)
{
	struct tree_function function = { frame->name, frame->file, frame->start_line,
					  frame->binary };
	struct tree_symbol symbol = { frame->symbol, frame->binary };
	struct tree_frame merged = { intern__add(&tree->functions, &function, sizeof(function)),
				     frame->symbol ?
					     intern__add(&tree->symbols, &symbol, sizeof(symbol)) :
					     NO_INDEX,
				     frame->line, frame->inline_depth, frame->category };

	return intern__add(&tree->frames, &merged, sizeof(merged));
}

static u32 find_frame(struct builder *builder, u32 index)
{
	u32 *known = &builder->frame_of[index];

	*known = *known ?: 1 + add_frame(&builder->tree, &builder->tracks->frames.items[index]);
	return *known - 1;
}

/* Extends the path at @depth. Most stacks begin as the last did, which saves the look-up. */
static void descend(struct builder *builder, size_t depth, u32 frame)
{
	struct track_tree *tree = &builder->tree;
	u32_vec *path = &builder->path;

	if (depth < path->len && tree->nodes.items[path->items[depth]].frame == frame)
		return;

	u32 parent = depth ? path->items[depth - 1] : NO_INDEX;
	u64 key = (u64)parent << 32 | frame, child = hashmap__get(&builder->children, key);

	if (!child) {
		vec__push(&tree->nodes, { parent, frame });
		child = tree->nodes.len;
		hashmap__set(&builder->children, key, child);
	}
	path->len = depth;
	vec__push(path, child - 1);
}

static u32 add_stack(struct builder *builder, const struct track_stack *stack)
{
	size_t depth = 0;

	if (stack->state) {
		struct track_frame state = { .name = stack->state,
					     .binary = NO_INDEX,
					     .category =
						     slice_type__of_state(stack->state)->category };

		descend(builder, depth++, add_frame(&builder->tree, &state));
	}
	for (u32 i = stack->depth; i--;)
		descend(builder, depth++, find_frame(builder, stack->frames[i]));
	return depth ? builder->path.items[depth - 1] : NO_INDEX;
}

struct track_tree tracks__build_tree(const struct tracks *tracks)
{
	struct builder builder = { tracks, .frame_of = xcalloc(tracks->frames.len, sizeof(u32)) };

	builder.tree.node_of = xcalloc(tracks->stacks.len + 1, sizeof(u32));
	for (u32 id = 1; id <= tracks->stacks.len; id++)
		builder.tree.node_of[id] = add_stack(&builder, tracks__stack(tracks, id));
	free(builder.frame_of);
	hashmap__free(&builder.children);
	vec__free(&builder.path);
	return builder.tree;
}

void track_tree__free(struct track_tree *tree)
{
	intern__free(&tree->functions);
	intern__free(&tree->symbols);
	intern__free(&tree->frames);
	vec__free(&tree->nodes);
	free(tree->node_of);
}
