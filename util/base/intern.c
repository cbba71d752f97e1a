// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/intern.h"

#include "base/hashmap.h"

struct intern_slot {
	u32 hash;
	u32 number; /* the id plus one; 0 in a free slot */
};

static void grow(struct intern_table *table)
{
	size_t capacity = table->capacity * 2 ?: 64;
	struct intern_slot *slots = xcalloc_table(capacity, sizeof(*slots));

	for (size_t i = 0; i < table->capacity; i++) {
		size_t at = table->slots[i].hash;

		if (!table->slots[i].number)
			continue;
		while (slots[at & (capacity - 1)].number)
			at++;
		slots[at & (capacity - 1)] = table->slots[i];
	}
	free(table->slots);
	table->slots = slots;
	table->capacity = capacity;
}

static struct intern_slot *find_slot(const struct intern_table *table, const void *bytes,
				     size_t size, u32 hash)
{
	for (size_t at = hash;; at++) {
		struct intern_slot *slot = &table->slots[at & (table->capacity - 1)];

		if (!slot->number)
			return slot;
		if (slot->hash != hash)
			continue;

		const struct interned *value = &table->values.items[slot->number - 1];

		if (value->size == size && (!size || memcmp(value->bytes, bytes, size) == 0))
			return slot;
	}
}

u32 intern__append(struct intern_table *table, const void *bytes, size_t size)
{
	vec__push(&table->values, { arena__copy(&table->arena, bytes, size), size });
	return table->values.len - 1;
}

bool intern__insert(struct intern_table *table, const void *bytes, size_t size, u32 *id)
{
	if (table->used * 2 >= table->capacity)
		grow(table);

	u32 hash = hash__bytes(bytes, size);
	struct intern_slot *slot = find_slot(table, bytes, size, hash);
	bool is_new = !slot->number;

	if (is_new) {
		*slot = (struct intern_slot){ hash, intern__append(table, bytes, size) + 1 };
		table->used++;
	}
	*id = slot->number - 1;
	return is_new;
}

u32 intern__add(struct intern_table *table, const void *bytes, size_t size)
{
	u32 id;

	intern__insert(table, bytes, size, &id);
	return id;
}

bool intern__find(const struct intern_table *table, const void *bytes, size_t size, u32 *id)
{
	if (!table->capacity)
		return false;

	u32 number = find_slot(table, bytes, size, hash__bytes(bytes, size))->number;

	*id = number - 1;
	return number;
}

void intern__free(struct intern_table *table)
{
	free(table->values.items);
	free(table->slots);
	arena__free(&table->arena);
	*table = (struct intern_table){};
}
