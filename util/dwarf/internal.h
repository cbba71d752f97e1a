/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the files of this folder share. */
#pragma once

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "base/arena.h"
#include "base/hashmap.h"
#include "dwarf/debuginfo.h"
#include "dwarf/line-table.h"
#include "dwarf/scope.h"

struct function_range {
	u64 start, end;
	Dwarf_Die die;
};

struct unit_range {
	u64 start, end;
	u64 unit; /* the offset of its DIE */
};

/* A compilation unit that has been looked into. */
struct unit {
	Dwarf_Die die;	    /* which has the lines and the ranges */
	Dwarf_Die contents; /* the same, or its other half in a .dwo */
	bool has_ranges;
	VEC(struct function_range) ranges; /* of its out-of-line functions, sorted */
	struct hashmap parents;		   /* as in a skimmer; read with the ranges */
	struct line_table lines;
};

struct skeleton_copy {
	Elf *elf;
	Dwarf *dwarf;
};

struct debuginfo {
	struct elf_file *file;
	const struct elf_file *binary;
	const struct arch *arch;
	Dwarf *dwarf, *shared;
	Dwarf_CFI *eh_frame;
	const struct name_index *index;
	const char *missing;
	u64 fingerprint;	 /* 0 until it is asked for */
	struct package *package; /* NULL without a .dwp file */
	VEC(struct skeleton_copy) skeleton_copies;
	struct hashmap packed_units; /* their DIEs, by the Dwarf_CU of their skeleton */
	struct hashmap units;	     /* by the offset of their DIE */
	VEC(struct unit_range) unit_ranges;
	bool has_unit_ranges;
	struct hashmap parts; /* the addresses of symbols such as NAME.cold */
	bool has_parts, is_from_bolt;
	struct hashmap calls;	   /* what is inlined in a function, by the address of its DIE */
	struct hashmap file_names; /* by Dwarf_CU */
	Dwarf_CU *last_listed;
	u64 listed_to;	  /* libdw has read the headers of the units before this offset */
	bool is_pristine; /* the mapped file has not been patched, so its pages can be dropped */
	struct arena arena;
};

#define SCOPE_MAX_DEPTH 128
/* Only its own back end says so; through LLVM it passes for C. */
#define LANGUAGE_ZIG 0x27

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

/* Unpacks, in memory, the debug sections that libelf cannot. */
struct error *sections__unpack(struct elf_file *file, bool *changed);
/* Also relocates them. */
struct error *sections__prepare(struct elf_file *file, bool *changed);
/* The bytes of a debug section such as "info", as libdw sees them. */
struct cursor sections__get(Dwarf *dwarf, const char *name);

struct unit *debuginfo__unit(struct debuginfo *info, u64 offset);
/* Steps to the next unit that can be read. *@cu starts as NULL, and @type may be NULL. */
bool units__next(Dwarf *dwarf, Dwarf_CU **cu, u8 *type, Dwarf_Die *die);
/* A unit's other half in a .dwo or .dwp; else the unit itself, with a missing .dwo noted. */
Dwarf_Die units__contents(struct debuginfo *info, Dwarf_Die *unit);
/* The other half of a skeleton, from the package; cleared if it is not there. */
Dwarf_Die skeleton__find_in_package(struct debuginfo *info, Dwarf_Die *original);
/* Unless it is given that file, libdw opens whatever has its name. */
bool units__need_shared_file(Dwarf *dwarf);
bool unit__is_from_zig(struct unit *unit);
void unit__read_ranges(struct debuginfo *info, struct unit *unit);

/* The out-of-line function that holds @address, or NULL. @unit may be NULL. */
Dwarf_Die *unit__function_at(struct debuginfo *info, struct unit *unit, u64 address);
const struct scope *unit__scope_of_statement(struct debuginfo *info, struct unit *unit, u64 address,
					     const char *file, u32 line);
/* Returns @entry if the line table does not show where the prologue ends. */
u64 lines__end_of_prologue(struct debuginfo *info, struct unit *unit, Dwarf_Die *function,
			   u64 entry);

/* Whether @address is code that the linker kept. */
bool debuginfo__is_code(const struct debuginfo *info, u64 address);

#define die__for_each_child(child, parent)                                                 \
	for (Dwarf_Die child, *more_ = dwarf_child(parent, &child) ? NULL : &child; more_; \
	     more_ = dwarf_siblingof(&child, &child) ? NULL : &child)

static inline bool die__is_function(Dwarf_Die *die)
{
	return dwarf_tag(die) == DW_TAG_subprogram || dwarf_tag(die) == DW_TAG_inlined_subroutine;
}

static inline bool die__is_block(Dwarf_Die *die)
{
	int tag = dwarf_tag(die);

	return tag == DW_TAG_lexical_block || tag == DW_TAG_try_block || tag == DW_TAG_catch_block;
}

/* Appends "SCOPE::" for each scope around the DIE at @offset, by a skimmer's @parents. */
void die__add_scopes(Dwarf *dwarf, const struct hashmap *parents, u64 offset, struct buf *name);
/* These look through abstract origins and specifications. */
bool die__number(Dwarf_Die *die, unsigned int attribute, u64 *value);
bool die__flag(Dwarf_Die *die, unsigned int attribute);
const char *die__string(Dwarf_Die *die, unsigned int attribute);
bool die__reference(Dwarf_Die *die, unsigned int attribute, Dwarf_Die *target);
/* Finds DW_AT_decl_file or DW_AT_call_file, which a DIE may leave to those around it. */
bool die__file_attribute(Dwarf_Die *die, unsigned int attribute, Dwarf_Attribute *found);
/* The file that DW_AT_decl_file or DW_AT_call_file names, or NULL. */
const char *die__file(struct debuginfo *info, Dwarf_Die *die, unsigned int attribute);

bool die__entry(struct debuginfo *info, Dwarf_Die *die, u64 *address);
/* Whether functions may be declared inside types and namespaces in this unit. */
bool unit__has_nested_functions(Dwarf_Die *unit);
/* The type that @die's DW_AT_type names. */
struct type die__type(struct debuginfo *info, Dwarf_Die *die);
/* With @by_member, the language gives each member of a struct a register of its own. */
bool type__is_packed_in_register(const struct type *type, bool by_member);

/* Calls @visit on the children of every unit, and of their namespaces, until it returns true. */
bool debuginfo__search(struct debuginfo *info, bool (*visit)(Dwarf_Die *die, void *context),
		       void *context);

static inline u64 cursor__uleb(struct cursor *cursor)
{
	u64 value = 0;

	for (unsigned int shift = 0;; shift += 7) {
		u8 byte = cursor__u8(cursor);

		value |= shift < 64 ? (u64)(byte & 0x7f) << shift : 0;
		if (!(byte & 0x80))
			return value;
	}
}

static inline s64 cursor__sleb(struct cursor *cursor)
{
	size_t before = cursor->left;
	u64 value = cursor__uleb(cursor), bits = 7 * (before - cursor->left);
	u64 sign = bits && bits < 64 ? 1ULL << (bits - 1) : 0;

	return (value ^ sign) - sign;
}
