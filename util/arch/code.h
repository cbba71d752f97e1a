/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Machine code as a list of instructions. */
#pragma once

#include "arch/arch.h"
#include "arch/instruction.h"
#include "base/arena.h"
#include "base/cursor.h"
#include "base/error.h"

/* It starts zeroed and owns its instructions. */
struct code {
	bool skips_effects; /* may be set, to save the time that working them out takes */
	bool intel_syntax;  /* may be set with ->skips_effects */
	decoded_vec all;
	bool damaged; /* the length of an instruction is unknown, so what follows may be misread */
	struct arena arena;
};

#define AUTO_CODE GUARD(code__free)

/* Whoever cannot do without instructions asks this first. */
struct error *code__check_decoder(void);
/* Without a decoder it warns, once, and leaves the code empty and damaged. */
void code__decode(struct code *code, const struct arch *arch, struct cursor bytes, u64 address);
/* The instruction that starts at @address, or NULL. */
const struct instruction *code__at(const struct code *code, u64 address);
/* Puts the instructions of several code__decode() calls in the order of their addresses. */
void code__sort(struct code *code);
/* A quick look, without decoding: false means that @bytes has no direct call to @target. */
bool code__may_call(const struct arch *arch, struct cursor bytes, u64 address, u64 target);
void code__free(struct code *code);
