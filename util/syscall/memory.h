/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The pieces of a program's memory that the arguments of one call point to, by address. It starts
 * zeroed, and owns copies of them.
 */
#pragma once

#include "base/buf.h"
#include "base/cursor.h"

struct user_memory {
	struct buf pieces;
};

void user_memory__add(struct user_memory *memory, u64 address, struct cursor bytes);
/* The latest piece that starts at @address. It is empty if there is none. */
struct cursor user_memory__find(const struct user_memory *memory, u64 address);
/* The string there, or NULL. */
const char *user_memory__string(const struct user_memory *memory, u64 address);
/* Returns false unless @size bytes are known. */
bool user_memory__read(const struct user_memory *memory, u64 address, void *to, size_t size);

static inline void user_memory__clear(struct user_memory *memory)
{
	memory->pieces.len = 0;
}

static inline void user_memory__free(struct user_memory *memory)
{
	buf__free(&memory->pieces);
}
