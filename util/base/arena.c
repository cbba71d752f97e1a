// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/arena.h"

#include "base/buf.h"

/* For fuzzing, each object gets a malloc block of its own, so that ASan sees overruns. */
#ifdef EXACT_ARENAS
#define FIRST_BLOCK 1
#define LARGEST_BLOCK 1
#define ALIGNMENT 1
#else
#define FIRST_BLOCK 2048
#define LARGEST_BLOCK (1 << 20)
#define ALIGNMENT 8
#endif

struct arena_block {
	struct arena_block *previous;
	size_t size;
	char bytes[];
};

static void add_block(struct arena *arena, size_t needed)
{
	size_t usual = arena->blocks ? min(arena->blocks->size * 2, LARGEST_BLOCK) : FIRST_BLOCK;
	size_t size = max(usual, needed);
	struct arena_block *block = xcalloc(1, sizeof(*block) + size);

	block->previous = arena->blocks;
	block->size = size;
	*arena = (struct arena){ block, block->bytes, size };
}

void *arena__alloc(struct arena *arena, size_t size)
{
	if (size > SIZE_MAX / 2)
		out_of_memory();
	size = ALIGN_UP(size ?: 1, ALIGNMENT);
	if (size > arena->left)
		add_block(arena, size);
	arena->left -= size;
	arena->next += size;
	return arena->next - size;
}

void *arena__alloc_with_margin(struct arena *arena, size_t size, size_t margin)
{
	void *object = arena__alloc(arena, size + margin);

	margin -= margin % ALIGNMENT;
	arena->next -= margin;
	arena->left += margin;
	return object;
}

char *arena__copy(struct arena *arena, const void *bytes, size_t size)
{
	char *copy = arena__alloc(arena, size + 1);

	return size ? memcpy(copy, bytes, size) : copy;
}

char *arena__strdup(struct arena *arena, const char *text)
{
	return arena__copy(arena, text, strlen(text));
}

char *arena__printf(struct arena *arena, const char *format, ...)
{
	AUTO_BUF struct buf text = {};
	va_list args;

	va_start(args, format);
	buf__vprintf(&text, format, args);
	va_end(args);
	return arena__copy(arena, text.data, text.len);
}

size_t arena__size(const struct arena *arena)
{
	size_t size = 0;

	for (const struct arena_block *block = arena->blocks; block; block = block->previous)
		size += block->size;
	return size;
}

void arena__adopt(struct arena *arena, struct arena *other)
{
	struct arena_block **end = &other->blocks;

	if (!other->blocks)
		return;
	while (*end)
		end = &(*end)->previous;
	*end = arena->blocks;
	*arena = *other;
	*other = (struct arena){};
}

void arena__free(struct arena *arena)
{
	while (arena->blocks) {
		struct arena_block *block = arena->blocks;

		arena->blocks = block->previous;
		free(block);
	}
	*arena = (struct arena){};
}
