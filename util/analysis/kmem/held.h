/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The memory that is still held at the end, by the stack that allocated it. It starts zeroed but
 * for the members above the gap.
 */
#pragma once

#include "analysis/analysis.h"
#include "analysis/frames.h"
#include "analysis/kmem/options.h"

struct held_stack {
	u32 id;
	u64 allocations;
	u64 held, bytes, oldest; /* the last is the time of an allocation */
	u64 reused; /* objects whose address was given out again with no free between */
};

struct held_memory {
	struct analysis *analysis;
	const struct kmem_options *options;

	struct intern_table stacks;
	VEC(struct held_stack) by_stack;
	u32_vec frames;
};

/* Counts an allocation, and gives the id of its stack: @caller and the kernel's @callers after it.
 */
u32 held_memory__add_stack(struct held_memory *held, u32 caller, const u32 *callers, size_t depth);
/* Whether what was allocated at @time is known to have had no free since. Else that is counted. */
bool held_memory__is_certain(struct held_memory *held, u64 time);
/* For each thing that is left at the end. */
void held_memory__add(struct held_memory *held, u32 stack, u64 bytes, u64 time);
struct error *held_memory__print(struct held_memory *held, const char *allocator);
void held_memory__free(struct held_memory *held);

/* "function+OFFSET [module]" as kmem prints it, or the address. The caller frees it. */
char *kmem__call_site(const struct held_memory *held, u32 location);
