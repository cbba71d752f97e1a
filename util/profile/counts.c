// SPDX-License-Identifier: GPL-2.0-or-later
#include "profile/counts.h"

#include "base/radix.h"

static void write_back(const struct recent_weight *recent)
{
	struct stored_bucket *bucket = recent->bucket;

	if (!bucket)
		return;
	__atomic_fetch_add(&bucket->weight.period, recent->weight.period, __ATOMIC_RELAXED);
	__atomic_fetch_add(&bucket->weight.samples, recent->weight.samples, __ATOMIC_RELAXED);
	for (u64 first = __atomic_load_n(&bucket->first, __ATOMIC_RELAXED);
	     recent->first < first &&
	     !__atomic_compare_exchange_n(&bucket->first, &first, recent->first, true,
					  __ATOMIC_RELAXED, __ATOMIC_RELAXED);)
		;
}

static inline void add_weight(struct counts *counts, const struct bucket_query *query)
{
	struct stored_bucket *bucket = bucket_store__get(counts->store, query->reference);
	struct recent_weight *recent = &counts->recent[query->hash % ARRAY_SIZE(counts->recent)];

	if (recent->bucket != bucket) {
		write_back(recent);
		*recent = (struct recent_weight){ bucket, .first = UINT64_MAX };
	}
	weight__add(&recent->weight, query->weight);
	recent->first = min(recent->first, query->first);
}

static void count_waiting(struct counts *counts)
{
	struct bucket_query *end = counts->waiting + counts->waiting_count;
	const u32 *words = counts->waiting_words.items;

	if (!counts->waiting_count)
		return;
	counts->store = counts->store ?: bucket_store__new();
	for (struct bucket_query *query = counts->waiting; query < end; query++) {
		query->words = words;
		words += ALIGN_UP(query->length, BUCKET_PADDING);
	}
	bucket_store__look_up(counts->store, &counts->space, counts->waiting,
			      counts->waiting_count);
	for (const struct bucket_query *query = counts->waiting; query < end; query++) {
		if (query->is_new)
			vec__push(&counts->buckets, query->reference);
		else
			add_weight(counts, query);
	}
	counts->waiting_count = counts->waiting_words.len = 0;
}

void counts__add(struct counts *counts, struct bucket bucket)
{
	size_t key_length = counts->key_length, length = key_length + 1 + bucket.depth;
	struct bucket_query *query = &counts->waiting[counts->waiting_count++];

	vec__reserve(&counts->waiting_words, counts->waiting_words.len + length + BUCKET_PADDING);

	u32 *words = counts->waiting_words.items + counts->waiting_words.len;

	for (size_t i = 0; i < key_length; i++)
		words[i] = bucket.key[i];
	words[key_length] = bucket.location;
	if (bucket.depth)
		memcpy(words + key_length + 1, bucket.frames, bucket.depth * sizeof(*words));
	memset(words + length, 0, BUCKET_PADDING * sizeof(*words));
	counts->waiting_words.len += ALIGN_UP(length, BUCKET_PADDING);
	query->length = length;
	query->depth = bucket.depth;
	query->weight = bucket.weight;
	query->first = bucket.first;
	if (counts->waiting_count == ARRAY_SIZE(counts->waiting))
		count_waiting(counts);
}

u32 counts__add_and_refer(struct counts *counts, struct bucket bucket)
{
	count_waiting(counts);
	counts__add(counts, bucket);
	count_waiting(counts);
	return counts->waiting->reference;
}

/* A bucket's number is kept as its ->first, which also leaves the order as it is. */
u32 counts__add_to_bucket(struct counts *counts, const struct bucket *bucket)
{
	struct bucket numbered = *bucket;

	numbered.first = counts->buckets.len;

	u32 reference = counts__add_and_refer(counts, numbered);

	return bucket_store__get(counts->store, reference)->first;
}

static void finish_adding(struct counts *counts)
{
	count_waiting(counts);
	for (size_t i = 0; i < ARRAY_SIZE(counts->recent); i++) {
		write_back(&counts->recent[i]);
		counts->recent[i].bucket = NULL;
	}
}

void counts__flush(struct counts *counts)
{
	AUTO_VEC radix_item_vec order = {};

	finish_adding(counts);
	if (counts->in_any_order)
		return;
	vec__reserve(&order, counts__size(counts));
	for (u32 id = 0; id < counts__size(counts); id++)
		vec__push(&order, { counts__stored(counts, id)->first, counts->buckets.items[id] });
	radix__sort(&order);
	for (u32 id = 0; id < order.len; id++)
		counts->buckets.items[id] = order.items[id].index;
}

void counts__merge(struct counts *into, struct counts *from)
{
	counts__flush(from);
	for (u32 id = 0; id < counts__size(from); id++)
		counts__add(into, counts__bucket(from, id));
	counts__flush(into);
}

void counts__fork(struct counts *fork, struct counts *counts)
{
	counts->store = counts->store ?: bucket_store__new();
	*fork = (struct counts){ counts->key_length, counts->in_any_order, .store = counts->store };
}

void counts__join(struct counts *counts, struct counts *fork)
{
	finish_adding(fork);
	vec__reserve(&counts->buckets, counts->buckets.len + fork->buckets.len);
	vec__for_each(reference, &fork->buckets)
		vec__push(&counts->buckets, *reference);
	bucket_store__give_back(take(fork->store), fork->space);
	counts__free(fork);
}

void counts__free(struct counts *counts)
{
	bucket_store__free(counts->store);
	vec__free(&counts->buckets);
	vec__free(&counts->waiting_words);
	*counts = (struct counts){ counts->key_length, .in_any_order = counts->in_any_order };
}
