/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A bump allocator for objects that are freed together. It starts zeroed and owns them all. */
#pragma once

#include "base/common.h"

struct arena {
	struct arena_block *blocks;
	char *next;
	size_t left;
};

#define AUTO_ARENA GUARD(arena__free)

/* The memory is zeroed and aligned to 8 bytes. */
void *arena__alloc(struct arena *arena, size_t size) __attribute__((returns_nonnull));
/* The @margin bytes after it may be read, but belong to later objects. */
void *arena__alloc_with_margin(struct arena *arena, size_t size, size_t margin);
/* Copies bytes and appends a NUL. */
char *arena__copy(struct arena *arena, const void *bytes, size_t size);
char *arena__strdup(struct arena *arena, const char *text);
char *arena__printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
/* Of its blocks. */
size_t arena__size(const struct arena *arena);
/* Takes over all that @other owns, and leaves it empty. */
void arena__adopt(struct arena *arena, struct arena *other);
void arena__free(struct arena *arena);
