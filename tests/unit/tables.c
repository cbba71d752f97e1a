// SPDX-License-Identifier: GPL-2.0-or-later
/* The hash table, interning, vectors and the arena. */
#include "unit.h"

#include "base/hashmap.h"
#include "base/intern.h"

#define KEYS 500

/* Keys like page addresses, whose low bits are all alike; 0 is one of them. */
static u64 key_of(size_t index)
{
	return index << 40 | index << 12;
}

TEST(hashmap_agrees_with_an_array)
{
	AUTO_HASHMAP struct hashmap map = {};
	u64 values[KEYS] = {}, seed = 1;

	for (u64 step = 1; step < 4000; step++) {
		size_t index = next_random(&seed) % KEYS, present = 0, visited = 0;

		values[index] = next_random(&seed) % 3 ? step : 0;
		if (values[index])
			hashmap__set(&map, key_of(index), step);
		else
			hashmap__remove(&map, key_of(index));
		for (size_t i = 0; i < KEYS; i++) {
			assert_int_equal(hashmap__get(&map, key_of(i)), values[i]);
			present += values[i] != 0;
		}
		hashmap__for_each(entry, &map)
			visited += values[entry->key >> 40] == entry->value;
		assert_int_equal(map.len, present);
		assert_int_equal(visited, present);
	}
}

TEST(an_empty_hashmap_holds_nothing)
{
	struct hashmap map = {};

	hashmap__remove(&map, 1);
	assert_int_equal(hashmap__get(&map, 0), 0);
	assert_null(hashmap__get_pointer(&map, UINT64_MAX));
}

TEST(interned_values_keep_their_number_and_place)
{
	AUTO_INTERN struct intern_table table = {};
	u32 id;

	assert_false(intern__find(&table, "first", 5, &id));
	assert_int_equal(intern__add_string(&table, "first"), 0);

	const char *first = intern__get(&table, 0);

	for (int pass = 0; pass < 2; pass++) {
		for (u64 i = 1; i < 20000; i++) {
			assert_int_equal(intern__insert(&table, &i, sizeof(i), &id), pass == 0);
			assert_int_equal(id, i);
		}
	}
	assert_int_equal(intern__count(&table), 20000);
	assert_ptr_equal(intern__get(&table, 0), first);
	assert_string_equal(first, "first");
}

TEST(interning_tells_lengths_apart)
{
	AUTO_INTERN struct intern_table table = {};
	static const char zeroes[40];

	for (u32 size = 0; size <= sizeof(zeroes); size++) {
		assert_int_equal(intern__add(&table, zeroes, size), size);
		assert_int_equal(intern__size(&table, size), size);
	}
}

TEST(a_vector_can_push_its_own_item_while_growing)
{
	AUTO_VEC int_vec numbers = {};
	int sum = 0;

	vec__push(&numbers, 7);
	for (int i = 1; i < 1000; i++)
		vec__push(&numbers, numbers.items[0]);
	vec__for_each(number, &numbers)
		sum += *number;
	assert_int_equal(sum, 7000);
	assert_true(vec__contains(&numbers, 7));
	assert_false(vec__contains(&numbers, 8));
}

TEST(arena_memory_is_zeroed_aligned_and_never_shared)
{
	AUTO_ARENA struct arena arena = {};
	const char *kept = arena__printf(&arena, "%s-%d", "kept", 1);

	for (size_t size = 1; size < 1 << 21; size += size / 4 + 1) {
		u8 *bytes = arena__alloc(&arena, size);

		assert_int_equal((uintptr_t)bytes % 8, 0);
		assert_int_equal(bytes[0], 0);
		assert_int_equal(memcmp(bytes, bytes + 1, size - 1), 0);
		memset(bytes, 0xff, size);
		assert_string_equal(arena__copy(&arena, "abcdef", 3), "abc");
	}
	assert_string_equal(kept, "kept-1");
}

RUN_TESTS(T(hashmap_agrees_with_an_array), T(an_empty_hashmap_holds_nothing),
	  T(interned_values_keep_their_number_and_place), T(interning_tells_lengths_apart),
	  T(a_vector_can_push_its_own_item_while_growing),
	  T(arena_memory_is_zeroed_aligned_and_never_shared))
