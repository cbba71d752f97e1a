// SPDX-License-Identifier: GPL-2.0-or-later
#include "resolve/fibers.h"

#include "arch/code.h"
#include "base/text.h"

#define X86_DIRECT_CALL 0xe8
#define X86_LONGEST_CALL 7 /* bytes, without prefixes */
#define TRAMPOLINE_SIZE 48 /* bytes after its call, at most */
#define SWITCH_SIZE 512	   /* of a routine that switches fibers, at most */

enum frame_kind {
	KIND_UNKNOWN,
	KIND_ORDINARY,
	/* It keeps a frame pointer, so the next entry of the call chain is valid. */
	KIND_FRAME_POINTER,
	KIND_STACK_BASE,
	/* In a stripped static binary: may be libc's caller of main or of a thread. */
	KIND_STATIC_LIBC,
};

/* The size of the call that @bytes start with, or 0. */
static size_t x86_call_size(struct cursor bytes)
{
	u8 opcode = cursor__u8(&bytes), operand = cursor__u8(&bytes), mode = operand >> 6;
	bool has_index = mode != 3 && (operand & 7) == 4;
	u8 base = (has_index ? cursor__u8(&bytes) : operand) & 7;

	if (opcode == X86_DIRECT_CALL)
		return 5;
	if (opcode != 0xff || (operand >> 3 & 7) != 2)
		return 0;
	return 2 + has_index + (mode == 1 ? 1 : mode == 2 || (!mode && base == 5) ? 4 : 0);
}

static bool follows_call(const struct elf_file *binary, const struct arch *arch, u64 address,
			 bool only_indirect)
{
	if (!arch__is_x86(arch)) {
		struct cursor before = elf_file__read(binary, address - 4, 4);
		u32 code = cursor__u32(&before);

		/* bl, and blr with or without authentication */
		return (!only_indirect && (code & 0xfc000000) == 0x94000000) ||
		       (code & 0xfeff0000) == 0xd63f0000;
	}

	struct cursor before = elf_file__read(binary, address - X86_LONGEST_CALL, X86_LONGEST_CALL);

	for (size_t size = 2; size <= X86_LONGEST_CALL; size++) {
		struct cursor call = before.left ? cursor__slice(before, before.left - size, size) :
						   elf_file__read(binary, address - size, size);

		if (x86_call_size(call) == size &&
		    !(only_indirect && *call.next == X86_DIRECT_CALL))
			return true;
	}
	return false;
}

/* Such as pth_exit: a thread library calls it when a thread's function has returned. */
static bool is_exit(const struct dso *dso, u64 address)
{
	const struct symbol *symbol = symbol_table__find(&dso->symbols, address);

	return symbol &&
	       (glob__matches("*exit", symbol->name) || glob__matches("*exit@*", symbol->name));
}

/*
 * Code that calls a fiber's function has nowhere to return to: it traps, exits or switches away. A
 * jump counts only if the code is @frameless, since other code jumps to its own epilogue.
 */
static bool never_returns(const struct elf_file *binary, const struct arch *arch,
			  const struct location *location, u64 address, bool frameless)
{
	const struct symbol *symbol = location->symbol;
	bool ends_soon = symbol && symbol->end - address <= TRAMPOLINE_SIZE;
	u64 size = ends_soon ? symbol->end - address : TRAMPOLINE_SIZE;
	AUTO_CODE struct code code = {};

	while (size && !elf_file__read(binary, address, size).left)
		size--;
	code__decode(&code, arch, elf_file__read(binary, address, size), address);
	vec__for_each(next, &code.all) {
		bool stays = symbol && next->target >= symbol->start &&
			     next->target < symbol->end && next->target != next->address;

		if (next->flow == FLOW_TRAP || (next->flow == FLOW_JUMP && frameless && !stays) ||
		    next->effects.switches_stack ||
		    (next->flow == FLOW_CALL && is_exit(location->dso, next->target)))
			return true;
		/* It pops a frame of its own, branches or returns. */
		if (next->flow == FLOW_NEXT ? next->effects.written >> arch->stack_pointer & 1 :
					      next->flow != FLOW_CALL)
			return false;
	}
	return ends_soon && follows_call(binary, arch, symbol->end, false);
}

/* A goroutine returns to the first of these. In the others Go's runtime changes stacks. */
static bool starts_go_stack(const char *name)
{
	static const char *const names[] = {
		"runtime.goexit",      "runtime.mcall",	 "runtime.morestack",
		"runtime.systemstack", "runtime.mstart", "runtime.rt0_go",
		"runtime.asmcgocall",  "runtime.clone",	 "runtime.nanotime1",
		"runtime.walltime",    "time.now"
	};

	for (size_t i = 0; i < ARRAY_SIZE(names) && name; i++)
		if (starts_with(name, names[i]))
			return true;
	return false;
}

/* Constants may be mapped with the code, and a corrupt call chain may point at one. */
static bool is_text(const struct elf_file *binary, u64 address)
{
	return binary->without_sections ||
	       starts_with(elf_file__section_name(binary, elf_file__section_of(binary, address)),
			   ".text");
}

/* Nothing is on the stack but a return address, according to the CFI rule. */
static bool is_frameless(const struct frame_rule *rule, const struct arch *arch)
{
	return !rule || (rule->cfa.base == arch->stack_pointer &&
			 rule->cfa.offset == (s32)arch->pushed_by_call);
}

static bool starts_function(struct unwinder *unwinder, const struct arch *arch, u32 id)
{
	const struct frame_rule *rule = unwinder__rule(unwinder, id);
	const struct location *location = locations__resolve(unwinder->resolver->locations, id);

	return location->symbol ? !location->offset : rule && is_frameless(rule, arch);
}

static bool is_static(const struct elf_file *binary)
{
	return binary->header.e_entry && !elf_file__section(binary, ".interp").left &&
	       elf_file__section(binary, ".dynsym").left <= sizeof(Elf64_Sym);
}

static enum frame_kind look_up_kind(struct unwinder *unwinder, u32 id, u32 back)
{
	struct locations *locations = unwinder->resolver->locations;
	struct location location = *locations__resolve(locations, id);
	struct dso *dso = location.dso;
	const struct elf_file *binary = dso->kind == DSO_FILE ? dso->binary : NULL;
	const struct arch *arch = binary ? arch__of_machine(binary->header.e_machine) : NULL;

	if (!arch || !unwinder->arch)
		return KIND_ORDINARY;

	u64 address = dso__link_address(dso, location.address) + back;
	const struct frame_rule *rule = unwinder__rule(
		unwinder, locations__in(locations, dso, location.address + back - 1));

	if (starts_go_stack(location.name) || (rule && rule->is_outermost))
		return KIND_STACK_BASE;
	if ((rule && rule->is_signal) || !is_text(binary, address))
		return KIND_ORDINARY;
	/* Only code like makecontext() stores a function's entry as a return address. */
	if (!follows_call(binary, arch, address, false) &&
	    starts_function(unwinder, arch, locations__in(locations, dso, location.address + back)))
		return KIND_STACK_BASE;
	if (rule && rule->cfa.base == arch->frame_pointer)
		return KIND_FRAME_POINTER;
	if (is_frameless(rule, arch) && never_returns(binary, arch, &location, address, true))
		return KIND_STACK_BASE;
	/* Code in C that starts a fiber or a program has a frame, but calls through a pointer. */
	if (!follows_call(binary, arch, address, true))
		return KIND_ORDINARY;
	if (never_returns(binary, arch, &location, address, false))
		return KIND_STACK_BASE;
	return !location.symbol && is_static(binary) ? KIND_STATIC_LIBC : KIND_ORDINARY;
}

/* A context-switch routine such as swapcontext() is on neither fiber's stack for a while. */
static bool switches_fibers(const struct location *location, const struct frame_rule *rule)
{
	const struct symbol *symbol = location->symbol;
	const struct elf_file *binary =
		location->dso->kind == DSO_FILE ? location->dso->binary : NULL;
	AUTO_CODE struct code code = {};

	if (!symbol || !binary || symbol->end - symbol->start > SWITCH_SIZE ||
	    (rule && !strstr(symbol->name, "context")))
		return false;
	code__decode(&code, arch__of_machine(binary->header.e_machine),
		     elf_file__read(binary, symbol->start, symbol->end - symbol->start),
		     symbol->start);
	vec__for_each(instruction, &code.all)
		if (instruction->effects.switches_stack)
			return true;
	return false;
}

/* The leaf frame has a sampled ip, not a return address. */
static enum frame_kind look_up_leaf_kind(struct unwinder *unwinder, u32 id)
{
	if (!unwinder->arch)
		return KIND_ORDINARY;

	const struct frame_rule *rule = unwinder__rule(unwinder, id);
	const struct location *location = locations__resolve(unwinder->resolver->locations, id);

	if (starts_go_stack(location->name) || switches_fibers(location, rule))
		return KIND_STACK_BASE;
	return rule && rule->cfa.base == unwinder->arch->frame_pointer ? KIND_FRAME_POINTER :
									 KIND_ORDINARY;
}

static enum frame_kind kind_of(struct fibers *fibers, struct unwinder *unwinder, u32 id,
			       enum frame_use use)
{
	size_t slot = (size_t)id * FRAME_USE_COUNT + use;

	if (slot >= fibers->kinds.len)
		vec__resize(&fibers->kinds, slot + 1);
	if (!fibers->kinds.items[slot]) {
		LOCK_DSO(locations__dso(unwinder->resolver->locations, id));

		fibers->kinds.items[slot] =
			use == FRAME_RUNNING ? look_up_leaf_kind(unwinder, id) :
					       look_up_kind(unwinder, id, use == FRAME_IN_CALL);
	}
	return fibers->kinds.items[slot];
}

bool fibers__reach_start(struct fibers *fibers, struct unwinder *unwinder, const u32 *frames,
			 size_t depth, enum frame_use callers, bool is_chain)
{
	const struct locations *locations = unwinder->resolver->locations;
	enum frame_kind kind = KIND_ORDINARY;

	/*
	 * Frames after the first one outside code are garbage, and so are those after a stack's
	 * start.
	 */
	for (size_t at = 0; at < depth && kind != KIND_STACK_BASE; at++) {
		const struct location *frame = locations__get(locations, frames[at]);
		bool follows_frame_pointer = is_chain && kind == KIND_FRAME_POINTER;

		if (!dso__has_code(frame->dso)) {
			/* Address 0 stands for a caller that was skipped. */
			if (follows_frame_pointer || frame->address)
				return follows_frame_pointer;
			continue;
		}
		follows_frame_pointer = follows_frame_pointer &&
					frame->dso == locations__dso(locations, frames[at - 1]);
		kind = kind_of(fibers, unwinder, frames[at], at ? callers : FRAME_RUNNING);
		if (kind == KIND_STATIC_LIBC && follows_frame_pointer)
			return true;
	}
	return kind == KIND_STACK_BASE;
}
