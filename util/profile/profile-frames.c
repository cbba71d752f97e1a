// SPDX-License-Identifier: GPL-2.0-or-later
/* The part of profile__collect() that follows the replay. */
#include "profile/profile.h"

#include "base/pool.h"
#include "resolve/source.h"

#define MAX_THREADS 8
#define MIN_STACKS_PER_PART 8192
#define LOOK_AHEAD 8

/* Consecutive stacks, for one thread. */
struct part {
	struct profile_stack *first, *end;
	u32_vec locations; /* in the order of their first use */
	u64 *samples;	   /* by the index of the dso that they fell in */
	struct arena arena;
	bool has_changed, has_cut;
};

struct resolving {
	struct profile *profile;
	struct locations *locations;
	size_t max_stack;
	struct part parts[MAX_THREADS];
	size_t part_count;
	bool *has_inlines;    /* by location */
	struct arena *arenas; /* by the index in the profile's dsos */
};

static void cut_parts(struct resolving *resolving)
{
	struct profile_stack *stacks = resolving->profile->stacks.items;
	size_t count = resolving->profile->stacks.len, cpus = pool__cpu_count();
	size_t parts = min(count / MIN_STACKS_PER_PART + 1, MAX_THREADS);

	resolving->part_count = parts = min(parts, cpus);
	for (size_t i = 0; i < parts && count; i++)
		resolving->parts[i] = (struct part){ .first = stacks + count * i / parts,
						     .end = stacks + count * (i + 1) / parts };
}

static void list_part(void *context, size_t index)
{
	struct resolving *resolving = context;
	struct part *part = &resolving->parts[index];
	AUTO_FREE bool *is_listed = xcalloc(resolving->locations->count, sizeof(bool));
	u64 *samples = xcalloc(resolving->locations->dsos->count, sizeof(u64));
	u32_vec listed = {};

	for (const struct profile_stack *stack = part->first; stack < part->end; stack++) {
		const u32 *frame = stack->frames, *end = frame + stack->depth;

		if (part->end - stack > LOOK_AHEAD)
			prefetch(stack[LOOK_AHEAD].frames);
		samples[locations__dso(resolving->locations, *frame)->index] +=
			stack->weight.samples;
		for (; frame < end; frame++) {
			if (unlikely(!is_listed[*frame])) {
				is_listed[*frame] = true;
				vec__push(&listed, *frame);
			}
		}
	}
	part->locations = listed;
	part->samples = samples;
}

struct dso_order {
	const u64 *samples;
	const u32_vec *members;
};

/* Ties go by first use, since the index of a dso may depend on which thread met it first. */
static int compare_dsos(const void *left, const void *right, void *context)
{
	u32 a = (*(const struct dso *const *)left)->index,
	    b = (*(const struct dso *const *)right)->index;
	const struct dso_order *order = context;

	return compare(order->samples[b], order->samples[a]) ?:
		       compare(*order->members[a].items, *order->members[b].items);
}

static void list_dsos(struct profile *profile, const u64 *samples)
{
	u32 count = profile->session->machine.dsos.count;
	AUTO_FREE u32_vec *members = xcalloc(count, sizeof(*members));

	for (u32 i = 0; i < profile->locations.len; i++) {
		const struct dso *dso =
			profile__location(profile, profile->locations.items[i])->dso;

		if (!members[dso->index].len)
			vec__push(&profile->dsos, dso);
		vec__push(&members[dso->index], i);
	}
	if (profile->dsos.len)
		qsort_r(profile->dsos.items, profile->dsos.len, sizeof(struct dso *), compare_dsos,
			&(struct dso_order){ samples, members });
	vec__resize(&profile->dso_indexes, count);
	vec__for_each(dso, &profile->dsos) {
		profile->dso_indexes.items[(*dso)->index] = dso - profile->dsos.items;
		vec__push(&profile->in_dso, members[(*dso)->index]);
	}
}

static void list_locations(struct resolving *resolving)
{
	struct profile *profile = resolving->profile;
	u32 dso_count = resolving->locations->dsos->count;
	AUTO_FREE u64 *samples = xcalloc(dso_count, sizeof(*samples));

	vec__for_each(members, &profile->in_dso)
		vec__free(members);
	profile->locations.len = profile->index_of.len = profile->dsos.len = profile->in_dso.len =
		0;
	vec__resize(&profile->index_of, resolving->locations->count);
	pool__for_each(resolving->part_count, MAX_THREADS, list_part, resolving);
	for (size_t i = 0; i < resolving->part_count; i++) {
		struct part *part = &resolving->parts[i];

		vec__for_each(id, &part->locations) {
			if (profile->index_of.items[*id])
				continue;
			vec__push(&profile->locations, *id);
			profile->index_of.items[*id] = profile->locations.len;
		}
		for (u32 dso = 0; dso < dso_count; dso++)
			samples[dso] += part->samples[dso];
		vec__free(&part->locations);
		free(part->samples);
	}
	list_dsos(profile, samples);
}

static void for_each_dso(struct resolving *resolving, void (*run)(void *context, size_t index))
{
	struct locations *locations = resolving->locations;
	bool was_shared = locations->is_shared;

	locations->is_shared = true;
	pool__for_each(resolving->profile->dsos.len,
		       dso_context__limit_threads(&locations->dsos->context, MAX_THREADS), run,
		       resolving);
	locations->is_shared = was_shared;
}

static void find_inlines(void *context, size_t index)
{
	struct resolving *resolving = context;
	const struct profile *profile = resolving->profile;
	struct dso *dso = (struct dso *)profile->dsos.items[index];

	if ((profile->session->stacks.inlines != INLINES_ALL && dso__in_kernel(dso)) ||
	    !locations__may_have_source(resolving->locations, dso))
		return;
	vec__for_each(member, &profile->in_dso.items[index]) {
		u32 id = profile->locations.items[*member];

		if (locations__frames(resolving->locations, id).count > 1)
			resolving->has_inlines[id] = true;
	}
}

static void replace_frames(const struct resolving *resolving, struct part *part,
			   struct profile_stack *stack, const u32_vec *frames)
{
	size_t depth = min(frames->len, max(resolving->max_stack, 1)), self = 0;
	u32 *copy = arena__alloc(&part->arena, (depth + 1) * sizeof(u32));

	while (resolving->profile->has_self && self + 1 < frames->len &&
	       locations__get(resolving->locations, frames->items[self])->is_inlined)
		self++;
	stack->frames = memcpy(copy, frames->items, depth * sizeof(u32));
	stack->depth = depth;
	if (self >= depth)
		copy[stack->depth++] = frames->items[self];
	part->has_changed = true;
	part->has_cut |= depth < frames->len;
}

static void expand_part(void *context, size_t index)
{
	struct resolving *resolving = context;
	struct part part = resolving->parts[index];
	const bool *has_inlines = resolving->has_inlines;
	AUTO_VEC u32_vec all = {};

	for (struct profile_stack *stack = part.first; stack < part.end; stack++) {
		bool has_any = false;

		if (part.end - stack > LOOK_AHEAD)
			prefetch(stack[LOOK_AHEAD].frames);
		for (u32 i = 0; i < stack->depth; i++)
			has_any |= has_inlines[stack->frames[i]];
		if (!has_any || !stack->shows_inlines)
			continue;
		all.len = 0;
		for (u32 i = 0; i < stack->depth; i++) {
			struct frame_ids ids = { stack->frames[i], 1 };

			if (has_inlines[ids.first])
				ids = locations__frames(resolving->locations, ids.first);
			while (ids.count--)
				vec__push(&all, ids.first++);
		}
		if (all.len)
			replace_frames(resolving, &part, stack, &all);
	}
	resolving->parts[index] = part;
}

/* The session's patterns are for one thread. */
static void expand_and_hide(struct resolving *resolving)
{
	static const struct event unwound = { .attr.sample_type = PERF_SAMPLE_REGS_USER |
								  PERF_SAMPLE_STACK_USER };
	struct profile *profile = resolving->profile;

	vec__for_each(stack, &profile->stacks) {
		if (!stack->shows_inlines)
			continue;

		const u32_vec *all = stack_walker__with_inlines(&profile->session->stacks, &unwound,
								stack->frames, stack->depth);

		if (all->len)
			replace_frames(resolving, resolving->parts, stack, all);
	}
}

/* Returns whether any stack has changed. */
static bool add_inlines(struct resolving *resolving)
{
	struct profile *profile = resolving->profile;
	u32 count = resolving->locations->count;
	bool has_changed = false;

	if (!profile->shows_inlines)
		return false;

	AUTO_FREE bool *has_inlines = resolving->has_inlines = xcalloc(count, sizeof(bool));

	for_each_dso(resolving, find_inlines);
	if (profile->session->stacks.hidden.is_active)
		expand_and_hide(resolving);
	else if (memchr(has_inlines, true, count))
		pool__for_each(resolving->part_count, MAX_THREADS, expand_part, resolving);
	for (size_t i = 0; i < resolving->part_count; i++) {
		arena__adopt(&profile->arena, &resolving->parts[i].arena);
		has_changed |= resolving->parts[i].has_changed;
		profile->has_cut_stacks |= resolving->parts[i].has_cut;
	}
	return has_changed;
}

/* What many locations of a dso have in common. */
struct source_cache {
	struct intern_table files;  /* of the two pointers that a source line has */
	string_vec names;	    /* by those */
	struct hashmap start_lines; /* by symbol, plus one */
};

static void source_cache__free(struct source_cache *cache)
{
	intern__free(&cache->files);
	vec__free(&cache->names);
	hashmap__free(&cache->start_lines);
}

static u32 find_start_line(struct source_cache *cache, struct locations *locations, u32 id)
{
	const struct location *location = locations__get(locations, id);
	uintptr_t symbol = location->is_inlined ? 0 : (uintptr_t)location->symbol;
	u64 number = hashmap__get(&cache->start_lines, symbol);

	if (number || !location->name)
		return number ? number - 1 : 0;
	number = locations__start_line(locations, id) + 1ULL;
	if (symbol)
		hashmap__set(&cache->start_lines, symbol, number);
	return number - 1;
}

static void find_sources(void *context, size_t index)
{
	struct resolving *resolving = context;
	const struct profile *profile = resolving->profile;
	struct locations *locations = resolving->locations;
	GUARD(source_cache__free) struct source_cache cache = {};
	AUTO_BUF struct buf name = {};

	if (!locations__may_have_source(locations, (struct dso *)profile->dsos.items[index]))
		return;
	vec__for_each(member, &profile->in_dso.items[index]) {
		u32 id = profile->locations.items[*member], file;
		struct source_line line = locations__source(locations, id);
		const char *key[] = { line.file, line.comp_dir };

		if (intern__insert(&cache.files, key, sizeof(key), &file)) {
			name.len = 0;
			locations__describe_file(locations, id, &name);
			vec__push(&cache.names, name.len ? arena__copy(&resolving->arenas[index],
								       name.data, name.len) :
							   NULL);
		}
		profile->sources[*member] =
			(struct profile_source){ cache.names.items[file], line.line,
						 find_start_line(&cache, locations, id) };
	}
}

static void add_sources(struct resolving *resolving)
{
	struct profile *profile = resolving->profile;
	AUTO_FREE struct arena *arenas = resolving->arenas =
		xcalloc(profile->dsos.len, sizeof(*arenas));

	profile->sources = xcalloc(profile->locations.len, sizeof(*profile->sources));
	for_each_dso(resolving, find_sources);
	for (size_t i = 0; i < profile->dsos.len; i++)
		arena__adopt(&profile->arena, &arenas[i]);
}

void profile__resolve_frames(struct profile *profile, size_t max_stack)
{
	struct resolving resolving = { profile, &profile->session->locations,
				       .max_stack = max_stack };

	cut_parts(&resolving);
	list_locations(&resolving);
	preloader__stop(&resolving.locations->preloader);
	locations__resolve_all(resolving.locations);
	if (add_inlines(&resolving))
		list_locations(&resolving);
	if (profile->has_lines)
		add_sources(&resolving);
}
