/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Finds the functions of a unit without decoding the other DIEs. libdw looks up an abbreviation
 * and walks its attributes for each DIE that it passes, which takes seconds for a kernel; here each
 * abbreviation becomes a short plan for stepping over such a DIE.
 */
#pragma once

#include "dwarf/internal.h"

struct skip_step {
	u32 bytes; /* of fixed-size attributes, stepped over first */
	u32 form;  /* then one attribute that has to be read; 0 for none */
};

struct abbrev_plan {
	u32 first_step, step_count;
	u32 tag;
	bool has_children, has_code;
};

/* It starts zeroed, and is used for one unit after another. */
struct die_scanner {
	Dwarf *dwarf;
	struct cursor info, abbreviations;
	VEC(struct abbrev_plan) plans; /* by abbreviation code */
	VEC(struct skip_step) steps;

	u64_vec functions; /* offsets of the DIEs of those that have code, inlined or not */
	/* Outside C: from a function, type or namespace to the one that it is declared in. */
	struct hashmap parents;
};

void die_scanner__run(struct die_scanner *scanner, Dwarf_Die *unit);
void die_scanner__free(struct die_scanner *scanner);
