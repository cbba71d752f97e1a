// SPDX-License-Identifier: GPL-2.0-or-later
#include "off-cpu/saved-stack.h"

#include <elf.h>

#include "arch/arch.h"
#include "data/records.h"

/* The size of a dump, its filled size and the weight. */
#define WORDS_AROUND_DUMP 3
#define LARGEST_RECORD (UINT16_MAX & ~7)

static void set_bytes(struct buf *to, const void *bytes, size_t size)
{
	to->len = 0;
	buf__add(to, bytes, size);
}

static struct cursor cursor_of(const struct buf *buf)
{
	return cursor__of(buf->data, buf->len);
}

void saved_stack__set(struct saved_stack *stack, const struct sample *sample)
{
	stack->misc = sample->misc;
	stack->ip = sample->ip;
	stack->user_abi = sample->user_abi;
	set_bytes(&stack->callchain, sample->callchain.next, sample->callchain.left);
	set_bytes(&stack->registers, sample->user_registers.next, sample->user_registers.left);
	set_bytes(&stack->dump, sample->user_stack.next, sample->user_stack.left);
}

static struct sample as_sample(const struct saved_stack *stack, const struct event *event)
{
	return (struct sample){ event,
				stack->ip,
				.misc = stack->misc,
				.callchain = cursor_of(&stack->callchain),
				.user_registers = cursor_of(&stack->registers),
				.user_stack = cursor_of(&stack->dump),
				.user_abi = stack->user_abi };
}

void saved_stack__copy(struct saved_stack *to, const struct saved_stack *from)
{
	struct sample sample = as_sample(from, NULL);

	saved_stack__set(to, &sample);
}

void saved_stack__clear(struct saved_stack *stack)
{
	saved_stack__set(stack, &(struct sample){});
}

void saved_stack__free(struct saved_stack *stack)
{
	buf__free(&stack->callchain);
	buf__free(&stack->registers);
	buf__free(&stack->dump);
}

static bool is_code(const struct address_space *space, u64 address)
{
	const struct map *map = address > UINT16_MAX ? address_space__find(space, address) : NULL;

	return map && map->is_code;
}

static u64 innermost_user_address(const struct sample *sample)
{
	const struct arch *arch = arch__native();
	u64 address = 0;

	for (struct cursor chain = sample->callchain; chain.left;)
		if (cursor__u64(&chain) == (u64)PERF_CONTEXT_USER)
			return cursor__u64(&chain);
	if (arch)
		sample__user_register(sample, arch->registers[arch->program_counter].sample_bit,
				      &address);
	return address;
}

void saved_stack__point_at_user_code(struct saved_stack *stack, const struct event *event,
				     const struct address_space *space)
{
	struct sample sample = as_sample(stack, event);
	u64 address = innermost_user_address(&sample);

	if (!is_code(space, address))
		return;
	stack->ip = address;
	stack->misc = PERF_RECORD_MISC_USER;
}

u64 saved_stack__signature_mask(const struct address_space *space)
{
	const struct arch *arch = arch__native();

	return arch && arch->machine == EM_AARCH64 ? address_space__signature_mask(space) : 0;
}

static u64 hash_code_addresses(u64 hash, struct cursor words, size_t size,
			       const struct address_space *space)
{
	u64 address_bits = ~saved_stack__signature_mask(space);

	for (u64 index = 0; words.left >= size; index++) {
		u64 word = size == sizeof(u32) ? cursor__u32(&words) : cursor__u64(&words);

		word &= address_bits;
		if (is_code(space, word))
			hash = hash__u64(hash__u64(hash + index) ^ word);
	}
	return hash;
}

u64 saved_stack__hash(const struct saved_stack *stack, const struct address_space *space)
{
	struct cursor chain = cursor_of(&stack->callchain);
	u64 hash = hash__u64(stack->ip);
	/* Beside a call chain there are no registers to tell the size of a word. */
	bool is_narrow = stack->user_abi ? stack->user_abi == PERF_SAMPLE_REGS_ABI_32 :
					   stack->ip <= UINT32_MAX;

	for (u64 entry; chain.left && (entry = cursor__u64(&chain)) != (u64)PERF_CONTEXT_USER;)
		hash = hash__u64(hash ^ entry);
	hash = hash_code_addresses(hash, chain, sizeof(u64), space);
	hash = hash_code_addresses(hash, cursor_of(&stack->registers), sizeof(u64), space);
	return hash_code_addresses(hash, cursor_of(&stack->dump),
				   is_narrow ? sizeof(u32) : sizeof(u64), space);
}

static void add_dump(struct buf *out, const struct buf *dump, size_t room)
{
	size_t size = min(dump->len, room);

	buf__u64(out, ALIGN_UP(size, 8));
	buf__add(out, dump->data, size);
	buf__fill(out, 0, -size % 8);
	if (size)
		buf__u64(out, size);
}

void saved_stack__encode(const struct saved_stack *stack, const struct time_span *span,
			 const struct event *event, struct buf *out)
{
	size_t start = record__start(out, PERF_RECORD_SAMPLE, stack->misc ?: PERF_RECORD_MISC_USER);
	const struct {
		u64 id, ip;
		s32 pid, tid;
		u64 time;
		s32 cpu, reserved;
		u64 period, depth;
	} head = { *event->ids.items,
		   stack->ip,
		   span->pid,
		   span->tid,
		   span->end,
		   span->cpu,
		   .period = span->length,
		   stack->callchain.len / sizeof(u64) };

	buf__add(out, &head, sizeof(head));
	buf__add(out, stack->callchain.data, stack->callchain.len);
	if (event__has(event, PERF_SAMPLE_REGS_USER)) {
		buf__u64(out, stack->user_abi);
		buf__add(out, stack->registers.data, stack->registers.len);
	}
	if (event__has(event, PERF_SAMPLE_STACK_USER))
		add_dump(out, &stack->dump,
			 LARGEST_RECORD - (out->len - start) - WORDS_AROUND_DUMP * sizeof(u64));
	buf__u64(out, span->state);
	record__finish(out, start);
}
