/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Period and samples by (key, location, stack). Every total that a table, a call tree, a comparison
 * or an export shows comes from here. What the words of a key mean is up to whoever adds. Counting
 * looks up no symbol. It starts zeroed except for its first group of members, and owns its buckets.
 *
 * Several threads add at once through forks, which share one store. So memory follows the distinct
 * buckets whatever the number of threads, and there is nothing to merge.
 */
#pragma once

#include "profile/bucket-store.h"

struct bucket {
	const u32 *key, *frames; /* the frames are locations, innermost first */
	u32 location, depth;
	struct weight weight;
	u64 first; /* optional: where its first sample comes among all */
};

/* What was lately added to a bucket, which may be in use on other CPUs too. */
struct recent_weight {
	struct stored_bucket *bucket;
	struct weight weight;
	u64 first;
};

struct counts {
	size_t key_length;
	bool in_any_order; /* else buckets are numbered by ->first, and then as they were added */

	struct bucket_store *store;
	u32_vec buckets; /* by number: its reference in the store */
	struct bucket_space space;
	/* Buckets are looked up in batches, so that their cache misses overlap. */
	struct bucket_query waiting[64]; /* their words follow each other in ->waiting_words */
	u32 waiting_count;
	u32_vec waiting_words;
	struct recent_weight recent[128];
};

#define AUTO_COUNTS GUARD(counts__free)

void counts__add(struct counts *counts, struct bucket bucket);
/* Adds it at once, and returns its number. It cannot be mixed with counts__add(). */
u32 counts__add_to_bucket(struct counts *counts, const struct bucket *bucket);
/* Adds it at once, and returns what ->buckets will have for it. Forks may call this. */
u32 counts__add_and_refer(struct counts *counts, struct bucket bucket);
/* Puts all that has been added into buckets, and numbers them. Only then may they be read. */
void counts__flush(struct counts *counts);
/* Both must have the same kind of key, and locations from one table. */
void counts__merge(struct counts *into, struct counts *from);
/* Makes counts for another thread, which can only be added to and joined. */
void counts__fork(struct counts *fork, struct counts *counts);
/* Frees the fork too. */
void counts__join(struct counts *counts, struct counts *fork);
/* Leaves it empty, and ready for use. */
void counts__free(struct counts *counts);

static inline size_t counts__size(const struct counts *counts)
{
	return counts->buckets.len;
}

static inline struct stored_bucket *counts__stored(const struct counts *counts, u32 id)
{
	return bucket_store__get(counts->store, counts->buckets.items[id]);
}

static inline struct bucket counts__bucket(const struct counts *counts, u32 id)
{
	const struct stored_bucket *stored = counts__stored(counts, id);
	const u32 *location = stored->words + counts->key_length;

	return (struct bucket){ stored->words, location + 1,   *location,
				stored->depth, stored->weight, stored->first };
}

static inline bool counts__same_key(const struct counts *counts, const u32 *a, const u32 *b)
{
	u32 difference = 0;

	for (size_t i = 0; i < counts->key_length; i++)
		difference |= a[i] ^ b[i];
	return !difference;
}
