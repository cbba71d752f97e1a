// SPDX-License-Identifier: GPL-2.0-or-later
#include "export/flame.h"

#include "elf/stable-names.h"

struct builder {
	struct flame *flame;
	bool by_name;
	struct intern_table keys; /* of labels, in the order of their first use */
	VEC(struct flame_label) unsorted;
	u32_vec rank; /* by that order: the label's final number */
	struct buf scratch;
	u32 of_state[THREAD_STATE_COUNT]; /* 0, which is a thread's label, until it is used */
	struct side {
		u32_vec of_thread, of_location; /* the second by index in the profile's list */
	} sides[FLAME_MAX_SIDES];
};

static void builder__free(struct builder *builder)
{
	intern__free(&builder->keys);
	vec__free(&builder->unsorted);
	vec__free(&builder->rank);
	buf__free(&builder->scratch);
	for (size_t i = 0; i < FLAME_MAX_SIDES; i++) {
		vec__free(&builder->sides[i].of_thread);
		vec__free(&builder->sides[i].of_location);
	}
}

static u32 find_label(struct builder *builder, struct flame_label label)
{
	struct buf *key = &builder->scratch;
	struct arena *arena = &builder->flame->arena;
	u32 id;

	key->len = 0;
	buf__u32(key, builder->by_name ? label.kind == LABEL_THREAD : label.kind);
	buf__add(key, label.name, strlen(label.name) + 1);
	buf__puts(key, builder->by_name ? "" : label.binary);
	if (intern__insert(&builder->keys, key->data, key->len, &id))
		vec__push(&builder->unsorted, { arena__strdup(arena, label.name),
						arena__strdup(arena, label.binary), label.kind });
	else if (!streq(builder->unsorted.items[id].binary, label.binary))
		builder->unsorted.items[id].binary = "";
	return id;
}

static enum label_kind kind_of(const struct location *location)
{
	if (dso__in_kernel(location->dso))
		return LABEL_KERNEL;
	if (!location->name)
		return LABEL_UNNAMED;
	if (location->is_inlined)
		return LABEL_INLINED;
	return location->dso->kind == DSO_JIT ? LABEL_JIT : LABEL_USER;
}

static u32 label_location(struct builder *builder, const struct location *location)
{
	AUTO_BUF struct buf binary = {}, name = {};

	buf__text(&binary, location->dso->short_name);
	if (!location->name)
		buf__printf(&name, *buf__string(&binary) == '[' ? "%s" : "[%s]",
			    buf__string(&binary));
	else if (builder->by_name)
		buf__add(&name, location->name, stable_name__function_length(location->name));
	return find_label(builder,
			  (struct flame_label){ name.len ? buf__string(&name) : location->name,
						buf__string(&binary), kind_of(location) });
}

static u32 label_state(struct builder *builder, enum thread_state state)
{
	AUTO_FREE char *name = xasprintf("[%s]", thread_state__name(state));

	return find_label(builder, (struct flame_label){ name, "", LABEL_STATE });
}

static void label_side(struct builder *builder, const struct profile *profile, struct side *side)
{
	vec__for_each(thread, &profile->threads)
		vec__push(&side->of_thread,
			  find_label(builder,
				     (struct flame_label){ thread->name, "", LABEL_THREAD }));
	vec__for_each(stack, &profile->stacks)
		if (stack->state && !builder->of_state[stack->state])
			builder->of_state[stack->state] = label_state(builder, stack->state);
	vec__for_each(id, &profile->locations)
		vec__push(&side->of_location,
			  label_location(builder, profile__location(profile, *id)));
}

static int compare_labels(const void *left, const void *right)
{
	const struct flame_label *a = *(const struct flame_label *const *)left,
				 *b = *(const struct flame_label *const *)right;

	return strcmp(a->name, b->name) ?: strcmp(a->binary, b->binary) ?: compare(a, b);
}

static void rank_labels(struct builder *builder)
{
	AUTO_VEC VEC(const struct flame_label *) order = {};

	vec__for_each(label, &builder->unsorted) {
		vec__push(&order, label);
		vec__push(&builder->rank, 0);
	}
	vec__sort(&order, compare_labels);
	vec__for_each(label, &order) {
		builder->rank.items[*label - builder->unsorted.items] = builder->flame->labels.len;
		vec__push(&builder->flame->labels, **label);
	}
}

static void add_stacks(struct builder *builder, const struct profile *profile, u32 number)
{
	const struct side *side = &builder->sides[number];
	const u32 *rank = builder->rank.items;
	struct flame *flame = builder->flame;

	vec__for_each(stack, &profile->stacks) {
		struct flame_series series = { number, stack->event, stack->thread };
		u32 depth = stack->depth + (stack->state ? 2 : 1);
		u32 *labels = arena__alloc(&flame->arena, depth * sizeof(*labels));

		labels[0] = rank[side->of_thread.items[stack->thread]];
		if (stack->state)
			labels[1] = rank[builder->of_state[stack->state]];
		for (u32 i = 0; i < stack->depth; i++)
			labels[depth - 1 - i] =
				rank[side->of_location.items[profile__location_index(
					profile, stack->frames[i])]];
		vec__push(&flame->stacks,
			  { .labels = labels,
			    .depth = depth,
			    .series = intern__add(&flame->series, &series, sizeof(series)),
			    .weight = stack->weight });
	}
}

static u32 count_shared(const struct flame_stack *a, const struct flame_stack *b)
{
	u32 shared = 0, limit = min(a->depth, b->depth);

	while (shared < limit && a->labels[shared] == b->labels[shared])
		shared++;
	return shared;
}

/* A stack that ends comes after those that go on, so that self time is on a frame's right. */
static int compare_stacks(const void *left, const void *right)
{
	const struct flame_stack *a = left, *b = right;
	u32 at = count_shared(a, b);

	if (at < a->depth && at < b->depth)
		return compare(a->labels[at], b->labels[at]);
	return compare(b->depth, a->depth) ?: compare(a->series, b->series);
}

/* Stacks that differed only in their addresses are now equal. */
static void merge_stacks(struct flame *flame)
{
	struct flame_stack *last = NULL;
	size_t kept = 0;

	vec__sort(&flame->stacks, compare_stacks);
	vec__for_each(stack, &flame->stacks) {
		stack->shared = last ? count_shared(last, stack) : 0;
		if (last && stack->shared == last->depth && stack->series == last->series) {
			weight__add(&last->weight, stack->weight);
		} else {
			last = &flame->stacks.items[kept++];
			*last = *stack;
		}
	}
	flame->stacks.len = kept;
}

void flame__build(struct flame *flame, const struct profile *const *profiles, u32 sides)
{
	GUARD(builder__free) struct builder builder = { .flame = flame, .by_name = sides > 1 };

	for (u32 i = 0; i < sides; i++)
		label_side(&builder, profiles[i], &builder.sides[i]);
	rank_labels(&builder);
	for (u32 i = 0; i < sides; i++)
		add_stacks(&builder, profiles[i], i);
	merge_stacks(flame);
}

void flame__free(struct flame *flame)
{
	vec__free(&flame->labels);
	vec__free(&flame->stacks);
	intern__free(&flame->series);
	arena__free(&flame->arena);
}
