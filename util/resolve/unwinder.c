// SPDX-License-Identifier: GPL-2.0-or-later
#include "resolve/unwinder.h"

#include "base/text.h"
#include "dwarf/cfi/step.h"
#include "resolve/arm64-frames.h"

#define PLT_ENTRY 16
/* A frame that lies so far from the stack pointer is on another stack. */
#define STACK_REACH (4 << 20)

/* Where a 32-bit x86 signal frame has the registers, without and with SA_SIGINFO. */
#define I386_SIGNAL_REGISTERS 4
#define I386_RT_SIGNAL_REGISTERS 160
#define I386_SIGRETURN 0x80cd00000077b858ULL  /* pop %eax; mov $119, %eax; int $0x80 */
#define I386_RT_SIGRETURN 0x80cd000000adb8ULL /* mov $173, %eax; int $0x80 */

/* A sentinel for the arm64 rt_sigreturn trampoline, for which the vdso has no CFI. */
static const struct frame_rule arm64_signal_rule = { .is_signal = true };

/* A sentinel for code without CFI, which is unwound by its frame pointer in either word size. */
static const struct frame_rule no_cfi_rule;

/* A 64-bit x86 kernel runs 32-bit programs too. Returns NULL for a machine that cannot. */
static const struct arch *arch_of_32_bits(const struct unwinder *unwinder)
{
	return unwinder->arch && arch__is_x86(unwinder->arch) ? arch__of_machine(EM_386) : NULL;
}

/* Of a loaded dso; NULL if it has no code that the recorded machine runs. */
static const struct arch *arch_of_dso(const struct unwinder *unwinder, const struct dso *dso)
{
	u16 machine = dso->binary ? dso->binary->header.e_machine : EM_NONE;

	return machine == unwinder->arch->machine ? unwinder->arch :
	       machine == EM_386		  ? arch_of_32_bits(unwinder) :
						    NULL;
}

/* lld emits no CFI for PLT stubs, and no linker does on arm64. */
static bool is_in_plt(const struct elf_file *binary, const struct arch *arch, u64 address,
		      u32 *pushed)
{
	size_t section = elf_file__section_of(binary, address);
	const char *name = elf_file__section_name(binary, section);
	u64 offset = address - elf_file__section_address(binary, section);

	if (streq(name, ".plt") && arch__is_x86(arch))
		*pushed = arch->word_size * (offset < 6		? 1 :
					     offset < PLT_ENTRY ? 2 :
								  offset % PLT_ENTRY >= 11);
	else if (streq(name, ".plt"))
		*pushed =
			arm64_frames__pushed_in_plt(elf_file__section_at(binary, section), offset);
	return starts_with(name, ".plt") || streq(name, ".iplt");
}

/* The offset of the saved registers if @address is a sigreturn trampoline; else 0. */
static s32 i386_signal_registers(const struct elf_file *binary, u64 address)
{
	struct cursor bytes = elf_file__read(binary, address, sizeof(u64));
	u64 code = cursor__u64(&bytes);

	return code == I386_SIGRETURN		   ? I386_SIGNAL_REGISTERS :
	       code << 8 >> 8 == I386_RT_SIGRETURN ? I386_RT_SIGNAL_REGISTERS :
						     0;
}

/* Opening DWARF may mean decompressing megabytes, and few files have a .debug_frame. */
static bool may_have_debug_frames(const struct dso *dso)
{
	const struct elf_file *file = dso->symbol_file ?: dso->binary;

	return !elf_file__has_dwarf(file) || elf_file__section(file, ".debug_frame").left ||
	       elf_file__section(file, ".zdebug_frame").left;
}

/* With -X perf, Python calls each function through a copy of: sub $8, %rsp; call; add; ret. */
static const struct frame_rule *python_rule(struct unwinder *unwinder,
					    const struct location *location)
{
	if (location->offset < 4 || location->address + 1 == location->symbol->end)
		return frame_table__entry_rule(&unwinder->fallbacks, unwinder->arch, 0);
	return unwinder->python ?:
				  (unwinder->python =
				   frame_table__entry_rule(&unwinder->fallbacks, unwinder->arch, 8));
}

static const struct frame_rule *look_up_rule(struct unwinder *unwinder, u32 id)
{
	const struct dso_context *context = &unwinder->resolver->locations->dsos->context;
	const struct location *location = locations__resolve(unwinder->resolver->locations, id);
	struct dso *dso = location->dso;
	LOCK_DSO(dso);
	u64 address = dso__link_address(dso, location->address);
	const struct arch *arch = arch_of_dso(unwinder, dso);
	const struct frame_rule *rule;
	struct debuginfo *info;
	struct go_stack_use go;
	s32 signal_registers;
	u32 pushed = 0;

	if (dso__is_generated(dso) && unwinder->arch->machine == EM_X86_64 && location->name &&
	    starts_with(location->name, "py::"))
		return python_rule(unwinder, location);
	if (arch) {
		if (arch->machine == EM_AARCH64 && arm64_frames__is_sigreturn(dso->binary, address))
			return &arm64_signal_rule;
		/* Not every kernel's vdso has CFI for its sigreturn trampolines. */
		if (arch->machine == EM_386 &&
		    (signal_registers = i386_signal_registers(dso->binary, address + 1)))
			return frame_table__i386_signal_rule(&dso->frames, arch, signal_registers);
		if ((rule = frame_table__find(&dso->frames, dso->binary, address)))
			return rule;
		if (go_lines__find_stack_use(dso__go_lines(dso), address, &go))
			return go.size < 0 && !go.is_outermost ?
				       &no_cfi_rule :
				       frame_table__go_rule(&dso->frames, arch, max(go.size, 0),
							    go.is_outermost);
		if (is_in_plt(dso->binary, arch, address, &pushed) ||
		    (location->symbol && !location->offset))
			return frame_table__entry_rule(&dso->frames, arch, pushed);
		if (may_have_debug_frames(dso) && (info = dso__debuginfo(dso, context)) &&
		    (rule = frame_table__find_in_debug(&dso->frames, info, address)))
			return rule;
	}
	return &no_cfi_rule;
}

static const struct frame_rule *frame_pointer_rule(struct unwinder *unwinder,
						   const struct arch *arch)
{
	const struct frame_rule **rule = &unwinder->frame_pointer_rules[arch->word_size == 4];

	return *rule ?: (*rule = frame_table__frame_pointer_rule(&unwinder->fallbacks, arch));
}

/* Those of generated code may be the unwinder's own. */
static const struct frame_rule *find_shared_rule(struct unwinder *unwinder, u32 id)
{
	struct locations *locations = unwinder->resolver->locations;
	const struct frame_rule **shared =
		&locations->pages[id / LOCATIONS_PER_PAGE]->rules[id % LOCATIONS_PER_PAGE];
	const struct frame_rule *rule = __atomic_load_n(shared, __ATOMIC_ACQUIRE);

	if (rule)
		return rule;
	rule = look_up_rule(unwinder, id);
	if (!dso__is_generated(locations__dso(locations, id)))
		__atomic_store_n(shared, rule, __ATOMIC_RELEASE);
	return rule;
}

static inline const struct frame_rule *rule_of(struct unwinder *unwinder, u32 id)
{
	if (unlikely(id >= unwinder->rules.len))
		vec__resize(&unwinder->rules, id + 1ULL);
	if (unlikely(!unwinder->rules.items[id]))
		unwinder->rules.items[id] = find_shared_rule(unwinder, id);
	return unwinder->rules.items[id];
}

const struct frame_rule *unwinder__rule(struct unwinder *unwinder, u32 location)
{
	const struct frame_rule *rule = rule_of(unwinder, location);

	return rule == &no_cfi_rule ? NULL : rule;
}

const struct arch *unwinder__arch(const struct unwinder *unwinder, u32 location)
{
	return arch_of_dso(unwinder, locations__dso(unwinder->resolver->locations, location));
}

enum frame_record unwinder__frame_record(struct unwinder *unwinder, u32 id)
{
	if (unlikely(id >= unwinder->frame_records.len))
		vec__resize(&unwinder->frame_records, id + 1ULL);
	if (unlikely(!unwinder->frame_records.items[id])) {
		const struct location *location =
			locations__resolve(unwinder->resolver->locations, id);
		struct dso *dso = location->dso;
		LOCK_DSO(dso);

		unwinder->frame_records.items[id] =
			1 +
			(arch_of_dso(unwinder, dso) ?
				 arm64_frames__record_at(
					 dso->binary, dso__link_address(dso, location->address)) :
				 FRAME_RECORD_UNKNOWN);
	}
	return unwinder->frame_records.items[id] - 1;
}

void unwinder__read_registers(const struct unwinder *unwinder, const struct arch *arch,
			      const struct sample *sample, struct frame *frame)
{
	u64 recorded = sample->user_registers.left ? sample->event->attr.sample_regs_user : 0;
	u64 by_bit[64], mask = arch->word_size == 4 ? UINT32_MAX : UINT64_MAX;
	struct cursor values = sample->user_registers;

	*frame = (struct frame){ .stack = sample->user_stack,
				 .signature_mask = unwinder__signature_mask(unwinder),
				 .word_size = arch->word_size };
	for (u64 left = recorded; left; left &= left - 1)
		by_bit[__builtin_ctzll(left)] = cursor__u64(&values);
	for (u32 number = 0; number < arch->register_count; number++) {
		u32 bit = arch->registers[number].sample_bit;

		if (bit < 64 && recorded >> bit & 1) {
			frame->values[number] = by_bit[bit] & mask;
			frame->known |= 1ULL << number;
		}
	}
	frame->stack_start = frame->values[arch->stack_pointer];
}

/* A frame that does not lie above the last, or that repeats it, comes from a wrong guess. */
static bool step(struct unwinder *unwinder, struct frame *frame, const struct frame_rule *rule,
		 const struct arch *arch)
{
	u64 stack = frame->values[arch->stack_pointer], code = frame->values[arch->program_counter];

	frame->past_stack_dump = false;
	if (rule == &arm64_signal_rule)
		return arm64_frames__leave_signal(frame, arch);
	/* Some builds of Python's trampoline push and set the frame pointer instead. */
	if (unlikely(rule == unwinder->python) && frame->values[arch->frame_pointer] == stack)
		rule = &no_cfi_rule;
	if (!frame__step(frame, rule == &no_cfi_rule ? frame_pointer_rule(unwinder, arch) : rule,
			 arch))
		return false;
	return rule->is_signal || frame->values[arch->stack_pointer] > stack ||
	       (frame->values[arch->stack_pointer] == stack &&
		frame->values[arch->program_counter] != code);
}

/*
 * Restores the return address that a uretprobe replaced with its trampoline. If that call was left
 * by longjmp(), the uretprobe sample that is found belongs to a later call, so the caller's own
 * return address must be the same in both stacks.
 */
static bool unwind_trampoline(struct unwinder *unwinder, const struct sample *sample,
			      const struct arch *arch, struct frame *frame)
{
	u32 pc = arch->program_counter;
	struct uretprobe_hit hit;
	struct frame then;

	if (!uretprobe_returns__find_by_stack(&unwinder->returns, sample,
					      frame->values[arch->stack_pointer], &hit))
		return false;
	unwinder__read_registers(unwinder, arch, &hit.sample, &then);
	frame->values[pc] = then.values[pc] = hit.address;

	const struct frame_rule *rule =
		rule_of(unwinder, resolver__locate_user(unwinder->resolver, hit.address - 1));
	struct frame now = *frame;

	return rule->is_outermost ||
	       (step(unwinder, &now, rule, arch) && step(unwinder, &then, rule, arch) &&
		now.values[pc] == then.values[pc]);
}

/* Gives the location of the frame, which is @id unless it returns to the uretprobe trampoline. */
static u32 check_trampoline(struct unwinder *unwinder, const struct sample *sample,
			    const struct arch *arch, struct frame *frame, u32 id)
{
	const u64 *address = &frame->values[arch->program_counter];
	u32 exact = resolver__locate_user(unwinder->resolver, *address);

	if (!unwinder__is_trampoline(unwinder, exact))
		return id;
	return unwind_trampoline(unwinder, sample, arch, frame) ?
		       resolver__locate_user(unwinder->resolver, *address - 1) :
		       exact;
}

/*
 * Code that was interrupted may be where its CFI is wrong, or have none. Its instructions then say
 * whether the return address is in the link register or in a frame record.
 */
static const struct frame_rule *correct_arm64_rule(struct unwinder *unwinder, u32 id,
						   const struct frame_rule *rule)
{
	const struct arch *arch = unwinder->arch;

	if (rule->is_signal || rule->is_outermost)
		return rule;

	enum frame_record state = unwinder__frame_record(unwinder, id);
	bool is_saved = frame_rule__formula(rule, arch->return_address);

	if (state == FRAME_RECORD_LINKED && !is_saved)
		return &no_cfi_rule;
	/* With no record left, a rule that goes by x29 or restores only that is out of date. */
	if ((state == FRAME_RECORD_STORED && !is_saved) ||
	    (state == FRAME_RECORD_ABSENT &&
	     (rule == &no_cfi_rule || rule->cfa.base == arch->frame_pointer ||
	      (!is_saved && frame_rule__formula(rule, arch->frame_pointer)))))
		return unwinder->link_register ?:
						 (unwinder->link_register =
					  frame_table__entry_rule(&unwinder->fallbacks, arch, 0));
	return rule;
}

/* The rule to step by, for a frame that was reached by @previous, or is the first. */
static const struct frame_rule *prepare_arm64_step(struct unwinder *unwinder, struct frame *frame,
						   u32 id, const struct frame_rule *previous)
{
	const struct frame_rule *rule = rule_of(unwinder, id);

	if (!previous || previous->is_signal)
		return correct_arm64_rule(unwinder, id, rule);
	if (previous == &no_cfi_rule || previous == unwinder->link_register)
		arm64_frames__recover_stack_pointer(frame, rule, unwinder->arch);
	else
		arm64_frames__pop_return_address(frame, previous, unwinder->arch);
	return rule;
}

/* Why a step failed that had real CFI, not a frame-pointer guess. */
static enum stack_end classify_failure(const struct sample *sample, const struct frame *frame,
				       const struct frame_rule *rule, bool has_guessed)
{
	u64 copied = frame->stack.left, end = frame->stack_start + copied;
	u64 cfa = frame->values[FRAME_CFA], asked = sample->event->attr.sample_stack_user;
	bool is_cfa_known = frame__knows(frame, FRAME_CFA) && !has_guessed;

	/*
	 * The frame is on another stack: that of a fiber's creator, or the one that a signal left.
	 */
	if (is_cfa_known && cfa - rule->cfa.offset - frame->stack_start > STACK_REACH)
		return STACK_WHOLE;
	if (!frame->past_stack_dump)
		return STACK_NO_RULE;
	/*
	 * A call would have touched the page of its return address, so there the stack has ended.
	 */
	if (copied < asked && (!copied || end % SMALLEST_PAGE == 0))
		return copied && is_cfa_known && cfa - end <= SMALLEST_PAGE ? STACK_WHOLE :
									      STACK_UNTOUCHED_PAGE;
	/* A larger sample_stack_user would not help if there was no more to copy. */
	return copied < asked / 2 ? STACK_NO_RULE : STACK_COPY_TOO_SMALL;
}

/* @previous is the rule that led to the frame, or NULL for the first. */
static void note_address(struct unwinder *unwinder, u32 id, u64 address,
			 const struct frame_rule *previous)
{
	bool is_exact = !previous || previous->is_signal || unwinder__is_trampoline(unwinder, id) ||
			rule_of(unwinder, id)->is_signal;

	vec__push(unwinder->addresses, address - !is_exact);
}

/* Each frame would be a cache miss that waits for the last, but most lie where they did before. */
static void prefetch_frames(const struct unwinder *unwinder, const struct frame *frame)
{
	for (size_t i = 0; i < ARRAY_SIZE(unwinder->recent_frames); i++) {
		u64 offset = unwinder->recent_frames[i] - frame->stack_start;

		if (offset - 1 < frame->stack.left)
			prefetch(frame->stack.next + offset - 1);
	}
}

static inline bool read_word(const struct frame *frame, u64 address, u64 *value)
{
	u64 offset = address - frame->stack_start;

	if (offset >= frame->stack.left || frame->stack.left - offset < sizeof(*value))
		return false;
	memcpy(value, frame->stack.next + offset, sizeof(*value));
	return true;
}

/*
 * Appends the frames from @id on for as long as their rules are plain and their callers ordinary,
 * and at most @limit. It restores only the stack and frame pointers. Returns the first frame that
 * is left.
 */
static u32 take_plain_frames(struct unwinder *unwinder, struct frame *frame, u32 id, u32 limit,
			     u32_vec *frames)
{
	const struct arch *arch = unwinder->arch;
	u64 stack = frame->values[arch->stack_pointer], link = frame->values[arch->frame_pointer];
	u64 address = frame->values[arch->program_counter];
	const struct frame_rule *rule = rule_of(unwinder, id);

	while (rule->is_plain && limit--) {
		u64 cfa = (rule->cfa.base == arch->stack_pointer ? stack : link) + rule->cfa.offset;
		u64 return_address, saved_link = link;

		if (cfa <= stack || !read_word(frame, cfa - sizeof(u64), &return_address) ||
		    return_address % TRAMPOLINE_ALIGNMENT == 0 ||
		    (rule->frame_pointer_offset &&
		     !read_word(frame, cfa + rule->frame_pointer_offset, &saved_link)))
			break;

		u32 caller = resolver__locate_user(unwinder->resolver, return_address - 1);

		/* Only code has a plain rule, so the caller need not be checked. */
		rule = rule_of(unwinder, caller);
		if (!rule->is_plain)
			break;
		unwinder->recent_frames[frames->len % ARRAY_SIZE(unwinder->recent_frames)] = cfa;
		vec__push(frames, id);
		if (unlikely(unwinder->addresses))
			vec__push(unwinder->addresses, address - 1);
		id = caller;
		stack = cfa;
		link = saved_link;
		address = return_address;
	}
	frame->values[arch->stack_pointer] = stack;
	frame->values[arch->frame_pointer] = link;
	frame->values[arch->program_counter] = address;
	return id;
}

/* Without @is_exact, it may give STACK_END_COUNT: a rule needed a register that it had not
 * restored. */
static enum stack_end walk(struct unwinder *unwinder, const struct sample *sample, bool is_exact,
			   u32_vec *frames)
{
	const struct arch *narrow =
		sample->user_abi == PERF_SAMPLE_REGS_ABI_32 ? arch_of_32_bits(unwinder) : NULL;
	const struct arch *arch = narrow ?: unwinder->arch;
	struct locations *locations = unwinder->resolver->locations;
	struct frame frame;

	if (!arch)
		return STACK_NO_RULE;
	unwinder__read_registers(unwinder, arch, sample, &frame);
	if (!frame__knows(&frame, arch->program_counter) ||
	    !frame__knows(&frame, arch->stack_pointer))
		return STACK_NO_RULE;

	prefetch_frames(unwinder, &frame);

	u64 address = frame.values[arch->program_counter];
	u32 id = resolver__locate_user(unwinder->resolver, address);
	const struct frame_rule *rule = NULL;
	bool has_guessed = false, is_arm64 = arch->machine == EM_AARCH64;
	bool may_skip = !is_exact && !narrow && !frame.stack.swap, has_skipped = false;
	size_t end = frames->len + UNWIND_MAX_FRAMES;

	while (frames->len < end) {
		vec__push(frames, id);
		if (unlikely(unwinder->addresses))
			note_address(unwinder, id, address, rule);
		if (sample->user_abi != PERF_SAMPLE_REGS_ABI_64 && !narrow)
			break;
		if (unwinder__is_trampoline(unwinder, id))
			return STACK_RETURN_PROBE;
		rule = is_arm64 ? prepare_arm64_step(unwinder, &frame, id, rule) :
				  rule_of(unwinder, id);

		bool is_guess = rule == &no_cfi_rule;

		has_guessed |= is_guess;
		/* No call precedes a sigreturn trampoline, so use the exact address. */
		if (unlikely(rule->is_signal))
			frames->items[frames->len - 1] =
				resolver__locate_user(unwinder->resolver, address);
		if (rule->is_outermost || (is_guess && !frame.values[arch->frame_pointer]))
			return STACK_WHOLE;
		if (has_skipped && !is_guess && !rule->is_plain)
			return STACK_END_COUNT;
		if (!step(unwinder, &frame, rule, arch))
			return is_guess ? STACK_NO_RULE :
					  classify_failure(sample, &frame, rule, has_guessed);
		unwinder->recent_frames[frames->len % ARRAY_SIZE(unwinder->recent_frames)] =
			frame.values[FRAME_CFA];
		address = frame.values[arch->program_counter];
		if (!address)
			return STACK_WHOLE;
		id = resolver__locate_user(unwinder->resolver, address - !rule->is_signal);
		/*
		 * The uretprobe trampoline starts its page, so the byte before it is in another
		 * mapping.
		 */
		if (unlikely(address % TRAMPOLINE_ALIGNMENT == 0)) {
			if (has_skipped)
				return STACK_END_COUNT;
			id = check_trampoline(unwinder, sample, arch, &frame, id);
		} else if (may_skip && rule->is_plain &&
			   frame__knows(&frame, arch->frame_pointer) && frames->len < end) {
			size_t before = frames->len;

			id = take_plain_frames(unwinder, &frame, id, end - 1 - before, frames);
			address = frame.values[arch->program_counter];
			has_skipped |= frames->len > before;
		}
		/*
		 * With real CFI, this is the dummy return address at the base of a hand-made stack.
		 */
		if (!dso__has_code(locations__dso(locations, id)))
			return has_guessed ? STACK_NO_RULE : STACK_WHOLE;
	}
	return STACK_NO_RULE;
}

enum stack_end unwinder__walk(struct unwinder *unwinder, const struct sample *sample,
			      u32_vec *frames)
{
	size_t depth = frames->len, addresses = unwinder->addresses ? unwinder->addresses->len : 0;
	enum stack_end end = walk(unwinder, sample, false, frames);

	if (end != STACK_END_COUNT)
		return end;
	frames->len = depth;
	if (unwinder->addresses)
		unwinder->addresses->len = addresses;
	return walk(unwinder, sample, true, frames);
}

void unwinder__clear_caches(struct unwinder *unwinder)
{
	unwinder->rules.len = unwinder->frame_pointer_uses.len = unwinder->frame_records.len = 0;
}

void unwinder__free(struct unwinder *unwinder)
{
	vec__free(&unwinder->rules);
	vec__free(&unwinder->frame_pointer_uses);
	vec__free(&unwinder->frame_records);
	uretprobe_returns__clear(&unwinder->returns);
	frame_table__free(&unwinder->fallbacks);
}
