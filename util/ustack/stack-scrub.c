// SPDX-License-Identifier: GPL-2.0-or-later
#include "ustack/stack-scrub.h"

#include "binary/dso.h"
#include "ustack/stack-words.h"

#define LOWEST_CODE 4096
/* No user address has any of these bits, even with five-level paging or pointer authentication. */
#define TOP_BYTE (0xffULL << 56)
#define NON_ASCII_BITS 0x8080808080808080ULL
/* A saved frame pointer may point past the end of the dump. */
#define STACK_REACH (1 << 20)

void stack_scrub__keep_addresses(const struct sample *sample, code_finder *find_code, void *context)
{
	struct words words;
	bool follows_data = false;

	if (!words__of_sample(&words, sample))
		return;
	for (size_t at = 0; at < words.count; at++) {
		u64 word = words__at(&words, at);
		/* The end of a string looks like an address, and so does any word of 32 bits. */
		bool is_doubtful =
			words.size == sizeof(u32) || (follows_data && !(word & NON_ASCII_BITS));

		follows_data = word & TOP_BYTE;
		if (follows_data || (is_doubtful && word && word - words.address >= STACK_REACH &&
				     (word < LOWEST_CODE || !find_code(context, word))))
			memset(words.bytes + at * words.size, 0, words.size);
	}
}

/* The return address that the chain has for the innermost frame with a frame pointer, or 0. */
static u64 first_linked_return(struct cursor chain, u64 *innermost)
{
	while (chain.left && cursor__u64(&chain) != (u64)PERF_CONTEXT_USER)
		continue;
	*innermost = cursor__u64(&chain);
	return cursor__u64(&chain);
}

void stack_scrub__keep_return_addresses(const struct sample *sample, const struct dso *program,
					code_finder *find_code, void *context)
{
	u8 *copy = (u8 *)sample->user_stack.next;
	u64 innermost, linked = first_linked_return(sample->callchain, &innermost), kept = 0;
	/* Nothing here tells the width of a program at low addresses. Both are tried. */
	size_t step = innermost > UINT32_MAX ? sizeof(u64) : sizeof(u32);
	struct words words = { copy, sample->user_stack.left / step, .size = step };
	const struct map *caller = linked ? find_code(context, linked) : NULL;

	/* A library that has called out, as into the vdso, may itself have no frame. */
	if (caller && caller->dso->kind == DSO_FILE && caller->dso != program &&
	    (innermost < caller->start || innermost >= caller->end))
		linked = 0;
	for (size_t at = 0; at < words.count && innermost; at++) {
		u64 word = words__at(&words, at);

		if (word == linked && word)
			break;
		if (word >= LOWEST_CODE && find_code(context, word))
			kept = (at + 1) * step;
		else
			memset(copy + at * step, 0, step);
	}
	/* A low address of 64 bits ends in zeroes. */
	memset(copy + kept, 0, -kept % sizeof(u64));
	kept = ALIGN_UP(kept, sizeof(u64));
	memcpy(copy + stack_dump__reserved_size(sample), &kept, sizeof(kept));
}

void stack_scrub__hide_text(const u8 *entry)
{
	u64 word;

	memcpy(&word, entry, sizeof(word));
	/*
	 * A repeated byte is the pattern that libraries fill new stacks with, and readers look for
	 * it.
	 */
	if (word & TOP_BYTE && !(word & NON_ASCII_BITS) && word != (word << 8 | word >> 56))
		memcpy((u8 *)entry, &(u64){ word & TOP_BYTE }, sizeof(word));
}
