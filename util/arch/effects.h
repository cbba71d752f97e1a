/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What an instruction that capstone has decoded reads and writes. Private to decode.c. */
#pragma once

/* capstone 6 calls arm64 AArch64, and keeps the old names for those who ask. */
#define CAPSTONE_AARCH64_COMPAT_HEADER
/* pkg-config names the header's own folder, and so may find another copy than the system's. */
#if __has_include(<capstone.h>)
#include <capstone.h>
#else
#include <capstone/capstone.h>
#endif

#include "arch/arch.h"
#include "arch/instruction.h"
#include "base/library.h"

#define STRING_OF(number) #number
#define VERSIONED(name, number) name STRING_OF(number)
#define CAPSTONE_FUNCTIONS(X) \
	X(cs_version)         \
	X(cs_open)            \
	X(cs_option)          \
	X(cs_malloc) X(cs_disasm_iter) X(cs_regs_access) X(cs_reg_name) X(cs_free) X(cs_close)
DEFINE_LIBRARY(capstone, CAPSTONE_FUNCTIONS, VERSIONED("libcapstone.so.", CS_API_MAJOR),
	       VERSIONED("libcapstone", CS_API_MAJOR))

struct effects_reader {
	const struct capstone *lib;
	csh handle;
	const struct arch *arch;
	u16 numbers[max((int)X86_REG_ENDING, (int)ARM64_REG_ENDING)]; /* DWARF's, plus one */
};

struct effects effects__read(struct effects_reader *reader, const cs_insn *in, enum flow flow);
