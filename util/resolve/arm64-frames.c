// SPDX-License-Identifier: GPL-2.0-or-later
#include "resolve/arm64-frames.h"

/* Where the kernel puts the registers in a signal frame, from its stack pointer. */
#define SIGNAL_REGISTERS 312
#define SIGRETURN 0xd4000001d2801168ULL /* mov x8, #139; svc #0 */
#define PLT_PUSH 0xa9bf7bf0		/* stp x16, x30, [sp, #-16]! */
#define PLT_HEADER_SIZE 32

static bool starts_sigreturn(const struct elf_file *binary, u64 address)
{
	struct cursor code = elf_file__read(binary, address, sizeof(u64));

	return cursor__u64(&code) == SIGRETURN;
}

bool arm64_frames__is_sigreturn(const struct elf_file *binary, u64 address)
{
	address = ALIGN_UP(address, 4);
	return starts_sigreturn(binary, address) || starts_sigreturn(binary, address - 4);
}

bool arm64_frames__leave_signal(struct frame *frame, const struct arch *arch)
{
	struct cursor saved = cursor__slice(frame->stack,
					    frame->values[arch->stack_pointer] -
						    frame->stack_start + SIGNAL_REGISTERS,
					    arch->register_count * sizeof(u64));

	for (u32 number = 0; number < arch->register_count; number++)
		frame->values[number] = cursor__u64(&saved);
	frame->known = (1ULL << arch->register_count) - 1;
	frame->past_stack_dump |= saved.overrun;
	return !saved.overrun;
}

/* Only the header pushes, and a static program has none. With BTI, its push comes second. */
u32 arm64_frames__pushed_in_plt(struct cursor plt, u64 offset)
{
	for (u64 at = 0; at < offset && offset < PLT_HEADER_SIZE; at += sizeof(u32))
		if (cursor__u32(&plt) == PLT_PUSH)
			return 2 * sizeof(u64);
	return 0;
}

enum frame_record arm64_frames__record_at(const struct elf_file *binary, u64 address)
{
	size_t section = elf_file__section_of(binary, address);

	return frame_record__state(elf_file__section_at(binary, section),
				   address - elf_file__section_address(binary, section));
}

void arm64_frames__recover_stack_pointer(struct frame *frame, const struct frame_rule *rule,
					 const struct arch *arch)
{
	s64 record;

	if (rule->cfa.base == arch->stack_pointer && frame__knows(frame, arch->frame_pointer) &&
	    frame_rule__find_record(rule, arch, &record))
		frame->values[arch->stack_pointer] =
			frame->values[arch->frame_pointer] - record - rule->cfa.offset;
}

void arm64_frames__pop_return_address(struct frame *frame, const struct frame_rule *rule,
				      const struct arch *arch)
{
	const struct frame_formula *saved = frame_rule__formula(rule, arch->return_address);

	if (saved && saved->base == FRAME_CFA && saved->offset > 0)
		frame->values[arch->stack_pointer] += saved->offset + sizeof(u64);
}
