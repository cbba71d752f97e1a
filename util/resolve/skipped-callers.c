// SPDX-License-Identifier: GPL-2.0-or-later
#include "resolve/skipped-callers.h"

#include "dwarf/cfi/step.h"
#include "elf/go.h"

#define X86_PROLOGUE "\x55\x48\x89\xe5" /* push %rbp; mov %rsp, %rbp */
#define PROLOGUE_REACH 32

/* The CFA of a PLT is a DWARF expression. One that needs the frame pointer fails on evaluation. */
static bool needs_no_frame(const struct frame_rule *rule, const struct arch *arch)
{
	s64 record;

	if (rule->is_outermost || (rule->cfa.base != arch->stack_pointer && !rule->cfa.operations))
		return false;
	/* arm64's CFI need not show that the frame pointer is in use. */
	return arch->pushed_by_call || !frame_rule__find_record(rule, arch, &record);
}

/* Scanning for the prologue is faster than a CFI look-up, and some compilers' CFI omits it. */
static bool has_run_prologue(const struct location *location)
{
	const struct elf_file *binary = location->dso->binary;

	if (!location->symbol || binary->header.e_machine != EM_X86_64)
		return false;

	struct cursor code = elf_file__read(binary, location->symbol->start,
					    min(location->offset, PROLOGUE_REACH));

	return code.left && memmem(code.next, code.left, X86_PROLOGUE, strlen(X86_PROLOGUE));
}

/* Go sets up a frame pointer in every non-leaf function. Only its cgo code is in .eh_frame. */
static bool is_go(struct dso *dso, const struct frame_rule *rule)
{
	return !rule->is_in_eh_frame && (dso__go_lines(dso)->file || go__built(dso->binary));
}

enum frame_pointer_use skipped_callers__look_up_frame_pointer(struct unwinder *unwinder, u32 id,
							      bool is_return)
{
	LOCK_DSO(locations__dso(unwinder->resolver->locations, id));
	struct location location = *locations__resolve(unwinder->resolver->locations, id);
	const struct arch *arch = unwinder->arch ? unwinder__arch(unwinder, id) : NULL;

	if (!arch || dso__in_kernel(location.dso) || has_run_prologue(&location))
		return FRAME_POINTER_KEPT;

	const struct frame_rule *rule =
		unwinder__rule(unwinder, locations__in(unwinder->resolver->locations, location.dso,
						       location.address - is_return));

	if (!rule || rule->is_signal)
		return rule ? FRAME_POINTER_OMITTED : FRAME_POINTER_KEPT;
	return rule->cfa.operations || !needs_no_frame(rule, arch) || is_go(location.dso, rule) ?
		       FRAME_POINTER_KEPT :
		       FRAME_POINTER_OMITTED;
}

/* The stack dump starts at the stack pointer, whose own value does not matter. */
static void start_frame(struct frame *frame, const struct unwinder *unwinder,
			const struct arch *arch, const struct sample *sample, u64 address,
			u64 offset)
{
	unwinder__read_registers(unwinder, arch, sample, frame);
	frame->values[arch->stack_pointer] += offset;
	frame->values[arch->program_counter] = address;
	frame->known |= 1ULL << arch->stack_pointer | 1ULL << arch->program_counter;
}

/* Returns the return address, or 0. A signal frame is too large for the small stack dump. */
static u64 step_to_caller(struct frame *frame, const struct frame_rule *rule,
			  const struct arch *arch)
{
	return rule && !rule->is_signal && frame__step(frame, rule, arch) ?
		       frame->values[arch->program_counter] :
		       0;
}

/* Goes on from a frame that is at a return address, while its functions are frameless. */
static void follow(struct skipped_callers *skipped, struct unwinder *unwinder, struct frame *frame,
		   const struct arch *arch, u64 next)
{
	for (u64 address = frame->values[arch->program_counter];;) {
		u32 id = resolver__locate_user(unwinder->resolver, address - 1);

		if (!skipped_callers__is_frameless(unwinder, id, false))
			return;
		address = step_to_caller(frame, unwinder__rule(unwinder, id), arch);
		skipped->is_incomplete = !address || skipped->count == UNWIND_MAX_SKIPPED;
		if (skipped->is_incomplete || address == next)
			return;
		skipped->addresses[skipped->count++] = address;
	}
}

static bool is_recursion(struct unwinder *unwinder, u32 callee, u32 caller)
{
	const struct symbol *symbol =
		locations__resolve(unwinder->resolver->locations, callee)->symbol;

	return symbol &&
	       symbol == locations__resolve(unwinder->resolver->locations, caller)->symbol;
}

void skipped_callers__find_first(struct skipped_callers *skipped, struct unwinder *unwinder,
				 const struct sample *sample, u64 address, u64 next)
{
	u32 id = resolver__locate_user(unwinder->resolver, address);

	skipped->count = skipped->searched = skipped->is_incomplete = 0;
	/*
	 * Without a stack dump or registers, skip the CFI look-up for a function that has a frame.
	 */
	if (!unwinder->arch || (!sample->user_stack.left && !sample->user_registers.left &&
				!skipped_callers__is_frameless(unwinder, id, false)))
		return;

	const struct frame_rule *rule = unwinder__rule(unwinder, id);
	const struct arch *arch = rule ? unwinder__arch(unwinder, id) : NULL;
	struct frame frame;

	if (!arch || !needs_no_frame(rule, arch))
		return;
	start_frame(&frame, unwinder, arch, sample, address, 0);

	u64 caller = step_to_caller(&frame, rule, arch);
	bool has_pushed = rule->cfa.offset != (s32)arch->pushed_by_call;

	if (!caller) {
		skipped->is_incomplete =
			has_pushed && skipped_callers__is_frameless(unwinder, id, false);
		return;
	}
	/*
	 * Go's CFI never shows its frame pointer, and since 6.12 the kernel adds a uprobe's caller.
	 */
	if (caller == next &&
	    (has_pushed || sample->event->attr.type > PERF_TYPE_SOFTWARE ||
	     !is_recursion(unwinder, id, resolver__locate_user(unwinder->resolver, caller - 1))))
		return;
	skipped->addresses[skipped->count++] = caller;
	follow(skipped, unwinder, &frame, arch, next);
}

static bool returns_by_link_register(struct unwinder *unwinder, u32 id)
{
	const struct frame_rule *rule = unwinder__rule(unwinder, id);
	enum frame_record state = unwinder__frame_record(unwinder, id);

	if (state == FRAME_RECORD_LINKED || (rule && (rule->is_signal || rule->is_outermost)))
		return false;
	return state != FRAME_RECORD_UNKNOWN ||
	       (rule && !frame_rule__formula(rule, unwinder->arch->return_address));
}

void skipped_callers__find_in_link_register(struct skipped_callers *skipped,
					    struct unwinder *unwinder, u32 id, u64 link_register)
{
	skipped->count = skipped->is_incomplete = 0;
	if (returns_by_link_register(unwinder, id)) {
		skipped->addresses[0] = link_register & ~unwinder__signature_mask(unwinder);
		skipped->count = !!link_register;
		skipped->is_incomplete = !link_register;
	} else if (unwinder__frame_record(unwinder, id) == FRAME_RECORD_UNKNOWN) {
		skipped->is_incomplete = !unwinder__is_sigreturn(unwinder, id) &&
					 skipped_callers__is_frameless(unwinder, id, false);
	}
}

/*
 * The call chain has no stack addresses, so search the stack dump for the frame's return address
 * and return the offset after it, or 0. An earlier call may have left a stale copy. A match is
 * surely live if it is the only one below the chain's next address, or if the frames below it are
 * small.
 */
static u64 find_frame(struct skipped_callers *skipped, struct cursor copy, u32 word_size,
		      u64 address, u64 next, bool is_near)
{
	u64 size = copy.left, found = 0, matches = 0;
	bool saw_next = false;

	for (cursor__bytes(&copy, skipped->searched); copy.left >= word_size && !saw_next;) {
		skipped->searched = size - copy.left;

		u64 word = word_size == sizeof(u64) ? cursor__u64(&copy) : cursor__u32(&copy);

		saw_next = matches && word == next;
		if (word == address && !saw_next && !matches++)
			found = size - copy.left;
	}
	return matches == 1 && (saw_next || is_near) ? found : 0;
}

void skipped_callers__find_later(struct skipped_callers *skipped, struct unwinder *unwinder,
				 const struct sample *sample, u64 address, u64 next,
				 bool follows_vdso)
{
	const struct arch *arch =
		unwinder__arch(unwinder, resolver__locate_user(unwinder->resolver, address - 1));
	u64 offset = arch ? find_frame(skipped, sample->user_stack, arch->word_size, address, next,
				       follows_vdso) :
			    0;
	struct frame frame;

	skipped->count = 0;
	skipped->is_incomplete = !offset;
	if (!offset)
		return;
	start_frame(&frame, unwinder, arch, sample, address, offset);
	follow(skipped, unwinder, &frame, arch, next);
}
