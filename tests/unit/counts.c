// SPDX-License-Identifier: GPL-2.0-or-later
/* Counting, held against a plain array. */
#include "unit.h"

#include "base/pool.h"
#include "profile/counts.h"

#define KEYS 3
#define LOCATIONS 1500
#define DEPTHS 3
#define SAMPLES 50000
#define THREADS 4

typedef struct weight totals_t[KEYS][LOCATIONS][DEPTHS];

/* A stack is its location repeated, so its depth tells it from the others. */
static void add_random(struct counts *counts, u64 *seed, totals_t expected)
{
	u32 key[] = { 7, next_random(seed) % KEYS }, location = next_random(seed) % LOCATIONS;
	u32 depth = next_random(seed) % DEPTHS, frames[DEPTHS] = { location, location, location };
	struct weight weight = { next_random(seed), next_random(seed) % 8 ? 1 : 5 };

	counts__add(counts, (struct bucket){ key, frames, location, depth, .weight = weight });
	weight__add(&expected[key[1]][location][depth], weight);
}

static void assert_totals(struct counts *counts, totals_t expected)
{
	AUTO_FREE totals_t *found = xcalloc(1, sizeof(*found));

	counts__flush(counts);
	for (u32 id = 0; id < counts__size(counts); id++) {
		struct bucket bucket = counts__bucket(counts, id);

		assert_int_equal(bucket.key[0], 7);
		for (u32 i = 0; i < bucket.depth; i++)
			assert_int_equal(bucket.frames[i], bucket.location);
		weight__add(&(*found)[bucket.key[1]][bucket.location][bucket.depth], bucket.weight);
	}
	assert_memory_equal(found, expected, sizeof(totals_t));
}

TEST(every_sample_is_counted_once)
{
	AUTO_FREE totals_t *expected = xcalloc(1, sizeof(*expected));
	AUTO_COUNTS struct counts counts = { .key_length = 2 };

	for (u64 seed = 1, i = 0; i < SAMPLES; i++) {
		add_random(&counts, &seed, *expected);
		if (i == SAMPLES / 2)
			assert_totals(&counts, *expected);
	}
	assert_totals(&counts, *expected);
}

TEST(merged_parts_give_the_totals_of_the_whole_and_no_bucket_twice)
{
	AUTO_FREE totals_t *expected = xcalloc(1, sizeof(*expected));
	AUTO_COUNTS struct counts whole = { .key_length = 2 }, part = whole;
	const struct weight *first = ***expected;
	size_t distinct = 0;

	for (u64 seed = 2, i = 1; i <= SAMPLES; i++) {
		add_random(&part, &seed, *expected);
		if (i % (SAMPLES / 5) == 0) {
			counts__merge(&whole, &part);
			counts__free(&part);
		}
	}
	assert_totals(&whole, *expected);
	for (size_t i = 0; i < sizeof(totals_t) / sizeof(*first); i++)
		distinct += !!first[i].samples;
	assert_int_equal(counts__size(&whole), distinct);
}

TEST(stacks_keep_the_order_of_their_first_samples)
{
	static const u32 key[] = { 0 }, frames[] = { 9, 3, 9, 5, 3 }, order[] = { 9, 3, 5 };
	AUTO_COUNTS struct counts counts = { .key_length = 1 };

	for (size_t i = 0; i < ARRAY_SIZE(frames); i++)
		counts__add(&counts,
			    (struct bucket){ key, &frames[i], frames[i], 1, { 10, 1 }, i });
	counts__flush(&counts);
	assert_int_equal(counts__size(&counts), ARRAY_SIZE(order));
	for (u32 id = 0; id < ARRAY_SIZE(order); id++)
		assert_int_equal(*counts__bucket(&counts, id).frames, order[id]);
	assert_int_equal(counts__bucket(&counts, 0).weight.period, 20);
}

struct adder {
	struct counts fork;
	totals_t added;
};

static void add_many(void *adders, size_t index)
{
	struct adder *adder = (struct adder *)adders + index;

	for (u64 seed = index + 1, i = 0; i < SAMPLES; i++)
		add_random(&adder->fork, &seed, adder->added);
}

TEST(forks_on_several_threads_share_their_buckets)
{
	AUTO_FREE struct adder *adders = xcalloc(THREADS, sizeof(*adders));
	AUTO_FREE totals_t *expected = xcalloc(1, sizeof(*expected));
	AUTO_COUNTS struct counts counts = { .key_length = 2 };
	struct weight *sums = (struct weight *)expected;
	size_t distinct = 0;

	for (size_t i = 0; i < THREADS; i++)
		counts__fork(&adders[i].fork, &counts);
	pool__for_each(THREADS, THREADS, add_many, adders);
	for (size_t i = 0; i < THREADS; i++) {
		counts__join(&counts, &adders[i].fork);
		for (size_t j = 0; j < sizeof(totals_t) / sizeof(*sums); j++) {
			struct weight added = ((struct weight *)&adders[i].added)[j];

			distinct += added.samples && !sums[j].samples;
			weight__add(&sums[j], added);
		}
	}
	assert_totals(&counts, *expected);
	assert_int_equal(counts__size(&counts), distinct);
}

TEST(a_stack_may_be_larger_than_a_block_of_the_store)
{
	const u32 key[] = { 0 }, depths[] = { 3, 1 << 20, 5, 1 << 20 };
	AUTO_FREE u32 *frames = xcalloc(1 << 20, sizeof(*frames));
	AUTO_COUNTS struct counts counts = { .key_length = 1 };

	for (size_t i = 0; i < ARRAY_SIZE(depths); i++)
		counts__add(&counts, (struct bucket){ key, frames, 0, depths[i], { 1, 1 }, i });
	counts__flush(&counts);
	assert_int_equal(counts__size(&counts), 3);
	for (u32 id = 0; id < 3; id++)
		assert_int_equal(counts__bucket(&counts, id).depth, depths[id]);
	assert_int_equal(counts__bucket(&counts, 1).weight.samples, 2);
}

RUN_TESTS(T(forks_on_several_threads_share_their_buckets),
	  T(a_stack_may_be_larger_than_a_block_of_the_store), T(every_sample_is_counted_once),
	  T(merged_parts_give_the_totals_of_the_whole_and_no_bucket_twice),
	  T(stacks_keep_the_order_of_their_first_samples))
