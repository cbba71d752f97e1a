// SPDX-License-Identifier: GPL-2.0-or-later
#include "diff/binaries.h"

#include <math.h>

#include "elf/stable-names.h"

#define UNPAIRED UINT32_MAX
/* Only so many of a run's binaries are compared function by function. */
#define MAX_COMPARED 64

static const struct run_binary *known(const struct binary_pair *pair)
{
	return pair->sides[SIDE_OLD] ?: pair->sides[SIDE_NEW];
}

static void join(struct binary_pairs *pairs, u32 index, const struct diff_run *run,
		 struct run_binary *binary, enum side side)
{
	struct binary_pair *pair = &pairs->all.items[index];
	u32 id;

	pair->sides[side] = pair->sides[side] ?: binary;
	pair->has_several_builds |= memcmp(&known(pair)->id, &binary->id, 1 + binary->id.size) != 0;
	pair->last_run = run;
	binary->paired = index;
	if (intern__insert(&pairs->names, binary->name, strlen(binary->name), &id))
		vec__push(&pairs->by_name, index);
}

static u32_vec *same_stable_name(struct binary_pairs *pairs, const struct run_binary *binary)
{
	AUTO_BUF struct buf name = {};
	u32 id;

	stable_name__binary(binary->name, &name);
	if (intern__insert(&pairs->stable_names, buf__string(&name), name.len, &id))
		vec__push(&pairs->by_stable_name, {});
	return &pairs->by_stable_name.items[id];
}

/* The share of the named samples of @a that are in functions which @b has samples in too. */
static double share_in_common(const struct run_binary *a, const struct run_binary *b)
{
	u64 common = 0;

	hashmap__for_each(function, &a->functions)
		common += hashmap__get(&b->functions, function->key) ? function->value : 0;
	return common ? (double)common / (double)(a->samples - a->nameless) : 0;
}

static double likeness(const struct run_binary *a, const struct run_binary *b)
{
	if (build_id__is_known(&a->id) && build_id__matches(&a->id, &b->id) && !a->functions.len)
		return 1;
	return fmax(share_in_common(a, b), share_in_common(b, a));
}

/* The most alike of the pairs that the run does not have yet, if it is at least @least alike. */
static u32 find_most_alike(const struct binary_pairs *pairs, const u32_vec *candidates,
			   const struct diff_run *run, const struct run_binary *binary,
			   double least)
{
	u32 best = UNPAIRED;

	vec__for_each(index, candidates) {
		const struct binary_pair *pair = &pairs->all.items[*index];
		double value = pair->last_run == run ? -1 : likeness(binary, known(pair));

		if (best == UNPAIRED ? value >= least : value > least) {
			best = *index;
			least = value;
		}
	}
	return best;
}

/* Without symbols on one side, only the program with the most samples can be taken for the other's.
 */
static u32 find_main_program(const struct binary_pairs *pairs, const u32_vec *candidates,
			     const struct diff_run *run, const struct run_binary *binary)
{
	const struct run_binary *best = NULL;
	u32 found = UNPAIRED;

	vec__for_each(index, candidates) {
		const struct binary_pair *pair = &pairs->all.items[*index];

		if (pair->last_run != run && known(pair)->is_program &&
		    (!best || known(pair)->samples > best->samples)) {
			best = known(pair);
			found = *index;
		}
	}
	return best && !(best->has_symbols && binary->has_symbols) ? found : UNPAIRED;
}

static int compare_samples(const void *left, const void *right)
{
	const struct run_binary *a = *(struct run_binary *const *)left,
				*b = *(struct run_binary *const *)right;

	return compare(b->samples, a->samples) ?: strcmp(a->name, b->name);
}

typedef VEC(struct run_binary *) run_binary_vec;

static void pair_by_contents(struct binary_pairs *pairs, const struct diff_run *run,
			     const run_binary_vec *binaries, enum side side)
{
	AUTO_VEC u32_vec left = {};
	bool is_main = true;
	size_t compared = 0;

	vec__for_each(pair, &pairs->all)
		if (pair->last_run != run && !known(pair)->is_kernel)
			vec__push(&left, pair - pairs->all.items);
	vec__for_each(it, binaries) {
		struct run_binary *binary = *it;
		u32 index = UNPAIRED;

		if (binary->paired == UNPAIRED && !binary->is_kernel && compared++ < MAX_COMPARED) {
			index = find_most_alike(pairs, &left, run, binary, 0.5);
			if (index == UNPAIRED && is_main && binary->is_program && side == SIDE_NEW)
				index = find_main_program(pairs, &left, run, binary);
		}
		if (index != UNPAIRED)
			join(pairs, index, run, binary, side);
		is_main &= !binary->is_program;
	}
}

void binary_pairs__add(struct binary_pairs *pairs, struct diff_run *run, enum side side)
{
	AUTO_VEC run_binary_vec binaries = {};
	u32 id;

	vec__for_each(binary, &run->binaries) {
		binary->paired = UNPAIRED;
		vec__push(&binaries, binary);
	}
	vec__sort(&binaries, compare_samples);
	vec__for_each(it, &binaries)
		if (intern__find(&pairs->names, (*it)->name, strlen((*it)->name), &id) &&
		    pairs->all.items[pairs->by_name.items[id]].last_run != run)
			join(pairs, pairs->by_name.items[id], run, *it, side);
	vec__for_each(it, &binaries)
		if ((*it)->paired == UNPAIRED &&
		    (id = find_most_alike(pairs, same_stable_name(pairs, *it), run, *it, 0)) !=
			    UNPAIRED)
			join(pairs, id, run, *it, side);
	pair_by_contents(pairs, run, &binaries, side);
	vec__for_each(it, &binaries) {
		if ((*it)->paired != UNPAIRED)
			continue;

		u32_vec *namesakes = same_stable_name(pairs, *it);

		vec__push(namesakes, pairs->all.len);
		vec__push(&pairs->all, {});
		join(pairs, pairs->all.len - 1, run, *it, side);
	}
}

void binary_pairs__free(struct binary_pairs *pairs)
{
	vec__for_each(indexes, &pairs->by_stable_name)
		vec__free(indexes);
	vec__free(&pairs->by_stable_name);
	vec__free(&pairs->by_name);
	vec__free(&pairs->all);
	intern__free(&pairs->names);
	intern__free(&pairs->stable_names);
}
