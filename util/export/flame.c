// SPDX-License-Identifier: GPL-2.0-or-later
#include "export/flame.h"

#include "columns/cells.h"
#include "export/sequences.h"
#include "resolve/source.h"

#define LOOK_AHEAD 8
/* While a stack is sorted, it ends in a number above all labels, and then its series. */
#define TRAILER_LENGTH 2

struct builder {
	struct flame *flame;
	const struct profile *const *profiles;
	struct intern_table keys; /* of labels, in the order of their first use */
	VEC(struct flame_label) unsorted;
	u32_vec rank; /* by that order: the label's final number */
	struct buf scratch;
	u32 of_state[THREAD_STATE_COUNT]; /* 0, which is a thread's label, until it is used */
	struct side {
		u32_vec of_thread, of_location; /* the second by the location's id */
	} sides[FLAME_MAX_SIDES];
	u32_vec of_return; /* with lines: as ->of_location, for a return address */
	u32_vec series_of; /* by the stacks of all sides */
};

static void builder__free(struct builder *builder)
{
	intern__free(&builder->keys);
	vec__free(&builder->unsorted);
	vec__free(&builder->rank);
	buf__free(&builder->scratch);
	vec__free(&builder->of_return);
	vec__free(&builder->series_of);
	for (size_t i = 0; i < FLAME_MAX_SIDES; i++) {
		vec__free(&builder->sides[i].of_thread);
		vec__free(&builder->sides[i].of_location);
	}
}

/* @identity tells functions of one name apart. */
static u32 find_label(struct builder *builder, struct flame_label label, u32 identity)
{
	struct buf *key = &builder->scratch;
	struct arena *arena = &builder->flame->arena;
	u32 id;

	key->len = 0;
	buf__u32(key, label.kind);
	buf__u32(key, label.side);
	buf__u32(key, identity);
	buf__puts(key, label.name);
	if (!intern__insert(&builder->keys, key->data, key->len, &id))
		return id;
	label.name = arena__strdup(arena, label.name);
	label.binary = arena__strdup(arena, label.binary);
	vec__push(&builder->unsorted, label);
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

static u32 label_location(struct builder *builder, u32 side, struct cells *cells, u32 id)
{
	const struct location *location = profile__location(builder->profiles[side], id);
	AUTO_BUF struct buf binary = {}, name = {};

	buf__text(&binary, location->dso->short_name);
	if (!location->name)
		buf__printf(&name, *buf__string(&binary) == '[' ? "%s" : "[%s]",
			    buf__string(&binary));
	return find_label(builder,
			  (struct flame_label){ location->name ?: buf__string(&name),
						buf__string(&binary), kind_of(location), side,
						location },
			  location->name ? cells__symbol(cells, id) : (u8)location->dso->level);
}

static u32 label_state(struct builder *builder, enum thread_state state)
{
	AUTO_FREE char *name = xasprintf("[%s]", thread_state__name(state));

	return find_label(builder, (struct flame_label){ name, "", .kind = LABEL_STATE }, 0);
}

static void label_locations(struct builder *builder, u32 side)
{
	const struct profile *profile = builder->profiles[side];
	u32_vec *labels = &builder->sides[side].of_location;
	GUARD(cells__free) struct cells cells = { .session = profile->session };
	AUTO_INTERN struct intern_table functions = {};
	AUTO_VEC u32_vec of_function = {};

	vec__resize(labels, profile->session->locations.count);
	vec__for_each(id, &profile->locations) {
		const struct location *location = profile__location(profile, *id);
		const uintptr_t key[] = { (uintptr_t)location->name, (uintptr_t)location->dso,
					  location->is_inlined ? 1 : (uintptr_t)location->symbol };
		u32 function;

		if (intern__insert(&functions, key, sizeof(key), &function))
			vec__push(&of_function, label_location(builder, side, &cells, *id));
		labels->items[*id] = of_function.items[function];
	}
}

static void label_side(struct builder *builder, u32 side)
{
	const struct profile *profile = builder->profiles[side];

	vec__for_each(thread, &profile->threads)
		vec__push(&builder->sides[side].of_thread,
			  find_label(builder,
				     (struct flame_label){ thread->name, "", .kind = LABEL_THREAD },
				     0));
	vec__for_each(stack, &profile->stacks)
		if (stack->state && !builder->of_state[stack->state])
			builder->of_state[stack->state] = label_state(builder, stack->state);
	label_locations(builder, side);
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

static u32 find_line(struct builder *builder, struct intern_table *keys, u32 label, u32 location)
{
	struct flame *flame = builder->flame;
	struct source_line source =
		locations__outer_source(&builder->profiles[0]->session->locations, location);
	const uintptr_t key[] = { label, (uintptr_t)source.file, source.line };
	u32 line;

	if (intern__insert(keys, key, sizeof(key), &line)) {
		vec__push(&flame->lines, { builder->rank.items[label], source });
		vec__push(&builder->rank, flame->labels.len + line);
	}
	return flame->labels.len + line;
}

/* The line of a return address is that of the call before it. */
static void number_lines(struct builder *builder)
{
	const struct profile *profile = builder->profiles[0];
	struct locations *locations = &profile->session->locations;
	u32 *labels = builder->sides->of_location.items;
	AUTO_INTERN struct intern_table keys = {};

	vec__resize(&builder->of_return, builder->sides->of_location.len);
	vec__for_each(id, &profile->locations) {
		const struct location *location = profile__location(profile, *id);
		u32 call = location->offset && !location->is_inlined ?
				   locations__in(locations, location->dso, location->address - 1) :
				   *id;

		builder->of_return.items[*id] = find_line(builder, &keys, labels[*id], call);
		labels[*id] = find_line(builder, &keys, labels[*id], *id);
	}
}

/* Unwinding gives the calls themselves, and user space enters the kernel from any instruction. */
static bool is_return_address(const struct profile *profile, const struct profile_stack *stack,
			      u32 at)
{
	const struct session *session = profile->session;
	bool in_kernel = dso__in_kernel(locations__dso(&session->locations, stack->frames[at]));

	return at && !session->stacks.at_call_sites && (in_kernel || !stack->shows_inlines) &&
	       in_kernel ==
		       dso__in_kernel(locations__dso(&session->locations, stack->frames[at - 1]));
}

static void add_stacks(struct builder *builder, u32 side, sequence_vec *all)
{
	struct flame_series last = { .side = FLAME_MAX_SIDES };
	u32 id = 0;

	vec__for_each(stack, &builder->profiles[side]->stacks) {
		struct flame_series series = { side, stack->event, stack->thread,
					       builder->flame->by_location ? stack->location : 0 };

		if (memcmp(&series, &last, sizeof(series)) != 0)
			id = intern__add(&builder->flame->series, &series, sizeof(series));
		last = series;
		vec__push(&builder->series_of, id);
		vec__push(all, { .length = stack->depth + (stack->state ? 2 : 1) + TRAILER_LENGTH,
				 .index = all->len });
	}
}

static const struct profile_stack *stack_of(const struct builder *builder,
					    const struct sequence *sequence, u32 *side)
{
	size_t first_count = builder->profiles[0]->stacks.len;

	*side = sequence->index >= first_count;
	return &builder->profiles[*side]->stacks.items[sequence->index - *side * first_count];
}

/* A stack that ends comes after those that go on, so that self time is on a frame's right. */
static void label_stack(const void *context, const struct sequence *sequence)
{
	const struct builder *builder = context;
	u32 number, *next = sequence->numbers;
	const struct profile_stack *stack = stack_of(builder, sequence, &number);
	const struct side *side = &builder->sides[number];
	const u32 *rank = builder->rank.items;

	*next++ = rank[side->of_thread.items[stack->thread]];
	if (stack->state)
		*next++ = rank[builder->of_state[stack->state]];
	for (u32 i = stack->depth; i--;) {
		bool is_return =
			builder->of_return.len && is_return_address(builder->profiles[0], stack, i);

		*next++ = rank[(is_return ? &builder->of_return : &side->of_location)
				       ->items[stack->frames[i]]];
	}
	*next++ = builder->rank.len;
	*next = builder->series_of.items[sequence->index];
}

/* Stacks that differed only in their addresses are now equal. */
static void merge_stacks(struct builder *builder, const sequence_vec *all)
{
	struct flame *flame = builder->flame;

	vec__reserve(&flame->stacks, all->len);
	vec__resize(&flame->merged_into, builder->profiles[0]->timeline ? all->len : 0);
	for (size_t i = 0; i < all->len; i++) {
		const struct sequence *sequence = &all->items[i];
		u32 shared = i ? sequence__shared(sequence - 1, sequence) : 0, side;
		u32 depth = sequence->length - TRAILER_LENGTH;

		if (i + LOOK_AHEAD < all->len) {
			prefetch(sequence[LOOK_AHEAD].numbers);
			prefetch(sequence[LOOK_AHEAD].numbers + sequence[LOOK_AHEAD].length - 1);
			prefetch(&stack_of(builder, sequence + LOOK_AHEAD, &side)->weight);
		}
		if (shared < sequence->length)
			vec__push(&flame->stacks, { sequence->numbers, depth, min(shared, depth),
						    .series = sequence->numbers[depth + 1] });
		weight__add(&vec__last(&flame->stacks)->weight,
			    stack_of(builder, sequence, &side)->weight);
		if (flame->merged_into.len)
			flame->merged_into.items[sequence->index] = flame->stacks.len - 1;
	}
}

void flame__build(struct flame *flame, const struct profile *const *profiles, u32 sides)
{
	GUARD(builder__free) struct builder builder = { flame, .profiles = profiles };
	AUTO_VEC sequence_vec all = {};

	for (u32 i = 0; i < sides; i++)
		label_side(&builder, i);
	rank_labels(&builder);
	if (flame->by_location)
		number_lines(&builder);
	for (u32 i = 0; i < sides; i++)
		add_stacks(&builder, i, &all);
	sequences__fill(&all, &flame->arena, label_stack, &builder);
	sequences__sort(&all, max(builder.rank.len, intern__count(&flame->series)));
	merge_stacks(&builder, &all);
}

void flame__free(struct flame *flame)
{
	vec__free(&flame->labels);
	vec__free(&flame->lines);
	vec__free(&flame->stacks);
	vec__free(&flame->merged_into);
	intern__free(&flame->series);
	arena__free(&flame->arena);
}
