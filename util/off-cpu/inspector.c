// SPDX-License-Identifier: GPL-2.0-or-later
#include "off-cpu/inspector.h"

#include <sys/uio.h>

#include "base/clock.h"
#include "io/file.h"
#include "io/log.h"

/* As much as a sample can hold. */
#define STACK_BYTES (64 << 10)
/* kernel.perf_event_max_stack, unless it has been changed. */
#define DEFAULT_MAX_FRAMES 127

static enum thread_state read_state(struct thread_time *thread)
{
	/* As proc(5) numbers them. */
	enum {
		STATE = 3,
		PROCESSOR = 39
	};
	AUTO_FREE char *text = file__read_text("/proc/%d/task/%d/stat", thread->pid, thread->tid);
	char *rest = text ? strrchr(text, ')') : NULL;
	const char *state = rest ? (rest++, text__next_word(&rest)) : NULL, *field = state;

	if (!state || strchr("ZX", *state))
		return THREAD_UNKNOWN;
	for (int i = STATE; field && i < PROCESSOR; i++)
		field = text__next_word(&rest);
	if (field && thread->state == THREAD_UNKNOWN)
		thread->cpu = (s32)strtol(field, NULL, 10);
	return *state == 'R' ? THREAD_RUNNABLE : *state == 'D' ? THREAD_IN_IO : THREAD_SLEEPING;
}

/* The line is "running", or ends in the stack pointer and the program counter. */
static bool read_registers(const struct thread_time *thread, u64 *stack_pointer, u64 *address)
{
	AUTO_FREE char *text =
		file__read_text("/proc/%d/task/%d/syscall", thread->pid, thread->tid);

	*stack_pointer = *address = 0;
	for (char *rest = text, *word; rest && (word = text__next_word(&rest));) {
		*stack_pointer = *address;
		*address = strtoull(word, NULL, 16);
	}
	return *stack_pointer && *address;
}

/* The copy ends early at the end of the mapping. */
static void read_stack(int tid, u64 start, struct buf *copy)
{
	ssize_t size = process_vm_readv(
		tid, &(struct iovec){ buf__reserve(copy, STACK_BYTES), STACK_BYTES }, 1,
		&(struct iovec){ (void *)(uintptr_t)start, STACK_BYTES }, 1, 0);

	copy->len = max(size, 0);
}

static u64 distance_to_next(const raw_symbol_vec *symbols, const struct raw_symbol *symbol)
{
	for (const struct raw_symbol *next = symbol; next <= vec__last(symbols); next++)
		if (next->address != symbol->address)
			return next->address - symbol->address;
	return 0;
}

/* A frame is "NAME+OFFSET/SIZE", with " [MODULE]" after it. The size tells namesakes apart. */
static u64 find_kernel_frame(const struct inspector *inspector, const char *frame)
{
	const raw_symbol_vec *symbols = &inspector->kallsyms.symbols;
	AUTO_FREE char *copy = xstrdup(frame);
	char *rest = copy;
	const char *name = strsep(&rest, "+");
	u64 offset = rest ? strtoull(rest, &rest, 16) : 0, found = 0;

	if (!rest || *rest != '/')
		return 0;

	u64 size = strtoull(rest + 1, &rest, 16);
	const char *module = starts_with(rest, " [") ? strtok_r(rest, " []", &rest) : NULL;

	for (const struct raw_symbol *symbol =
		     hashmap__get_pointer(&inspector->by_name, hash__bytes(name, strlen(name)));
	     symbol; symbol = inspector->namesakes.items[symbol - symbols->items])
		if (streq(symbol->name, name) && streq(symbol->qualifier ?: "", module ?: "") &&
		    (!found || distance_to_next(symbols, symbol) == size))
			found = symbol->address + offset;
	return found;
}

static void index_functions(struct inspector *inspector)
{
	raw_symbol_vec *symbols = &inspector->kallsyms.symbols;

	/* Sizes are distances, and the kernel lists a module's symbols in any order. */
	symtab__sort(symbols);
	vec__resize(&inspector->namesakes, symbols->len);
	vec__for_each(symbol, symbols) {
		if (!symbol->is_code)
			continue;

		u64 hash = hash__bytes(symbol->name, strlen(symbol->name));

		inspector->namesakes.items[symbol - symbols->items] =
			hashmap__get_pointer(&inspector->by_name, hash);
		hashmap__set_pointer(&inspector->by_name, hash, symbol);
	}
}

void inspector__read_kallsyms(struct inspector *inspector)
{
	if (inspector->has_read_kallsyms)
		return;
	inspector->has_read_kallsyms = true;
	log__warn_error(kallsyms__read(&inspector->kallsyms, KALLSYMS_PATH));
	index_functions(inspector);
}

static u64 kernel_address(struct inspector *inspector, const char *frame)
{
	u32 id;

	inspector__read_kallsyms(inspector);
	if (inspector->kallsyms.hidden)
		return 0;
	if (intern__insert(&inspector->kernel_frames, frame, strlen(frame), &id))
		vec__push(&inspector->kernel_addresses, find_kernel_frame(inspector, frame));
	return inspector->kernel_addresses.items[id];
}

/* Each line is "[<0>] FRAME": the kernel gives names, but no addresses. */
static void add_kernel_frames(struct inspector *inspector, char *lines, struct saved_stack *stack)
{
	for (char *line; lines && (line = text__next_line(&lines));) {
		const char *frame = strchr(line, ' ');
		u64 address = frame ? kernel_address(inspector, frame + 1) : 0;

		if (!address)
			continue;
		if (!stack->ip) {
			stack->ip = address;
			stack->misc = PERF_RECORD_MISC_KERNEL;
			buf__u64(&stack->callchain, PERF_CONTEXT_KERNEL);
		}
		buf__u64(&stack->callchain, address);
	}
}

/* As the kernel would have: each frame has the next one's address, and a return address. */
static void follow_frame_pointers(const struct frame *frame, const struct arch *arch, u32 limit,
				  struct buf *chain)
{
	u64 at = frame->values[arch->frame_pointer];

	buf__u64(chain, PERF_CONTEXT_USER);
	buf__u64(chain, frame->values[arch->program_counter]);
	while (chain->len / sizeof(u64) < limit) {
		struct cursor link =
			cursor__slice(frame->stack, at - frame->stack_start, 2 * sizeof(u64));
		u64 next = cursor__u64(&link), address = cursor__u64(&link);

		if (link.overrun)
			return;
		buf__u64(chain, address & ~frame->signature_mask);
		at = next > at ? next : 0;
	}
}

static void add_registers(const struct frame *frame, const struct arch *arch, u64 mask,
			  struct saved_stack *stack)
{
	stack->user_abi = PERF_SAMPLE_REGS_ABI_64;
	for (; mask; mask &= mask - 1) {
		u64 value = 0;

		for (u32 i = 0; i < arch->register_count; i++)
			if (arch->registers[i].sample_bit == __builtin_ctzll(mask))
				value = frame->values[i];
		buf__u64(&stack->registers, value);
	}
}

static void add_user_frames(struct inspector *inspector, struct thread_time *thread,
			    struct frame *frame, const struct arch *arch)
{
	const struct event *event = inspector->tracker->writer.events->output;
	struct saved_stack *stack = &thread->inspection.stack;

	if (!stack->ip) {
		stack->ip = frame->values[arch->program_counter];
		stack->misc = PERF_RECORD_MISC_USER;
	}
	/* A 32-bit program has other registers, and gets only its innermost frame. */
	if (frame->stack_start <= UINT32_MAX)
		frame->stack.left = 0;
	frame->signature_mask = saved_stack__signature_mask(
		threads__get(&inspector->tracker->machine.threads, thread->pid, thread->tid)
			->space);

	struct recovered_frame found =
		frame_pointer__recover(&inspector->files, inspector->tracker, thread, *frame);
	bool can_unwind =
		event__is_unwound(event) && frame->stack.left && !found.needs_link_register;

	frame->values[arch->frame_pointer] = found.pointer;
	/* The link register is left 0, for which readers show an unknown caller. */
	if (can_unwind || found.needs_link_register)
		add_registers(frame, arch, event->attr.sample_regs_user, stack);
	if (!can_unwind)
		follow_frame_pointers(frame, arch,
				      event->attr.sample_max_stack ?: DEFAULT_MAX_FRAMES,
				      &stack->callchain);
	if (found.needs_link_register)
		return;
	buf__add(&stack->dump, frame->stack.next,
		 min(frame->stack.left, event->attr.sample_stack_user));
}

void inspector__inspect(struct inspector *inspector, struct thread_time *thread)
{
	const struct arch *arch = arch__native();
	struct inspection *found = &thread->inspection;
	AUTO_FREE char *kernel_frames = NULL;
	AUTO_BUF struct buf copy = {};
	u64 stack_pointer, address;
	bool has_user_frames = false;

	saved_stack__clear(&found->stack);
	found->from = clock__now() - inspector->clock_offset;
	found->state = read_state(thread);
	if (thread_state__is_blocked(found->state)) {
		has_user_frames = arch && read_registers(thread, &stack_pointer, &address);
		if (off_cpu_events__have_stacks(inspector->tracker->writer.events))
			kernel_frames =
				file__read_text("/proc/%d/task/%d/stack", thread->pid, thread->tid);
	}
	if (has_user_frames)
		read_stack(thread->tid, stack_pointer, &copy);
	found->to = clock__now() - inspector->clock_offset;
	add_kernel_frames(inspector, kernel_frames, &found->stack);
	if (!has_user_frames)
		return;

	struct frame frame = { .known = 1ULL << arch->stack_pointer | 1ULL << arch->program_counter,
			       .stack = cursor__of(copy.data, copy.len),
			       .stack_start = stack_pointer,
			       .word_size = arch->word_size };

	frame.values[arch->stack_pointer] = stack_pointer;
	frame.values[arch->program_counter] = address;
	add_user_frames(inspector, thread, &frame, arch);
}

void inspector__free(struct inspector *inspector)
{
	kallsyms__free(&inspector->kallsyms);
	hashmap__free(&inspector->by_name);
	vec__free(&inspector->namesakes);
	intern__free(&inspector->kernel_frames);
	vec__free(&inspector->kernel_addresses);
	code_files__free(&inspector->files);
}
