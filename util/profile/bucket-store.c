// SPDX-License-Identifier: GPL-2.0-or-later
#include "profile/bucket-store.h"

#define BLOCK_UNITS (1U << BUCKET_OFFSET_BITS)
#define FIRST_CAPACITY 1024

struct bucket_store *bucket_store__new(void)
{
	struct bucket_store *store = xaligned_alloc(_Alignof(struct bucket_store), sizeof(*store));

	memset(store, 0, sizeof(*store));
	pthread_rwlock_init(&store->growth, NULL);
	pthread_mutex_init(&store->lock, NULL);
	return store;
}

static void add_block(struct bucket_store *store, struct bucket_space *space, size_t units)
{
	size_t size = ALIGN_UP(units, BLOCK_UNITS) * sizeof(u64);

	if (store->block_count == ARRAY_SIZE(store->blocks))
		out_of_memory();
	/* Most counts fill only a little of their first block, which a huge page would waste. */
	store->blocks[store->block_count] =
		space->next ? xaligned_alloc(HUGE_PAGE, size) : xmalloc(size);
	*space = (struct bucket_space){ store->block_count++ << BUCKET_OFFSET_BITS,
					max(units, BLOCK_UNITS) };
}

static void renew_space(struct bucket_store *store, struct bucket_space *space, size_t units)
{
	pthread_mutex_lock(&store->lock);
	while (space->left < units && store->spare.len)
		*space = store->spare.items[--store->spare.len];
	if (space->left < units)
		add_block(store, space, units);
	pthread_mutex_unlock(&store->lock);
}

void bucket_store__give_back(struct bucket_store *store, struct bucket_space space)
{
	pthread_mutex_lock(&store->lock);
	vec__push(&store->spare, space);
	pthread_mutex_unlock(&store->lock);
}

static bool has_room(const struct bucket_store *store, size_t claimed)
{
	return claimed <= store->capacity / 8 * 5;
}

static void grow(struct bucket_store *store)
{
	size_t capacity = store->capacity * 2 ?: FIRST_CAPACITY;
	u64 *slots = xcalloc_table(capacity, sizeof(*slots));

	for (size_t i = 0; i < store->capacity; i++) {
		size_t at = store->slots[i] >> 32;

		if (!store->slots[i])
			continue;
		while (slots[at & (capacity - 1)])
			at++;
		slots[at & (capacity - 1)] = store->slots[i];
	}
	free(store->slots);
	store->slots = slots;
	store->capacity = capacity;
}

/* Returns with the table locked against growth. */
static void claim_slots(struct bucket_store *store, size_t count)
{
	size_t claimed = __atomic_add_fetch(&store->claimed, count, __ATOMIC_RELAXED);

	pthread_rwlock_rdlock(&store->growth);
	if (has_room(store, claimed))
		return;
	pthread_rwlock_unlock(&store->growth);
	pthread_rwlock_wrlock(&store->growth);
	while (!has_room(store, claimed))
		grow(store);
	pthread_rwlock_unlock(&store->growth);
	pthread_rwlock_rdlock(&store->growth);
}

/* It is never 0. */
static inline u32 hash_words(const u32 *words, size_t length)
{
	u64 hash = 0x243f6a8885a308d3 + length, pair[2];

	for (size_t at = 0; at < length; at += BUCKET_PADDING) {
		memcpy(pair, words + at, sizeof(pair));

		__uint128_t product =
			(__uint128_t)(pair[0] ^ 0x9e3779b97f4a7c15) * (pair[1] ^ hash ^ 1ULL << 63);

		hash += (u64)(product >> 64) ^ (u64)product;
	}
	return (u32)(hash ^ hash >> 32) | 1U << 31;
}

/* Takes the free @slot, unless another thread has just done so. Then that is what @seen becomes. */
static inline bool try_to_add(struct bucket_store *store, struct bucket_space *space,
			      const struct bucket_query *query, u64 *slot, u64 *seen)
{
	size_t size = query->length * sizeof(u32);
	size_t units =
		(offsetof(struct stored_bucket, words) + size + sizeof(u64) - 1) / sizeof(u64);

	if (unlikely(space->left < units))
		renew_space(store, space, units);

	struct stored_bucket *bucket = bucket_store__get(store, space->next);
	u64 filled = (u64)query->hash << 32 | space->next;

	bucket->weight = query->weight;
	bucket->first = query->first;
	bucket->depth = query->depth;
	memcpy(bucket->words, query->words, size);
	if (!__atomic_compare_exchange_n(slot, seen, filled, false, __ATOMIC_ACQ_REL,
					 __ATOMIC_ACQUIRE))
		return false;
	*seen = filled;
	space->next += units;
	space->left -= units;
	return true;
}

static inline bool is_in_slot(const struct bucket_store *store, const struct bucket_query *query,
			      u64 slot)
{
	if (slot >> 32 != query->hash)
		return false;

	const struct stored_bucket *bucket = bucket_store__get(store, slot);

	return bucket->depth == query->depth &&
	       !memcmp(bucket->words, query->words, query->length * sizeof(u32));
}

static inline void look_up(struct bucket_store *store, struct bucket_space *space,
			   struct bucket_query *query)
{
	for (size_t at = query->hash;; at++) {
		u64 *slot = &store->slots[at & (store->capacity - 1)];
		u64 seen = __atomic_load_n(slot, __ATOMIC_ACQUIRE);

		query->is_new = !seen && try_to_add(store, space, query, slot, &seen);
		query->reference = seen;
		if (query->is_new || is_in_slot(store, query, seen))
			return;
	}
}

static inline void prefetch_bucket(const struct bucket_store *store, u32 hash)
{
	u64 seen;

	for (size_t at = hash;
	     (seen = __atomic_load_n(&store->slots[at & (store->capacity - 1)], __ATOMIC_ACQUIRE));
	     at++) {
		if (seen >> 32 != hash)
			continue;
		for (size_t line = 0; line < 3; line++)
			prefetch((char *)bucket_store__get(store, seen) + line * CACHE_LINE);
		return;
	}
}

void bucket_store__look_up(struct bucket_store *store, struct bucket_space *space,
			   struct bucket_query *queries, size_t count)
{
	size_t unused = count;

	claim_slots(store, count);
	for (size_t i = 0; i < count; i++) {
		queries[i].hash = hash_words(queries[i].words, queries[i].length);
		prefetch(&store->slots[queries[i].hash & (store->capacity - 1)]);
	}
	for (size_t i = 0; i < count; i++)
		prefetch_bucket(store, queries[i].hash);
	for (size_t i = 0; i < count; i++) {
		look_up(store, space, &queries[i]);
		unused -= queries[i].is_new;
	}
	pthread_rwlock_unlock(&store->growth);
	__atomic_sub_fetch(&store->claimed, unused, __ATOMIC_RELAXED);
}

void bucket_store__free(struct bucket_store *store)
{
	if (!store)
		return;
	for (size_t i = 0; i < store->block_count; i++)
		free(store->blocks[i]);
	free(store->slots);
	vec__free(&store->spare);
	free(store);
}
