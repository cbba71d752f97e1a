/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The buckets of counts, in a hash table that any number of threads add to at once. Each thread
 * writes new buckets into a space of its own, and claims a slot with a compare-and-swap. Only
 * growing the table stops the others. A bucket never moves, and is referred to by 32 bits.
 */
#pragma once

#include <pthread.h>

#include "replay/weight.h"

#define BUCKET_OFFSET_BITS 18 /* of a reference, in units of 8 bytes; the others are its block */

/* Once it is in the table, its first two members are changed only by atomic operations. */
struct stored_bucket {
	struct weight weight;
	u64 first;
	u32 depth;
	u32 words[]; /* the key, the location and the frames */
};

/* What is left of a thread's block, in those units. It starts zeroed. */
struct bucket_space {
	u32 next, left;
};

struct bucket_store {
	u64 *blocks[1 << (32 - BUCKET_OFFSET_BITS)];
	u64 *slots; /* the hash in the upper half and the reference in the lower; 0 if it is free */
	size_t capacity;

	pthread_rwlock_t growth __attribute__((aligned(CACHE_LINE)));
	size_t claimed;	      /* slots, with those that the batches under way may take */
	pthread_mutex_t lock; /* for the members below */
	size_t block_count;
	VEC(struct bucket_space) spare;
};

/* A bucket to be looked up. Its words are padded with zeroes to a multiple of BUCKET_PADDING. */
struct bucket_query {
	const u32 *words;
	u32 length, depth;
	struct weight weight; /* these two are for a new bucket */
	u64 first;

	u32 hash, reference;
	bool is_new;
};

#define BUCKET_PADDING 4

struct bucket_store *bucket_store__new(void);
/* Finds or makes each bucket, and sets the last group of members of its query. */
void bucket_store__look_up(struct bucket_store *store, struct bucket_space *space,
			   struct bucket_query *queries, size_t count);
/* Leaves a space that is no longer needed to the next thread. */
void bucket_store__give_back(struct bucket_store *store, struct bucket_space space);
/* It accepts NULL. */
void bucket_store__free(struct bucket_store *store);

static inline struct stored_bucket *bucket_store__get(const struct bucket_store *store,
						      u32 reference)
{
	return (void *)(store->blocks[reference >> BUCKET_OFFSET_BITS] +
			reference % (1 << BUCKET_OFFSET_BITS));
}
