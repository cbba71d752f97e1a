// SPDX-License-Identifier: GPL-2.0-or-later
/* An ELF file with call frame information, whose last bytes also give registers and a stack. */
#include "machine/machine.h"
#include "resolve/skipped-callers.h"

#include "fuzz.h"

#define CODE 0x10000000ULL
#define STACK 0x7ff00000ULL
#define WORDS 256

/* Random words would point nowhere, so most are moved into the code or into the stack. */
static u64 next_word(struct cursor *tail)
{
	u16 bits = cursor__u16(tail);

	return bits & 0x8000 ? STACK + bits % (WORDS * 8) :
	       bits & 0x4000 ? bits * 0x0004000100010001ULL :
			       CODE + bits;
}

static void walk(struct unwinder *unwinder, u64 *words, u64 address)
{
	const struct arch *arch = unwinder->arch;
	struct event event = { .attr.sample_regs_user = (1ULL << FRAME_REGISTERS) - 1 };
	struct sample sample = {
		.event = &event,
		.user_abi = PERF_SAMPLE_REGS_ABI_64,
		.user_registers = cursor__of(words, FRAME_REGISTERS * sizeof(u64)),
		.user_stack = cursor__of(words + FRAME_REGISTERS, WORDS * sizeof(u64)),
	};
	AUTO_VEC u32_vec frames = {};
	struct skipped_callers skipped;

	words[arch->registers[arch->stack_pointer].sample_bit] = STACK;
	words[arch->registers[arch->program_counter].sample_bit] = address;
	unwinder__walk(unwinder, &sample, &frames);
	assert(frames.len && frames.len <= UNWIND_MAX_FRAMES);
	skipped_callers__find_first(&skipped, unwinder, &sample, address, words[0]);
	skipped_callers__find_later(&skipped, unwinder, &sample, words[FRAME_REGISTERS], words[0],
				    true);
}

struct error *fuzz(struct cursor input)
{
	GUARD(machine__free) struct machine machine = {};
	GUARD(locations__free) struct locations locations = { .dsos = &machine.dsos };
	GUARD(resolver__free) struct resolver resolver = {};
	GUARD(unwinder__free) struct unwinder unwinder = { .resolver = &resolver };
	u64 words[FRAME_REGISTERS + WORDS];
	size_t tail_size = ARRAY_SIZE(words) * sizeof(u16);
	struct cursor tail = cursor__slice(input, input.left - tail_size, tail_size);
	struct dso *dso = machine__map(&machine, &(struct mmap_record){ .start = CODE,
									.size = input.left,
									.path = fuzz__file(input),
									.executable = true });

	locations__init(&locations);
	resolver__init(&resolver, &locations);
	resolver__use(&resolver, machine__snapshot(&machine, threads__get(&machine.threads, 0, 0)));
	dso__load(dso, &machine.dsos.context);
	if (!dso->binary || !(unwinder.arch = arch__of_machine(dso->binary->header.e_machine)))
		return NULL;
	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		words[i] = next_word(&tail);
	for (u64 offset = 0; offset < input.left; offset += 1 + input.left / 200)
		walk(&unwinder, words, CODE + offset);
	return NULL;
}
