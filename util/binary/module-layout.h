/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Where the sections of a loaded module are. Its file does not settle that, since the loader gives
 * sections such as .plt their size, and puts data where it likes. A section whose place is not
 * certain is left out, so that no address in it gets a name.
 */
#pragma once

#include "elf/file.h"
#include "elf/symtab.h"

struct placed_section {
	u64 address, size, link_address;
	size_t index;
};

/* It starts zeroed except for its first group of members. */
struct module_layout {
	const struct elf_file *file; /* NULL if the module has none, and so no layout */
	u64 start;		     /* of the mapping */

	VEC(struct placed_section) sections; /* by address */
};

/*
 * What sysfs says of the module, in the form that a recording keeps: a line with its address in
 * hex, and then "ADDRESS NAME" for each section. NULL if that is hidden, or if the module is not
 * loaded with this build-id. The caller frees it.
 */
char *module_layout__report(const char *name, const struct build_id *id);

/*
 * These take the @report of any load of this build, or NULL. The loader lays code out alike each
 * time. Without @unloads, the kernel keeps no __exit code.
 */
void module_layout__place_code(struct module_layout *layout, const char *report, bool unloads);
void module_layout__place_init(struct module_layout *layout, const char *report);
/* This takes a report from the recorded boot, and ignores it unless it is of this load. */
void module_layout__place_data(struct module_layout *layout, const char *report);

/* Whether one of the file's @symbols is a function that stays loaded, and has no place. */
bool module_layout__lacks_code(const struct module_layout *layout, const raw_symbol_vec *symbols);
/* Places such sections by the same functions in kallsyms, which are at their address plus @bias. */
void module_layout__place_by_symbols(struct module_layout *layout, const raw_symbol_vec *symbols,
				     const raw_symbol_vec *listed, u64 bias);

/* The address that the file's symbols and DWARF have for @address; itself if it is in no section.
 */
u64 module_layout__link_address(const struct module_layout *layout, u64 address);
/* Whether all code lies as far from the start as in the file. */
bool module_layout__is_as_linked(const struct module_layout *layout);
void module_layout__free(struct module_layout *layout);
