/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The variables at a site, from DWARF or else from BTF. It starts zeroed. */
#pragma once

#include "probe/sites/site.h"

/* An argument of an SDT marker. */
struct marker_operand {
	const char *name;
	struct place place;
	struct type type;
};

struct variables {
	struct probe_target *target;
	const struct site *site;
	const struct scope *scope; /* NULL with BTF */
	variable_vec locals;	   /* the parameters first */
	struct type result;
	bool lacks_types; /* so the result is not known to be void */
	bool defers;	  /* a value that the kernel cannot reach is left to a BPF program */
	bool are_for_bpf; /* a user's program takes each as one number, a small struct as its bits
			   */
	const char *why_none; /* if not NULL, no variable is known here, and this says why */
	VEC(struct marker_operand) operands;
};

#define AUTO_VARIABLES GUARD(variables__free)

/* The error's message completes a sentence that starts with what was wanted. */
struct error *variables__open(struct variables *variables, struct probe_target *target,
			      struct site *site);
struct error *variables__find(const struct variables *variables, const char *name,
			      struct variable *variable);
/* Whether the function is a clone, such as NAME.isra, whose arguments may be rearranged. */
bool variables__are_of_clone(const struct variables *variables);
/* Without optimisation, each parameter has a stack slot. */
bool variables__look_optimised(const struct variables *variables);
/* The number of different addresses at which the target has a data symbol called @name. */
size_t variables__count_symbols(const struct probe_target *target, const char *name);
void variables__free(struct variables *variables);
