// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/common.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

void out_of_memory(void)
{
	fputs("kperf: out of memory\n", stderr);
	abort();
}

static void *checked(void *pointer)
{
	if (!pointer)
		out_of_memory();
	return pointer;
}

/* Asks for transparent huge pages: page faults dominate the time to fill a large table. */
static void *checked_block(void *pointer, size_t size)
{
	if (pointer && size >= 2 * HUGE_PAGE) {
		size_t before = (uintptr_t)pointer % getpagesize();

		madvise((char *)pointer - before, size + before, MADV_HUGEPAGE);
	}
	return checked(pointer);
}

void *xmalloc(size_t size)
{
	return checked_block(malloc(size ?: 1), size);
}

void *xcalloc(size_t count, size_t size)
{
	return checked_block(calloc(count ?: 1, size), count * size);
}

void *xcalloc_table(size_t count, size_t size)
{
	return memset(xreallocarray(NULL, count, size), 0, count * size);
}

void *xaligned_alloc(size_t alignment, size_t size)
{
	void *pointer = checked(aligned_alloc(alignment, size));

	if (alignment >= HUGE_PAGE)
		madvise(pointer, size, MADV_HUGEPAGE);
	return pointer;
}

void *xreallocarray(void *old, size_t count, size_t size)
{
	return checked_block(reallocarray(old, count ?: 1, size), count * size);
}

char *xstrdup(const char *text)
{
	return checked(strdup(text));
}

char *xstrndup(const char *text, size_t length)
{
	return checked(strndup(text, length));
}

char *xasprintf(const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	if (vasprintf(&text, format, args) < 0)
		out_of_memory();
	va_end(args);
	return text;
}

void guard__free(void *pointer)
{
	free(*(void **)pointer);
}

void guard__close(const int *fd)
{
	int saved = errno;

	if (*fd >= 0)
		close(*fd);
	errno = saved;
}
