/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The variables at a site, from DWARF or else from BTF. It starts zeroed. */
#pragma once

#include "probe/sites/sites.h"

struct variables {
	struct probe_target *target;
	const struct site *site;
	const struct scope *scope; /* NULL with BTF */
	variable_vec locals;	   /* the parameters first */
	struct type result;
	bool defers; /* a value that the kernel cannot reach is left to a BPF program */
};

#define AUTO_VARIABLES GUARD(variables__free)

/* The error's message completes a sentence that starts with what was wanted. */
struct error *variables__open(struct variables *variables, struct probe_target *target,
			      struct site *site);
struct error *variables__find(const struct variables *variables, const char *name,
			      struct variable *variable);
/* Whether the compiler has made the function from another, and may have rearranged its arguments.
 */
bool variables__are_of_clone(const struct variables *variables);
/* Without optimisation, each parameter has a home in the frame. */
bool variables__look_optimised(const struct variables *variables);
/* Fails unless the register that a return probe reads is sure to hold the result. */
struct error *variables__check_result(const struct variables *variables);
/* As scope__locate(), but it knows the calling convention and the symbol table too. */
struct error *variables__locate(const struct variables *variables, const struct variable *variable,
				u64 offset, u64 size, struct place *place);
void variables__free(struct variables *variables);
