/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Period and samples by (key, location, stack). Every total that a table, a call tree, a comparison
 * or an export shows comes from here. What the words of a key mean is up to whoever adds. Counting
 * looks up no symbol. It starts zeroed but for ->key_length, and owns its buckets.
 */
#pragma once

#include "base/intern.h"
#include "replay/weight.h"

struct bucket {
	const u32 *key, *frames; /* the frames are locations, innermost first */
	u32 location, depth;
	struct weight weight;
};

/* The latest samples with no stack at one location, which all had this key. */
struct flat_count {
	u32 key, samples;
	u64 period;
};

struct flat_sample {
	u32 key, location;
	u64 period;
};

/*
 * Samples with no stack are mostly spread over more locations than the CPU cache holds. So they are
 * counted in an array by location, and in batches, so that the cache misses overlap.
 */
struct flat_counts {
	struct intern_table keys;
	VEC(struct flat_count) by_location;
	struct flat_sample batch[256];
	u32 batch_length;
	const u32 *last_key; /* of the batch */
};

struct counts {
	size_t key_length;

	struct intern_table buckets; /* the key, the location and the frames */
	weight_vec weights;	     /* by bucket */
	struct flat_counts flat;     /* what is in no bucket yet */
	u32_vec scratch;
};

#define AUTO_COUNTS GUARD(counts__free)

void counts__add_flat_sample(struct counts *counts, const u32 *key, u32 location, u64 period);
/* Returns the number of the bucket. */
u32 counts__add_to_bucket(struct counts *counts, const struct bucket *bucket);

/* Buckets with a stack are numbered in the order of their first samples. */
static inline void counts__add(struct counts *counts, struct bucket bucket)
{
	if (!bucket.depth && bucket.weight.samples == 1)
		counts__add_flat_sample(counts, bucket.key, bucket.location, bucket.weight.period);
	else
		counts__add_to_bucket(counts, &bucket);
}

/* Puts all that has been added into buckets. Two buckets with no stack may then be alike. */
void counts__flush(struct counts *counts);
/* Both must have the same kind of key, and locations from one table. */
void counts__merge(struct counts *into, struct counts *from);
/* Leaves it empty, and ready for use. */
void counts__free(struct counts *counts);

static inline size_t counts__size(const struct counts *counts)
{
	return counts->weights.len;
}

static inline struct bucket counts__bucket(const struct counts *counts, u32 id)
{
	const u32 *key = intern__get(&counts->buckets, id);
	size_t head = counts->key_length + 1;

	return (struct bucket){ key, key + head, key[head - 1],
				intern__size(&counts->buckets, id) / sizeof(*key) - head,
				counts->weights.items[id] };
}

static inline bool counts__same_key(const struct counts *counts, const u32 *a, const u32 *b)
{
	u32 difference = 0;

	for (size_t i = 0; i < counts->key_length; i++)
		difference |= a[i] ^ b[i];
	return !difference;
}
