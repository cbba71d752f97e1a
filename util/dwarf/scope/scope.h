/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * An address as the source sees it: the function and the lexical blocks around it. The debuginfo
 * owns every scope. A host is the out-of-line function that holds inlined code.
 */
#pragma once

#include "arch/place.h"
#include "dwarf/debuginfo.h"
#include "dwarf/scope/index.h"
#include "elf/type.h"

struct scope;

/* These return NULL if the debug information has nothing there. */
const struct scope *scope__of_instance(struct debuginfo *info, const struct instance *instance);
/* The scope of the out-of-line function that starts at @start, at an @address inside it. */
const struct scope *scope__of_address(struct debuginfo *info, u64 start, u64 address);
/* The scope of the function, perhaps an inlined one, that a statement belongs to. */
const struct scope *scope__of_statement(struct debuginfo *info, u32 unit, u64 address,
					const char *file, u32 line);
/* The same, in the unit that @scope is in. */
const struct scope *scope__of_statement_in(const struct scope *scope, u64 address, const char *file,
					   u32 line);
/* The scope of the out-of-line function of a unit that holds @address. */
const struct scope *scope__of_host(struct debuginfo *info, u32 unit, u64 address);
/* The same function at another address, which with @is_entry is where an inlined copy starts. */
const struct scope *scope__at(const struct scope *scope, u64 address, bool is_entry);
/* The out-of-line function that the scope is in, at its entry. */
const struct scope *scope__host(const struct scope *scope);
/* The same function, once its frame is set up. */
const struct scope *scope__after_prologue(const struct scope *scope);

struct scope_function {
	const char *name;
	const char *file;     /* where it is defined; may be NULL */
	const char *comp_dir; /* what that is relative to; may be NULL */
	u32 line;
	u64 die; /* as in its instance */
	u64 entry;
	bool is_inlined;
};

struct scope_function scope__function(const struct scope *scope);
/* The column of the function's name in its definition, or 0. */
u32 scope__function_column(const struct scope *scope);
u64 scope__address(const struct scope *scope);
/* Whether it is the first instruction of a function that has the C calling convention. */
bool scope__at_standard_entry(const struct scope *scope);
/* False for what -g1 gives, where every function looks as if it returned nothing. */
bool scope__has_types(const struct scope *scope);
struct type scope__result_type(const struct scope *scope);
/* Whether the compiler says that it has dropped or changed parameters, or the result. */
bool scope__has_private_convention(const struct scope *scope);
/* Whether a small result comes back in one integer register, laid out as it is in memory. */
bool scope__packs_result(const struct scope *scope);
bool scope__is_from_llvm(const struct scope *scope);
/* NULL outside Go. */
const char *scope__go_package(const struct scope *scope);
