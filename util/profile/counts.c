// SPDX-License-Identifier: GPL-2.0-or-later
#include "profile/counts.h"

/* Serializes a bucket into ->scratch for interning, and returns its size in bytes. */
static inline size_t encode(struct counts *counts, const struct bucket *bucket)
{
	size_t length = counts->key_length;

	vec__reserve(&counts->scratch, length + 1 + bucket->depth);

	u32 *words = counts->scratch.items;

	memcpy(words, bucket->key, length * sizeof(*words));
	words[length++] = bucket->location;
	if (bucket->depth)
		memcpy(words + length, bucket->frames, bucket->depth * sizeof(*words));
	return (length + bucket->depth) * sizeof(*words);
}

u32 counts__add_to_bucket(struct counts *counts, const struct bucket *bucket)
{
	size_t size = encode(counts, bucket);
	u32 id;

	if (intern__insert(&counts->buckets, counts->scratch.items, size, &id))
		vec__push(&counts->weights, {});
	weight__add(&counts->weights.items[id], bucket->weight);
	return id;
}

static struct bucket take_flat_count(struct flat_counts *flat, u32 location)
{
	struct flat_count count = flat->by_location.items[location];

	flat->by_location.items[location] = (struct flat_count){};
	return (struct bucket){ intern__get(&flat->keys, count.key), .location = location,
				.weight = { count.period, count.samples } };
}

static void count_batch(struct counts *counts)
{
	struct flat_counts *flat = &counts->flat;
	const struct flat_sample *end = flat->batch + flat->batch_length;

	for (const struct flat_sample *sample = flat->batch; sample < end; sample++) {
		if (unlikely(sample->location >= flat->by_location.len))
			vec__resize(&flat->by_location, sample->location + 1024ULL);
		prefetch(&flat->by_location.items[sample->location]);
	}
	for (const struct flat_sample *sample = flat->batch; sample < end; sample++) {
		struct flat_count *count = &flat->by_location.items[sample->location];

		if (unlikely((count->key != sample->key && count->samples) ||
			     count->samples == UINT32_MAX)) {
			struct bucket earlier = take_flat_count(flat, sample->location);

			counts__add_to_bucket(counts, &earlier);
		}
		*count = (struct flat_count){ sample->key, count->samples + 1,
					      count->period + sample->period };
	}
	flat->batch_length = 0;
}

void counts__add_flat_sample(struct counts *counts, const u32 *key, u32 location, u64 period)
{
	struct flat_counts *flat = &counts->flat;
	struct flat_sample *sample = &flat->batch[flat->batch_length];

	if (flat->batch_length && counts__same_key(counts, flat->last_key, key)) {
		sample->key = sample[-1].key;
	} else {
		sample->key = intern__add(&flat->keys, key, counts->key_length * sizeof(*key));
		flat->last_key = intern__get(&flat->keys, sample->key);
	}
	sample->location = location;
	sample->period = period;
	if (++flat->batch_length == ARRAY_SIZE(flat->batch))
		count_batch(counts);
}

/*
 * Most of these buckets are new, so looking them up would cost more than an occasional duplicate.
 */
void counts__flush(struct counts *counts)
{
	struct flat_counts *flat = &counts->flat;

	count_batch(counts);
	for (u32 location = 0; location < flat->by_location.len; location++) {
		if (!flat->by_location.items[location].samples)
			continue;

		struct bucket bucket = take_flat_count(flat, location);
		size_t size = encode(counts, &bucket);

		intern__append(&counts->buckets, counts->scratch.items, size);
		vec__push(&counts->weights, bucket.weight);
	}
	vec__free(&flat->by_location);
	intern__free(&flat->keys);
}

void counts__merge(struct counts *into, struct counts *from)
{
	counts__flush(from);
	for (u32 id = 0; id < counts__size(from); id++) {
		struct bucket bucket = counts__bucket(from, id);

		counts__add_to_bucket(into, &bucket);
	}
}

void counts__free(struct counts *counts)
{
	intern__free(&counts->buckets);
	vec__free(&counts->weights);
	vec__free(&counts->scratch);
	intern__free(&counts->flat.keys);
	vec__free(&counts->flat.by_location);
	counts->flat.batch_length = 0;
}
