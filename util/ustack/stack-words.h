/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A sample's user stack dump, as aligned words of its program's size. */
#pragma once

#include "arch/arch.h"
#include "data/sample.h"

struct words {
	u8 *bytes;
	size_t count, size;
	u64 address; /* of the first */
};

/* Returns false for a sample without a stack pointer. */
static inline bool words__of_sample(struct words *words, const struct sample *sample)
{
	const struct arch *arch = arch__native();
	size_t size = sample->user_abi == PERF_SAMPLE_REGS_ABI_32 ? sizeof(u32) : sizeof(u64);
	u64 pointer;

	if (!arch || !sample__user_register(sample, arch->registers[arch->stack_pointer].sample_bit,
					    &pointer))
		return false;

	size_t skipped = min(-pointer % size, sample->user_stack.left);

	*words = (struct words){ (u8 *)sample->user_stack.next + skipped,
				 (sample->user_stack.left - skipped) / size, size,
				 pointer + skipped };
	return true;
}

static inline u64 words__at(const struct words *words, size_t index)
{
	u64 wide;
	u32 narrow;

	if (words->size == sizeof(narrow))
		return *(u32 *)memcpy(&narrow, words->bytes + index * sizeof(narrow),
				      sizeof(narrow));
	return *(u64 *)memcpy(&wide, words->bytes + index * sizeof(wide), sizeof(wide));
}

static inline u64 words__address_of(const struct words *words, size_t index)
{
	return words->address + index * words->size;
}

/* A dump is laid out as u64 size, char data[size], u64 dyn_size. This reads the first. */
static inline size_t stack_dump__reserved_size(const struct sample *sample)
{
	struct cursor size = cursor__of(sample->user_stack.next - sizeof(u64), sizeof(u64));

	return cursor__u64(&size);
}
