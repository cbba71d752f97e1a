// SPDX-License-Identifier: GPL-2.0-or-later
#include "arch/sample-registers.h"

#include <stdio.h>

#include "base/text.h"

#define X86 "x86_64 i?86"
#define ARM64 "aarch64* arm64"

/* In the order of each machine's asm/perf_regs.h. */
static const struct register_run {
	const char *machines; /* globs */
	u8 first_bit, bits;
	const char *names; /* a word for each bit, or one prefix for numbered registers */
	u8 first_number, bits_each;
} runs[] = {
	{ X86, 0, 16, .names = "AX BX CX DX SI DI BP SP IP FLAGS CS SS DS ES FS GS" },
	{ X86, 16, 8, "R", 8, 1 },
	{ X86, 32, 32, "XMM", 0, 2 },
	{ ARM64, 0, 30, "x", 0, 1 },
	{ ARM64, 30, 3, .names = "lr sp pc" },
	{ ARM64, 46, 1, .names = "vg" },
	{ "arm armv*", 0, 11, "r", 0, 1 },
	{ "arm armv*", 11, 5, .names = "fp ip sp lr pc" },
	{ "ppc*", 0, 32, "r", 0, 1 },
	{ "ppc*", 32, 13,
	  .names = "nip msr orig_r3 ctr link xer ccr softe trap dar dsisr sier mmcra" },
	{ "s390*", 0, 16, "R", 0, 1 },
	{ "s390*", 16, 16, "FP", 0, 1 },
	{ "s390*", 32, 2, .names = "MASK PC" },
	{ "riscv*", 0, 18, .names = "pc ra sp gp tp t0 t1 t2 s0 s1 a0 a1 a2 a3 a4 a5 a6 a7" },
	{ "riscv*", 18, 10, "s", 2, 1 },
	{ "riscv*", 28, 4, "t", 3, 1 },
};

/* It is empty past the last. */
static struct register_name word_at(const char *words, unsigned int index)
{
	struct register_name word;

	for (; index && *words; words++)
		index -= *words == ' ';
	snprintf(word.text, sizeof(word.text), "%.*s", (int)strcspn(words, " "), words);
	return word;
}

static bool is_for(const struct register_run *run, const char *arch)
{
	struct register_name glob;

	for (unsigned int i = 0; *(glob = word_at(run->machines, i)).text; i++)
		if (glob__matches(glob.text, arch))
			return true;
	return false;
}

struct register_name sample_register__name(const char *arch, unsigned int bit)
{
	struct register_name name = { "unknown" };

	for (const struct register_run *run = runs; run < runs + ARRAY_SIZE(runs); run++) {
		unsigned int index = bit - run->first_bit;

		if (index >= run->bits || !is_for(run, arch))
			continue;
		if (!run->bits_each)
			return word_at(run->names, index);
		snprintf(name.text, sizeof(name.text), "%.4s%u", run->names,
			 run->first_number + index / run->bits_each);
		break;
	}
	return name;
}
