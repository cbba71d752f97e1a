/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The inside of a debuginfo, for the modules under dwarf/. Lookups fill in its tables on first use,
 * so it serves one thread at a time.
 */
#pragma once

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "arch/arch.h"
#include "base/arena.h"
#include "base/hashmap.h"
#include "dwarf/line-table.h"
#include "dwarf/split-files.h"
#include "elf/file.h"

struct function_range {
	u64 start, end;
	Dwarf_Die die;
};

struct unit_range {
	u64 start, end;
	u64 unit; /* the offset of its DIE */
};

/* A compilation unit, with what has been read from it so far. */
struct unit {
	Dwarf_Die die;	    /* which has the lines and the ranges */
	Dwarf_Die contents; /* the same, or the split unit in a .dwo or .dwp */
	bool has_ranges;
	VEC(struct function_range) ranges; /* of its out-of-line functions, sorted */
	struct hashmap parents;		   /* see struct die_scanner */
	struct line_table lines;
};

struct skeleton_copy {
	Elf *elf;
	Dwarf *dwarf;
};

struct package {
	const char *path;
	struct dwp *dwp; /* NULL until it is needed, or if it cannot be read */
	bool is_opened, is_used;
};

/* See split-units.h. */
struct split_units {
	struct split_paths paths;
	VEC(struct package) packages;
	VEC(struct skeleton_copy) skeleton_copies;
	struct hashmap found; /* their DIEs, by the Dwarf_CU of their skeleton */
	split_file_vec files; /* that they came from */
};

struct debuginfo {
	struct elf_file *file;
	const struct elf_file *binary;
	const struct arch *arch;
	Dwarf *dwarf, *shared;
	Dwarf_CFI *eh_frame;
	const struct name_index *index;
	const char *missing;
	u64 fingerprint; /* 0 until it is asked for */
	struct split_units split;
	struct hashmap units; /* by the offset of their DIE */
	VEC(struct unit_range) unit_ranges;
	bool has_unit_ranges;
	struct hashmap parts; /* the addresses of symbols such as NAME.cold */
	bool has_parts, is_from_bolt, knows_folded;
	struct hashmap folded_starts, folded_units; /* see folded-code.h */
	struct hashmap calls;	   /* what is inlined in a function, by the address of its DIE */
	struct hashmap file_names; /* by Dwarf_CU */
	Dwarf_CU *last_listed;
	u64 listed_to;	   /* libdw has read the headers of the units before this offset */
	bool is_unpatched; /* the mapped file has not been patched, so its pages can be dropped */
	struct arena arena;
};

#define SCOPE_MAX_DEPTH 128
/* DW_LANG_Zig. Only Zig's own back end writes it; through LLVM the language is C. */
#define LANGUAGE_ZIG 0x27

/* Whether @address is code that the linker kept. */
static inline bool debuginfo__is_code(const struct debuginfo *info, u64 address)
{
	if (info->file->header.e_type == ET_REL)
		return true;
	/* What the linker threw away is left at address 0, or a little after it. */
	vec__for_each(segment, &info->file->segments)
		if (segment->executable && address - segment->address < segment->memory_size)
			return address >= sizeof(Elf64_Ehdr);
	return false;
}
