// SPDX-License-Identifier: GPL-2.0-or-later
#include "export/sequences.h"

#include "base/pool.h"
#include "base/radix.h"

#define MAX_THREADS 8
#define MIN_JOB_SIZE 8192
#define JOBS 32

/* Sequences that have their first ->shared numbers in common. */
struct range {
	struct sequence *first;
	size_t count;
	u32 shared;
};

typedef VEC(struct range) range_vec;

struct sorting {
	u32 bits; /* of a number */
	range_vec jobs;
};

struct filling {
	const sequence_vec *sequences;
	void (*fill)(const void *context, const struct sequence *sequence);
	const void *context;
};

static void fill_job(void *context, size_t index)
{
	const struct filling *filling = context;
	size_t end = min((index + 1) * MIN_JOB_SIZE, filling->sequences->len);

	for (size_t i = index * MIN_JOB_SIZE; i < end; i++)
		filling->fill(filling->context, &filling->sequences->items[i]);
}

void sequences__fill(sequence_vec *sequences, struct arena *arena,
		     void (*fill)(const void *context, const struct sequence *sequence),
		     const void *context)
{
	size_t total = 1;

	vec__for_each(sequence, sequences)
		total += sequence->length;

	u32 *next = arena__alloc(arena, total * sizeof(*next));

	vec__for_each(sequence, sequences) {
		sequence->numbers = next;
		next += sequence->length;
	}
	pool__for_each((sequences->len + MIN_JOB_SIZE - 1) / MIN_JOB_SIZE, MAX_THREADS, fill_job,
		       &(struct filling){ sequences, fill, context });
}

/*
 * Sorts by as many numbers as fit in a word, and adds each range that has those in common to @rest.
 * So a start that is shared is read once, and not in each comparison.
 */
static void split_range(struct range range, u32 bits, range_vec *rest)
{
	u32 end = range.shared + 64 / bits;
	AUTO_FREE struct sequence *unsorted = xmalloc(range.count * sizeof(*unsorted));
	AUTO_VEC radix_item_vec keys = {};

	vec__reserve(&keys, range.count);
	for (size_t i = 0; i < range.count; i++) {
		const struct sequence *sequence = &range.first[i];
		u64 key = 0;

		for (u32 at = range.shared; at < end; at++)
			key = key << bits | (at < sequence->length ? sequence->numbers[at] : 0);
		unsorted[i] = *sequence;
		vec__push(&keys, { key, i });
	}
	radix__sort(&keys);
	for (size_t i = 0, first = 0; i < range.count; i++) {
		range.first[i] = unsorted[keys.items[i].index];
		if (i + 1 < range.count && keys.items[i + 1].key == keys.items[i].key)
			continue;
		if (i > first && range.first[i].length > end)
			vec__push(rest, { range.first + first, i + 1 - first, end });
		first = i + 1;
	}
}

static void sort_job(void *context, size_t index)
{
	const struct sorting *sorting = context;
	AUTO_VEC range_vec rest = {};

	vec__push(&rest, sorting->jobs.items[index]);
	while (rest.len)
		split_range(rest.items[--rest.len], sorting->bits, &rest);
}

void sequences__sort(sequence_vec *sequences, u32 highest)
{
	struct sorting sorting = { .bits = 32 - __builtin_clz(highest | 1) };
	size_t job_size = max(sequences->len / JOBS, MIN_JOB_SIZE);
	AUTO_VEC range_vec rest = {};

	if (sequences->len)
		vec__push(&rest, { sequences->items, sequences->len, 0 });
	while (rest.len) {
		struct range range = rest.items[--rest.len];

		if (range.count > job_size)
			split_range(range, sorting.bits, &rest);
		else
			vec__push(&sorting.jobs, range);
	}
	pool__for_each(sorting.jobs.len, sequences->len > MIN_JOB_SIZE ? MAX_THREADS : 1, sort_job,
		       &sorting);
	vec__free(&sorting.jobs);
}
