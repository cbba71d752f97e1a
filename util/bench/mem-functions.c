// SPDX-License-Identifier: GPL-2.0-or-later
#include "bench/mem-functions.h"

static void copy_by_libc(char *to, const char *from, size_t size)
{
	memcpy(to, from, size);
}

static void fill_by_libc(char *to, const char *from UNUSED, size_t size)
{
	memset(to, MEM_FILL_BYTE, size);
}

#ifdef __x86_64__
#define FILL_WORD (MEM_FILL_BYTE * 0x0101010101010101ULL)
#define UNROLLED_WORDS 8
#define UNROLLED_SIZE (UNROLLED_WORDS * sizeof(u64))

typedef u64 unaligned_u64 __attribute__((aligned(1), may_alias));

static void copy_by_movsb(char *to, const char *from, size_t size)
{
	__asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(size) : : "memory");
}

static void copy_by_movsq(char *to, const char *from, size_t size)
{
	size_t words = size / sizeof(u64);

	__asm__ volatile("rep movsq" : "+D"(to), "+S"(from), "+c"(words) : : "memory");
	copy_by_movsb(to, from, size % sizeof(u64));
}

static void fill_by_stosb(char *to, const char *from UNUSED, size_t size)
{
	__asm__ volatile("rep stosb" : "+D"(to), "+c"(size) : "a"(MEM_FILL_BYTE) : "memory");
}

static void fill_by_stosq(char *to, const char *from, size_t size)
{
	size_t words = size / sizeof(u64);

	__asm__ volatile("rep stosq" : "+D"(to), "+c"(words) : "a"(FILL_WORD) : "memory");
	fill_by_stosb(to, from, size % sizeof(u64));
}

/* Volatile stores keep the compiler from making these loops vector code, or calls of libc. */
static void copy_unrolled(char *to, const char *from, size_t size)
{
	for (; size >= UNROLLED_SIZE;
	     size -= UNROLLED_SIZE, to += UNROLLED_SIZE, from += UNROLLED_SIZE)
#pragma GCC unroll 8
		for (int i = 0; i < UNROLLED_WORDS; i++)
			((volatile unaligned_u64 *)to)[i] = ((const unaligned_u64 *)from)[i];
	while (size--)
		((volatile char *)to)[size] = from[size];
}

static void fill_unrolled(char *to, const char *from UNUSED, size_t size)
{
	for (; size >= UNROLLED_SIZE; size -= UNROLLED_SIZE, to += UNROLLED_SIZE)
#pragma GCC unroll 8
		for (int i = 0; i < UNROLLED_WORDS; i++)
			((volatile unaligned_u64 *)to)[i] = FILL_WORD;
	while (size--)
		((volatile char *)to)[size] = MEM_FILL_BYTE;
}
#endif

const struct mem_function mem_copy_functions[] = {
	{ "default", "the C library's memcpy()", copy_by_libc },
#ifdef __x86_64__
	{ "x86-64-unrolled", "a loop of eight 64-bit moves", copy_unrolled },
	{ "x86-64-movsq", "rep movsq", copy_by_movsq },
	{ "x86-64-movsb", "rep movsb", copy_by_movsb },
#endif
	{},
};

const struct mem_function mem_fill_functions[] = {
	{ "default", "the C library's memset()", fill_by_libc },
#ifdef __x86_64__
	{ "x86-64-unrolled", "a loop of eight 64-bit stores", fill_unrolled },
	{ "x86-64-stosq", "rep stosq", fill_by_stosq },
	{ "x86-64-stosb", "rep stosb", fill_by_stosb },
#endif
	{},
};
