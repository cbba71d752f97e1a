/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Gives each distinct string of bytes a number, counting from 0, and keeps one terminated copy of
 * it. Names, stacks and histogram keys are all interned this way. The table starts zeroed and owns
 * the copies, which never move.
 */
#pragma once

#include "base/arena.h"
#include "base/vec.h"

struct interned {
	const void *bytes;
	size_t size;
};

struct intern_table {
	VEC(struct interned) values;
	struct intern_slot *slots;
	size_t used, capacity;
	struct arena arena;
};

#define AUTO_INTERN GUARD(intern__free)

u32 intern__add(struct intern_table *table, const void *bytes, size_t size);
/* Like intern__add(), and says whether the bytes are new. */
bool intern__insert(struct intern_table *table, const void *bytes, size_t size, u32 *id);
/* Stores bytes under a new id without hashing them: no look-up finds them, and they may repeat. */
u32 intern__append(struct intern_table *table, const void *bytes, size_t size);
bool intern__find(const struct intern_table *table, const void *bytes, size_t size, u32 *id);
void intern__free(struct intern_table *table);

static inline u32 intern__add_string(struct intern_table *table, const char *text)
{
	return intern__add(table, text, strlen(text));
}

static inline const void *intern__get(const struct intern_table *table, u32 id)
{
	return table->values.items[id].bytes;
}

static inline size_t intern__size(const struct intern_table *table, u32 id)
{
	return table->values.items[id].size;
}

static inline size_t intern__count(const struct intern_table *table)
{
	return table->values.len;
}
