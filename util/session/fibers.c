// SPDX-License-Identifier: GPL-2.0-or-later
#include "session/fibers.h"

#include "arch/code.h"
#include "base/text.h"

#define X86_LONGEST_CALL 7 /* bytes, without prefixes */
#define TRAMPOLINE_SIZE 48 /* bytes after its call, at most */
#define SWITCH_SIZE 512	   /* of a routine that switches fibers, at most */

enum role {
	ROLE_UNKNOWN,
	ROLE_INNER,
	ROLE_LINKED, /* it keeps a frame pointer, so what follows it in a chain is its return
			address */
	ROLE_START,
};

/* The size of the call that @bytes start with, or 0. */
static size_t x86_call_size(struct cursor bytes)
{
	u8 opcode = cursor__u8(&bytes), operand = cursor__u8(&bytes), mode = operand >> 6;
	bool has_index = mode != 3 && (operand & 7) == 4;
	u8 base = (has_index ? cursor__u8(&bytes) : operand) & 7;

	if (opcode == 0xe8)
		return 5;
	if (opcode != 0xff || (operand >> 3 & 7) != 2)
		return 0;
	return 2 + has_index + (mode == 1 ? 1 : mode == 2 || (!mode && base == 5) ? 4 : 0);
}

static bool follows_call(const struct elf_file *binary, const struct arch *arch, u64 address)
{
	if (!arch__is_x86(arch)) {
		struct cursor before = elf_file__read(binary, address - 4, 4);
		u32 code = cursor__u32(&before);

		/* bl, and blr with or without authentication */
		return (code & 0xfc000000) == 0x94000000 || (code & 0xfeff0000) == 0xd63f0000;
	}
	for (size_t size = 2; size <= X86_LONGEST_CALL; size++)
		if (x86_call_size(elf_file__read(binary, address - size, size)) == size)
			return true;
	return false;
}

/* Code that calls a fiber's function has nowhere to return to: it traps, spins or switches away. */
static bool never_returns(const struct elf_file *binary, const struct arch *arch,
			  const struct location *location, u64 address)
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

		if (next->flow == FLOW_TRAP || (next->flow == FLOW_JUMP && !stays) ||
		    next->effects.switches_stack)
			return true;
		/* It tidies up a frame of its own, or has a choice to make. */
		if (next->flow == FLOW_NEXT ? next->effects.written >> arch->stack_pointer & 1 :
					      next->flow != FLOW_CALL)
			return false;
	}
	return ends_soon && follows_call(binary, arch, symbol->end);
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

/* Constants may be mapped with the code, and a broken chain may point at one. */
static bool is_text(const struct elf_file *binary, u64 address)
{
	return binary->without_sections ||
	       starts_with(elf_file__section_name(binary, elf_file__section_of(binary, address)),
			   ".text");
}

/* Nothing is on the stack but a return address, as far as the rule tells. */
static bool is_frameless(const struct frame_rule *rule, const struct arch *arch)
{
	return !rule || (rule->cfa.base == arch->stack_pointer &&
			 rule->cfa.offset == (s32)arch->pushed_by_call);
}

static bool starts_function(struct unwinder *unwinder, const struct arch *arch, u32 id)
{
	const struct frame_rule *rule = unwinder__rule(unwinder, id);
	const struct location *location = locations__resolve(unwinder->locations, id);

	return location->symbol ? !location->offset : rule && is_frameless(rule, arch);
}

static enum role look_up_role(struct unwinder *unwinder, u32 id, u32 back)
{
	struct locations *locations = unwinder->locations;
	struct location location = *locations__resolve(locations, id);
	struct dso *dso = location.dso;
	const struct elf_file *binary = dso->kind == DSO_FILE ? dso->binary : NULL;
	const struct arch *arch = binary ? arch__of_machine(binary->header.e_machine) : NULL;

	if (!arch || !unwinder->arch)
		return ROLE_INNER;

	u64 address = dso__link_address(dso, location.address) + back;
	const struct frame_rule *rule = unwinder__rule(
		unwinder, locations__in(locations, dso, location.address + back - 1));

	if (starts_go_stack(location.name) || (rule && rule->is_outermost))
		return ROLE_START;
	if ((rule && rule->is_signal) || !is_text(binary, address))
		return ROLE_INNER;
	/* Only the maker of a stack leaves a function's start as a return address. */
	if (!follows_call(binary, arch, address) &&
	    starts_function(unwinder, arch, locations__in(locations, dso, location.address + back)))
		return ROLE_START;
	if (rule && rule->cfa.base == arch->frame_pointer)
		return ROLE_LINKED;
	return is_frameless(rule, arch) && never_returns(binary, arch, &location, address) ?
		       ROLE_START :
		       ROLE_INNER;
}

/* A routine that goes from one fiber to another is on neither's stack for a while. */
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

/* The running function has no return address to be judged by. */
static enum role look_up_leaf_role(struct unwinder *unwinder, u32 id)
{
	if (!unwinder->arch)
		return ROLE_INNER;

	const struct frame_rule *rule = unwinder__rule(unwinder, id);
	const struct location *location = locations__resolve(unwinder->locations, id);

	if (starts_go_stack(location->name) || switches_fibers(location, rule))
		return ROLE_START;
	return rule && rule->cfa.base == unwinder->arch->frame_pointer ? ROLE_LINKED : ROLE_INNER;
}

static enum role role_of(struct fibers *fibers, struct unwinder *unwinder, u32 id,
			 enum frame_use use)
{
	size_t slot = (size_t)id * FRAME_USE_COUNT + use;

	if (slot >= fibers->roles.len)
		vec__resize(&fibers->roles, slot + 1);
	if (!fibers->roles.items[slot])
		fibers->roles.items[slot] =
			use == FRAME_RUNNING ? look_up_leaf_role(unwinder, id) :
					       look_up_role(unwinder, id, use == FRAME_IN_CALL);
	return fibers->roles.items[slot];
}

bool fibers__reach_start(struct fibers *fibers, struct unwinder *unwinder, const u32 *frames,
			 size_t depth, enum frame_use callers, bool is_chain)
{
	enum role role = ROLE_INNER;

	/* What follows the first frame that is in no code is noise, and so is what follows a start.
	 */
	for (size_t at = 0; at < depth && role != ROLE_START; at++) {
		enum dso_kind kind = unwinder->locations->all.items[frames[at]].dso->kind;

		if (kind == DSO_UNKNOWN || kind == DSO_ANONYMOUS)
			return is_chain && role == ROLE_LINKED;
		role = role_of(fibers, unwinder, frames[at], at ? callers : FRAME_RUNNING);
	}
	return role == ROLE_START;
}
