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

void hashmap__reserve(struct hashmap *map, size_t count)
{
	struct hashmap larger = { .len = map->len, .capacity = map->capacity ?: 16 };

	while (larger.capacity < 2 * count)
		larger.capacity *= 2;
	if (larger.capacity == map->capacity)
		return;
	larger.slots = xcalloc_table(larger.capacity, sizeof(*larger.slots));
	hashmap__for_each(entry, map)
		*hashmap__slot(&larger, entry->key) = *entry;
	free(map->slots);
	*map = larger;
}

void hashmap__set(struct hashmap *map, u64 key, u64 value)
{
	if (map->len * 2 >= map->capacity)
		hashmap__reserve(map, map->len + 1);

	struct hashmap_entry *slot = hashmap__slot(map, key);

	map->len += !slot->value;
	slot->key = key;
	slot->value = value;
}

void hashmap__remove(struct hashmap *map, u64 key)
{
	struct hashmap_entry *hole = map->len ? hashmap__slot(map, key) : NULL;
	size_t mask = map->capacity - 1;

	if (!hole || !hole->value)
		return;
	/* An entry after the hole moves into it if it had to probe past it. */
	for (size_t at = hole - map->slots; map->slots[at = (at + 1) & mask].value;) {
		size_t probes = (at - hash__u64(map->slots[at].key)) & mask;

		if (probes >= ((at - (hole - map->slots)) & mask)) {
			*hole = map->slots[at];
			hole = &map->slots[at];
		}
	}
	hole->value = 0;
	map->len--;
}

void hashmap__free(struct hashmap *map)
{
	free(map->slots);
	*map = (struct hashmap){};
}
