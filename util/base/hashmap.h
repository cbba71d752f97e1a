/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A hash table from integers to non-zero integers or pointers. It starts zeroed. */
#pragma once

#include "base/common.h"

struct hashmap_entry {
	u64 key;
	union {
		u64 value; /* 0 in a free slot */
		void *pointer;
	};
};

struct hashmap {
	struct hashmap_entry *slots;
	size_t len, capacity;
};

#define AUTO_HASHMAP GUARD(hashmap__free)

static inline u64 hash__u64(u64 key)
{
	__uint128_t product = (__uint128_t)key * 0x9e3779b97f4a7c15;

	return (u64)(product >> 64) ^ (u64)product;
}

/* The values are stored in index files: changing the function changes their format. */
u64 hash__bytes(const void *bytes, size_t size);

/* The slot that holds @key, or the free one where it would go. */
static inline struct hashmap_entry *hashmap__slot(const struct hashmap *map, u64 key)
{
	for (size_t at = hash__u64(key);; at++) {
		struct hashmap_entry *slot = &map->slots[at & (map->capacity - 1)];

		if (!slot->value || slot->key == key)
			return slot;
	}
}

/* Prefetches the slot of @key. The map must not be empty. */
static inline void hashmap__prefetch(const struct hashmap *map, u64 key)
{
	prefetch(&map->slots[hash__u64(key) & (map->capacity - 1)]);
}

static inline u64 hashmap__get(const struct hashmap *map, u64 key)
{
	return map->len ? hashmap__slot(map, key)->value : 0;
}

static inline void *hashmap__get_pointer(const struct hashmap *map, u64 key)
{
	return map->len ? hashmap__slot(map, key)->pointer : NULL;
}

/* Makes room for that many entries in all. */
void hashmap__reserve(struct hashmap *map, size_t count);
void hashmap__set(struct hashmap *map, u64 key, u64 value);
void hashmap__remove(struct hashmap *map, u64 key);
void hashmap__free(struct hashmap *map);

static inline void hashmap__set_pointer(struct hashmap *map, u64 key, void *pointer)
{
	hashmap__set(map, key, (uintptr_t)pointer);
}

#define hashmap__for_each(entry, map)                                  \
	for (struct hashmap_entry *entry = (map)->slots;               \
	     entry && entry < (map)->slots + (map)->capacity; entry++) \
		if (entry->value)
