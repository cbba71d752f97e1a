/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Integer types, small macros, allocation and scope guards: what every file needs. */
#pragma once

#include <inttypes.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;
typedef int32_t s32;
typedef int64_t s64;

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define ALIGN_UP(value, to) (((value) + (to)-1) / (to) * (to))
#define container_of(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#define PRINTF_LIKE(string, first) __attribute__((format(printf, string, first)))
#define MUST_CHECK __attribute__((warn_unused_result))
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define UNUSED __attribute__((unused))

#define SMALLEST_PAGE 4096 /* of any machine that a recording may be from */

#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) > (b) ? (a) : (b))
/* Three-way comparison for sorting, safe from the overflow of a subtraction. */
#define compare(a, b) (((a) > (b)) - ((a) < (b)))

/*
 * Binary search: for how many indexes below @count the condition holds. It must hold for the first
 * ones only, and is an expression of the variable @index, which this declares.
 */
#define partition_point(index, count, condition)                  \
	({                                                        \
		size_t low_ = 0;                                  \
		for (size_t high_ = (count); low_ < high_;) {     \
			size_t index = low_ + (high_ - low_) / 2; \
			if (condition)                            \
				low_ = (index) + 1;               \
			else                                      \
				high_ = index;                    \
		}                                                 \
		low_;                                             \
	})

#define CACHE_LINE 64
#define HUGE_PAGE (2UL << 20)

/* These never fail: running out of memory ends the program. */
void *xmalloc(size_t size) __attribute__((returns_nonnull));
void *xcalloc(size_t count, size_t size) __attribute__((returns_nonnull));
/*
 * As xcalloc(), for a table that is read before it is written. An untouched page would fault twice,
 * and the second time interrupt every CPU that runs another thread.
 */
void *xcalloc_table(size_t count, size_t size) __attribute__((returns_nonnull));
/* @size must be a multiple of @alignment. */
void *xaligned_alloc(size_t alignment, size_t size) __attribute__((returns_nonnull));
void *xreallocarray(void *old, size_t count, size_t size) __attribute__((returns_nonnull));
char *xstrdup(const char *text) __attribute__((returns_nonnull));
char *xstrndup(const char *text, size_t length) __attribute__((returns_nonnull));
char *xasprintf(const char *format, ...) PRINTF_LIKE(1, 2) __attribute__((returns_nonnull));
_Noreturn void out_of_memory(void);

/* A variable declared with a guard is released when it goes out of scope. */
#define GUARD(release) __attribute__((cleanup(release), unused))
#define AUTO_FREE GUARD(guard__free)
#define AUTO_CLOSE GUARD(guard__close)

void guard__free(void *pointer);
void guard__close(const int *fd);

/* Without the empty asm, gcc drops the call of a function that does nothing else. */
static inline void prefetch(const void *address)
{
	__builtin_prefetch(address);
	__asm__ volatile("");
}

/* Moves a pointer out of a guarded variable. */
#define take(pointer)                               \
	({                                          \
		typeof(pointer) taken_ = (pointer); \
		(pointer) = NULL;                   \
		taken_;                             \
	})

static inline int take_fd(int *fd)
{
	int taken = *fd;

	*fd = -1;
	return taken;
}
