/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What unwinding on arm64 needs besides CFI: signal frames, and frame records. */
#pragma once

#include "arch/frame-record.h"
#include "dwarf/cfi/step.h"
#include "elf/file.h"

/* Whether @address is in the trampoline that a signal handler returns to, or just before it. */
bool arm64_frames__is_sigreturn(const struct elf_file *binary, u64 address);
/* Turns the trampoline's frame into the interrupted one. */
bool arm64_frames__leave_signal(struct frame *frame, const struct arch *arch);

/* The bytes that the code in .plt has pushed before it reaches @offset. */
u32 arm64_frames__pushed_in_plt(struct cursor plt, u64 offset);

enum frame_record arm64_frames__record_at(const struct elf_file *binary, u64 address);
/*
 * A frame record may be anywhere in its frame, so a step by it does not give the caller's stack
 * pointer. This works it out from the caller's own record, if its @rule has one.
 */
void arm64_frames__recover_stack_pointer(struct frame *frame, const struct frame_rule *rule,
					 const struct arch *arch);
/*
 * The CFA of glibc's lazy binder leaves out what the PLT has pushed for it. After a step by such a
 * @rule, this moves the stack pointer past the return address.
 */
void arm64_frames__pop_return_address(struct frame *frame, const struct frame_rule *rule,
				      const struct arch *arch);
