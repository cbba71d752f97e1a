// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/hashmap.h"

u64 hash__bytes(const void *bytes, size_t size)
{
	const u8 *next = bytes;
	u64 hash = size + 0x243f6a8885a308d3, word = 0;

	for (; size >= 8; size -= 8, next += 8) {
		memcpy(&word, next, 8);
		hash = hash__u64(hash ^ word);
	}
	for (word = 0; size; size--)
		word = word << 8 | *next++;
	return hash__u64(hash ^ word);
}

static void grow(struct hashmap *map)
{
	struct hashmap larger = { .len = map->len, .capacity = map->capacity * 2 ?: 16 };

	larger.slots = xcalloc(larger.capacity, sizeof(*larger.slots));
	hashmap__for_each(entry, map)
		*hashmap__slot(&larger, entry->key) = *entry;
	free(map->slots);
	*map = larger;
}

void hashmap__set(struct hashmap *map, u64 key, u64 value)
{
	if (map->len * 2 >= map->capacity)
		grow(map);

	struct hashmap_entry *slot = hashmap__slot(map, key);

	map->len += !slot->value;
	slot->key = key;
	slot->value = value;
}

void hashmap__remove(struct hashmap *map, u64 key)
{
	if (!hashmap__get(map, key))
		return;

	size_t at = hashmap__slot(map, key) - map->slots;

	map->slots[at].value = 0;
	map->len--;
	/* The entries after the hole may have probed past it, so they are placed again. */
	while (map->slots[at = (at + 1) & (map->capacity - 1)].value) {
		struct hashmap_entry moved = map->slots[at];

		map->slots[at].value = 0;
		*hashmap__slot(map, moved.key) = moved;
	}
}

void hashmap__free(struct hashmap *map)
{
	free(map->slots);
	*map = (struct hashmap){};
}
