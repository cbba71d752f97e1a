/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Unwinds a sample's PERF_SAMPLE_STACK_USER dump by CFI, in the resolver's snapshot. The rule for
 * each location is looked up once. Each thread has its own unwinder, which starts zeroed but for
 * its first two members.
 */
#pragma once

#include <elf.h>

#include "arch/frame-record.h"
#include "data/sample.h"
#include "dwarf/cfi/rules.h"
#include "dwarf/cfi/step.h"
#include "resolve/resolver.h"
#include "resolve/uretprobe-returns.h"

/* No real stack dump, which is at most 64 KiB, holds more frames. */
#define UNWIND_MAX_FRAMES 8192
/* The uretprobe trampoline is at the start of a page. */
#define TRAMPOLINE_ALIGNMENT 4096

enum stack_end {
	STACK_WHOLE,
	STACK_COPY_TOO_SMALL,
	STACK_UNTOUCHED_PAGE,
	STACK_NO_RULE,
	STACK_NO_FRAME_POINTER,
	STACK_CUT_BY_LIBC,
	STACK_KERNEL_LIMIT,
	STACK_RETURN_PROBE,
	STACK_END_COUNT,
};

struct unwinder {
	struct resolver *resolver;
	const struct arch *arch; /* of the recorded machine; NULL if it is unknown */

	VEC(const struct frame_rule *) rules; /* by location */
	VEC(u8) frame_pointer_uses;	      /* by location and use; see skipped-callers.h */
	VEC(u8) frame_records;		      /* by location: an enum frame_record, plus one */
	struct frame_table fallbacks;
	/* By frame pointer, in 64 and in 32 bits. */
	const struct frame_rule *frame_pointer_rules[2];
	const struct frame_rule *python; /* of Python's -X perf trampolines, during their call */
	const struct frame_rule *link_register; /* by that alone, on arm64 */
	struct uretprobe_returns returns;
	u64 recent_frames[48]; /* their addresses on the stack, by depth */
	u64_vec *addresses; /* if it is set, a walk appends the address of each frame's location */
};

/* The CFI rule at a location, or NULL if there is only the frame pointer to go by. */
const struct frame_rule *unwinder__rule(struct unwinder *unwinder, u32 location);
/* The architecture of a location that has a rule; NULL if it is in generated code. */
const struct arch *unwinder__arch(const struct unwinder *unwinder, u32 location);
/* Only for arm64. */
enum frame_record unwinder__frame_record(struct unwinder *unwinder, u32 location);
void unwinder__read_registers(const struct unwinder *unwinder, const struct arch *arch,
			      const struct sample *sample, struct frame *frame);
/* Appends the user frames. Each caller's location is inside its call instruction. */
enum stack_end unwinder__walk(struct unwinder *unwinder, const struct sample *sample,
			      u32_vec *frames);
/* Whether it is in the [uprobes] XOL page, which holds the uretprobe trampoline. */
static inline bool unwinder__is_trampoline(const struct unwinder *unwinder, u32 location)
{
	const char *path = locations__dso(unwinder->resolver->locations, location)->key.path;

	return unlikely(*path == '[') && starts_with(path, "[uprobes");
}

static inline bool unwinder__is_sigreturn(struct unwinder *unwinder, u32 location)
{
	const struct frame_rule *rule = unwinder__rule(unwinder, location);

	return rule && rule->is_signal;
}

static inline bool unwinder__is_arm64(const struct unwinder *unwinder)
{
	return unwinder->arch && unwinder->arch->machine == EM_AARCH64;
}

/* The bits to clear in a return address of the current task. */
static inline u64 unwinder__signature_mask(const struct unwinder *unwinder)
{
	const struct map_snapshot *maps = &unwinder->resolver->maps;

	if (!unwinder__is_arm64(unwinder))
		return 0;
	return address_space__signature_mask(maps->user) &
	       address_space__signature_mask(maps->before_exec);
}

/* Call it when locations have been renumbered. */
void unwinder__clear_caches(struct unwinder *unwinder);
void unwinder__free(struct unwinder *unwinder);
