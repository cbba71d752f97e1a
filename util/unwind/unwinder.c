// SPDX-License-Identifier: GPL-2.0-or-later
#include "unwind/unwinder.h"

#include "base/text.h"

#define PLT_ENTRY 16

/* Where the kernel puts the registers in an arm64 signal frame, from its stack pointer. */
#define ARM64_SIGNAL_REGISTERS 312
#define ARM64_SIGRETURN 0xd4000001d2801168ULL /* mov x8, #139; svc #0 */

/* Stands for the rule of that frame, for which the vdso has no call frame information. */
static const struct frame_rule arm64_signal_rule = { .is_signal = true };

/* lld describes no stub, and no linker does on arm64. */
static bool is_in_stub(const struct elf_file *binary, const struct arch *arch, u64 address,
		       u32 *pushed)
{
	size_t section = elf_file__section_of(binary, address);
	const char *name = elf_file__section_name(binary, section);
	u64 offset = address - elf_file__section_address(binary, section);

	if (streq(name, ".plt") && arch->machine == EM_X86_64)
		*pushed = offset < 6		   ? 8 :
			  offset < PLT_ENTRY	   ? 16 :
			  offset % PLT_ENTRY >= 11 ? 8 :
						     0;
	else if (streq(name, ".plt"))
		*pushed = offset && offset < 2ULL * PLT_ENTRY ? 16 : 0;
	return starts_with(name, ".plt") || streq(name, ".iplt");
}

static bool is_arm64_sigreturn(const struct elf_file *binary, u64 address)
{
	struct cursor code = elf_file__read(binary, ALIGN_UP(address, 4), sizeof(u64));

	return binary->header.e_machine == EM_AARCH64 && cursor__u64(&code) == ARM64_SIGRETURN;
}

/* Opening debug information may mean unpacking megabytes, and few files have these rules. */
static bool may_have_debug_frames(const struct dso *dso)
{
	const struct elf_file *file = dso->symbol_file ?: dso->binary;

	return !elf_file__has_dwarf(file) || elf_file__section(file, ".debug_frame").left ||
	       elf_file__section(file, ".zdebug_frame").left;
}

static const struct frame_rule *look_up_rule(struct unwinder *unwinder, u32 id)
{
	const struct dso_context *context = &unwinder->locations->machine->context;
	const struct location *location = locations__resolve(unwinder->locations, id);
	struct dso *dso = location->dso;
	u64 address = dso__link_address(dso, location->address);
	const struct frame_rule *rule;
	struct debuginfo *info;
	u32 pushed = 0;

	if (dso->binary && dso->binary->header.e_machine == unwinder->arch->machine) {
		if (is_arm64_sigreturn(dso->binary, address))
			return &arm64_signal_rule;
		if ((rule = frame_table__find(&dso->frames, dso->binary, address)))
			return rule;
		if (is_in_stub(dso->binary, unwinder->arch, address, &pushed) ||
		    (location->symbol && !location->offset))
			return frame_table__entry_rule(&unwinder->fallbacks, unwinder->arch,
						       pushed);
		if (may_have_debug_frames(dso) && (info = dso__debuginfo(dso, context)) &&
		    (rule = frame_table__find_in_debug(&dso->frames, info, address)))
			return rule;
	}
	if (!unwinder->linked)
		unwinder->linked = frame_table__linked_rule(&unwinder->fallbacks, unwinder->arch);
	return unwinder->linked;
}

static inline const struct frame_rule *rule_of(struct unwinder *unwinder, u32 id)
{
	if (unlikely(id >= unwinder->rules.len))
		vec__resize(&unwinder->rules, id + 1ULL);
	if (unlikely(!unwinder->rules.items[id]))
		unwinder->rules.items[id] = look_up_rule(unwinder, id);
	return unwinder->rules.items[id];
}

static void read_registers(const struct arch *arch, const struct sample *sample,
			   struct frame *frame)
{
	u64 mask = sample->user_registers.left ? sample->event->attr.sample_regs_user : 0;

	*frame = (struct frame){ .stack = sample->user_stack };
	for (u32 number = 0; number < arch->register_count; number++) {
		u64 bit = 1ULL << arch->registers[number].sample_bit;
		struct cursor value = sample->user_registers;

		if (!(mask & bit))
			continue;
		cursor__bytes(&value, sizeof(u64) * __builtin_popcountll(mask & (bit - 1)));
		frame->values[number] = cursor__u64(&value);
		frame->known |= 1ULL << number;
	}
	frame->stack_start = frame->values[arch->stack_pointer];
}

static bool leave_arm64_signal(struct frame *frame, const struct arch *arch)
{
	struct cursor saved = cursor__slice(frame->stack,
					    frame->values[arch->stack_pointer] -
						    frame->stack_start + ARM64_SIGNAL_REGISTERS,
					    arch->register_count * sizeof(u64));

	for (u32 number = 0; number < arch->register_count; number++)
		frame->values[number] = cursor__u64(&saved);
	frame->known = (1ULL << arch->register_count) - 1;
	frame->outran_stack |= saved.overrun;
	return !saved.overrun;
}

/* A frame that does not lie above the last, or that repeats it, comes from a wrong guess. */
static bool step(struct frame *frame, const struct frame_rule *rule, const struct arch *arch)
{
	u64 stack = frame->values[arch->stack_pointer], code = frame->values[arch->program_counter];

	frame->outran_stack = false;
	if (rule == &arm64_signal_rule)
		return leave_arm64_signal(frame, arch);
	if (!frame__step(frame, rule, arch))
		return false;
	return rule->is_signal || frame->values[arch->stack_pointer] > stack ||
	       (frame->values[arch->stack_pointer] == stack &&
		frame->values[arch->program_counter] != code);
}

enum stack_end unwinder__walk(struct unwinder *unwinder, struct thread *thread,
			      const struct sample *sample, u32_vec *frames)
{
	const struct arch *arch = unwinder->arch;
	struct locations *locations = unwinder->locations;
	struct frame frame;

	if (!arch)
		return STACK_NO_RULE;
	read_registers(arch, sample, &frame);
	if (!frame__knows(&frame, arch->program_counter) ||
	    !frame__knows(&frame, arch->stack_pointer))
		return STACK_NO_RULE;

	u64 address = frame.values[arch->program_counter];
	u32 id = locations__of(locations, thread, PERF_RECORD_MISC_USER, address);

	for (u32 depth = 0; depth < UNWIND_MAX_FRAMES; depth++) {
		vec__push(frames, id);
		if (sample->user_abi != PERF_SAMPLE_REGS_ABI_64)
			break;

		const struct frame_rule *rule = rule_of(unwinder, id);
		bool is_guess = rule == unwinder->linked;

		/* No call precedes the code that a signal handler returns to. */
		if (unlikely(rule->is_signal))
			frames->items[frames->len - 1] =
				locations__of(locations, thread, PERF_RECORD_MISC_USER, address);
		if (rule->is_outermost || (is_guess && !frame.values[arch->frame_pointer]))
			return STACK_WHOLE;
		if (!step(&frame, rule, arch))
			return frame.outran_stack && !is_guess ? STACK_COPY_TOO_SMALL :
								 STACK_NO_RULE;
		address = frame.values[arch->program_counter];
		if (!address)
			return STACK_WHOLE;
		id = locations__of(locations, thread, PERF_RECORD_MISC_USER,
				   address - !rule->is_signal);

		enum dso_kind kind = locations->all.items[id].dso->kind;

		if (kind == DSO_UNKNOWN || kind == DSO_ANONYMOUS)
			break;
	}
	return STACK_NO_RULE;
}

u64 unwinder__skipped_caller(struct unwinder *unwinder, const struct sample *sample, u32 location)
{
	const struct arch *arch = unwinder->arch;
	struct frame frame;

	if (!arch)
		return 0;

	const struct frame_rule *rule = rule_of(unwinder, location);

	if (rule->is_signal || rule->is_outermost || rule->cfa.base != arch->stack_pointer)
		return 0;
	/* On arm64 a function has made its frame once it has stored the link register. */
	for (u32 i = 0; i < rule->count && !arch->pushed_by_call; i++)
		if (rule->saved[i].target == arch->return_address)
			return 0;
	/* The copy starts at the stack pointer, whose own value does not matter. */
	read_registers(arch, sample, &frame);
	frame.known |= 1ULL << arch->stack_pointer;
	return frame__step(&frame, rule, arch) ? frame.values[arch->program_counter] : 0;
}

void unwinder__free(struct unwinder *unwinder)
{
	vec__free(&unwinder->rules);
	frame_table__free(&unwinder->fallbacks);
}
