/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Finds the functions of a unit without decoding the other DIEs. libdw looks up an abbreviation
 * and walks its attributes for each DIE that it passes, which takes seconds for a kernel; here each
 * abbreviation becomes a short plan for stepping over such a DIE.
 */
#pragma once

#include "dwarf/internal.h"

struct skim_step {
	u32 bytes; /* of fixed-size attributes, stepped over first */
	u32 form;  /* then one attribute that has to be read; 0 for none */
};

struct skim_plan {
	u32 first_step, step_count;
	u32 tag;
	bool has_children, has_code;
};

/* It starts zeroed, and is used for one unit after another. */
struct skimmer {
	Dwarf *dwarf;
	struct cursor info, abbreviations;
	VEC(struct skim_plan) plans; /* by abbreviation code */
	VEC(struct skim_step) steps;

	u64_vec functions; /* offsets of the DIEs of those that have code, inlined or not */
	/* Outside C: from a function, type or namespace to the one that it is declared in. */
	struct hashmap parents;
};

void skimmer__run(struct skimmer *skimmer, Dwarf_Die *unit);
void skimmer__free(struct skimmer *skimmer);

/* Appends a hash of the base name of each file in a unit's line table, by file number. */
void skim__file_names(Dwarf_Die *unit, u32_vec *hashes);
