// SPDX-License-Identifier: GPL-2.0-or-later
#include "arch/arch.h"

#include <elf.h>
#include <sys/utsname.h>

#include "base/text.h"

static const struct arch_register x86_64_registers[] = {
	{ "ax", 80, 0 },   { "dx", 96, 3 },   { "cx", 88, 2 },	 { "bx", 40, 1 },
	{ "si", 104, 4 },  { "di", 112, 5 },  { "bp", 32, 6 },	 { "sp", 152, 7 },
	{ "r8", 72, 16 },  { "r9", 64, 17 },  { "r10", 56, 18 }, { "r11", 48, 19 },
	{ "r12", 24, 20 }, { "r13", 16, 21 }, { "r14", 8, 22 },	 { "r15", 0, 23 },
	{ "ip", 128, 8 },
};

/* A 32-bit program runs under a 64-bit kernel, which keeps its registers in the same places. */
static const struct arch_register i386_registers[] = {
	{ "ax", 80, 0 }, { "cx", 88, 2 },  { "dx", 96, 3 },  { "bx", 40, 1 },  { "sp", 152, 7 },
	{ "bp", 32, 6 }, { "si", 104, 4 }, { "di", 112, 5 }, { "ip", 128, 8 },
};

#define X(n)                       \
	{                          \
		"x" #n, (n)*8, (n) \
	}

static const struct arch_register arm64_registers[] = {
	X(0),
	X(1),
	X(2),
	X(3),
	X(4),
	X(5),
	X(6),
	X(7),
	X(8),
	X(9),
	X(10),
	X(11),
	X(12),
	X(13),
	X(14),
	X(15),
	X(16),
	X(17),
	X(18),
	X(19),
	X(20),
	X(21),
	X(22),
	X(23),
	X(24),
	X(25),
	X(26),
	X(27),
	X(28),
	X(29),
	{ "lr", 240, 30 },
	{ "sp", 248, 31 },
	{ "pc", 256, 32 },
};

static const struct arch arches[] = {
	{
		EM_X86_64,
		"x86_64",
		x86_64_registers,
		ARRAY_SIZE(x86_64_registers),
		.word_size = 8,
		.stack_pointer = 7,
		.frame_pointer = 6,
		.return_address = 16,
		.program_counter = 16,
		.pushed_by_call = 8,
		.code_address_mask = UINT64_MAX,
		.arguments = { 5, 4, 1, 2, 8, 9 },
		.argument_count = 6,
		.result_address_is_argument = true,
	},
	{
		EM_386,
		"i386",
		i386_registers,
		ARRAY_SIZE(i386_registers),
		.word_size = 4,
		.stack_pointer = 4,
		.frame_pointer = 5,
		.return_address = 8,
		.program_counter = 8,
		.pushed_by_call = 4,
		.code_address_mask = UINT32_MAX,
		.result_address_is_argument = true,
	},
	{
		EM_AARCH64,
		"aarch64",
		arm64_registers,
		ARRAY_SIZE(arm64_registers),
		.word_size = 8,
		.stack_pointer = 31,
		.frame_pointer = 29,
		.return_address = 30,
		.program_counter = 32,
		.code_address_mask = (1ULL << 52) - 1,
		.arguments = { 0, 1, 2, 3, 4, 5, 6, 7 },
		.argument_count = 8,
	},
};

bool arch__is_x86(const struct arch *arch)
{
	return arch->machine == EM_X86_64 || arch->machine == EM_386;
}

const struct arch *arch__of_machine(u16 machine)
{
	for (size_t i = 0; i < ARRAY_SIZE(arches); i++)
		if (arches[i].machine == machine)
			return &arches[i];
	return NULL;
}

const struct arch *arch__of_name(const char *name)
{
	name = streq(name, "arm64") ? "aarch64" : name;
	for (size_t i = 0; i < ARRAY_SIZE(arches); i++)
		if (streq(arches[i].name, name))
			return &arches[i];
	return NULL;
}

const struct arch *arch__native(void)
{
#if defined(__x86_64__)
	return arch__of_machine(EM_X86_64);
#elif defined(__aarch64__)
	return arch__of_machine(EM_AARCH64);
#else
	struct utsname names = {};

	uname(&names);
	return arch__of_name(names.machine);
#endif
}
