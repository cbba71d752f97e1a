/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The inside of a scope, for the modules of this directory. The debuginfo owns every scope. */
#pragma once

#include "dwarf/internal.h"

struct scope {
	struct debuginfo *info;
	struct unit *unit;
	u64 address;
	bool at_entry; /* of ->dies[->function] */
	u32 depth;
	u32 frame;	  /* the out-of-line function */
	u32 function;	  /* the function, perhaps an inlined one, whose variables are visible */
	Dwarf_Die dies[]; /* outermost first */
};
