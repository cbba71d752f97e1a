// SPDX-License-Identifier: GPL-2.0-or-later
#include "dwarf/scope/variables.h"

#include "base/text.h"
#include "dwarf/die.h"
#include "dwarf/file-names.h"
#include "dwarf/scope/internal.h"
#include "dwarf/scope/types.h"
#include "dwarf/units.h"
#include "elf/demangle.h"

_Static_assert(sizeof(Dwarf_Die) <= sizeof(((struct variable *)0)->handle), "the handle must fit");

static bool is_variable(Dwarf_Die *die)
{
	return (dwarf_tag(die) == DW_TAG_variable || dwarf_tag(die) == DW_TAG_formal_parameter);
}

static struct variable make_variable(struct debuginfo *info, Dwarf_Die *die, bool is_global)
{
	struct variable variable = {
		.name = dwarf_diename(die) ?: "",
		.type = die__type(info, die),
		.is_parameter = dwarf_tag(die) == DW_TAG_formal_parameter &&
				!die__flag(die, DW_AT_variable_parameter),
		.is_global = is_global,
		.is_artificial = die__flag(die, DW_AT_artificial),
	};

	memcpy(variable.handle, die, sizeof(*die));
	return variable;
}

static bool has_abstract_origin(const struct variable *variable, Dwarf_Die *abstract)
{
	Dwarf_Die die;

	memcpy(&die, variable->handle, sizeof(die));
	return die__reference(&die, DW_AT_abstract_origin, &die) && die.addr == abstract->addr;
}

static void add_children(struct debuginfo *info, Dwarf_Die *parent, variable_vec *variables)
{
	die__for_each_child(child, parent) {
		if (is_variable(&child))
			vec__push(variables, make_variable(info, &child, false));
		else if (dwarf_tag(&child) == DW_TAG_GNU_formal_parameter_pack &&
			 dwarf_tag(parent) != dwarf_tag(&child))
			add_children(info, &child, variables);
	}
}

/* A copy of a function lists only what survived, in any order. Its origin lists all, in order. */
static void add_block(struct debuginfo *info, Dwarf_Die block, variable_vec *variables)
{
	AUTO_VEC variable_vec own = {}, declared = {};
	Dwarf_Attribute attribute;
	Dwarf_Die origin, die;

	add_children(info, &block, &own);
	if (dwarf_formref_die(dwarf_attr(&block, DW_AT_abstract_origin, &attribute), &origin))
		add_children(info, &origin, &declared);
	vec__for_each(abstract, &declared) {
		struct variable *found = vec__push(variables, *abstract);

		memcpy(&die, abstract->handle, sizeof(die));
		vec__for_each(copy, &own) {
			if (copy->name && has_abstract_origin(copy, &die)) {
				*found = *copy;
				copy->name = NULL;
				break;
			}
		}
	}
	vec__for_each(copy, &own)
		if (copy->name)
			vec__push(variables, *copy);
}

static bool has_value(Dwarf_Die *die)
{
	return dwarf_hasattr(die, DW_AT_location) ||
	       dwarf_hasattr_integrate(die, DW_AT_const_value);
}

static void add_globals(struct debuginfo *info, Dwarf_Die *parent, int depth,
			variable_vec *variables)
{
	die__for_each_child(child, parent) {
		if (dwarf_tag(&child) == DW_TAG_variable && dwarf_diename(&child))
			vec__push(variables, make_variable(info, &child, true));
		else if ((dwarf_tag(&child) == DW_TAG_namespace ||
			  dwarf_tag(&child) == DW_TAG_module) &&
			 depth < SCOPE_MAX_DEPTH)
			add_globals(info, &child, depth + 1, variables);
	}
}

void scope__variables(const struct scope *scope, bool globals, variable_vec *variables)
{
	for (u32 i = scope->function; i < scope->depth; i++)
		add_block(scope->info, scope->dies[i], variables);
	if (globals)
		add_globals(scope->info, &scope->unit->contents, 0, variables);
}

struct global_search {
	const char *name;      /* without its namespaces */
	const char *qualified; /* NULL if it had none */
	bool is_unique;
	Dwarf_Die found;
	const char *file; /* that it must be in, for Zig, whose units hold many files; or NULL */
};

static bool has_name(Dwarf_Die *die, const struct global_search *search)
{
	if (dwarf_tag(die) != DW_TAG_variable || !streq(dwarf_diename(die) ?: "", search->name))
		return false;

	const char *mangled = die__string(die, DW_AT_linkage_name);
	AUTO_FREE char *full =
		search->qualified && mangled ? demangle(mangled, DEMANGLE_NAME) : NULL;

	return !full || ends_with(full, search->qualified);
}

static bool take_visible(Dwarf_Die *die, void *context)
{
	struct global_search *search = context;

	/* A declaration will do, since the symbol table has the address. */
	if (!has_name(die, search) ||
	    !(die__flag(die, DW_AT_external) || (search->is_unique && has_value(die))))
		return false;
	search->found = *die;
	return true;
}

static bool take_copy(Dwarf_Die *die, void *context)
{
	Dwarf_Die *abstract = context, origin;

	if (dwarf_tag(die) != DW_TAG_variable ||
	    !die__reference(die, DW_AT_abstract_origin, &origin) || origin.addr != abstract->addr)
		return false;
	*abstract = *die;
	return true;
}

static void search_unit(struct debuginfo *info, Dwarf_Die *unit, struct global_search *search)
{
	AUTO_VEC variable_vec globals = {};
	Dwarf_Die die;

	add_globals(info, unit, 0, &globals);
	vec__for_each(global, &globals) {
		memcpy(&die, global->handle, sizeof(die));
		if (has_name(&die, search) && !dwarf_hasattr(&die, DW_AT_abstract_origin) &&
		    (!search->file || search->file == die__file(info, &die, DW_AT_decl_file)) &&
		    (!search->found.addr || !has_value(&search->found)))
			search->found = die;
	}
}

/*
 * With gcc's link-time optimisation, the unit that has the code mixes the statics of many files.
 * The function's own file is where its origin is, and its variables' addresses are in copies.
 */
static void search_origin_unit(const struct scope *scope, struct global_search *search)
{
	Dwarf_Die function = scope->dies[scope->function], origin_unit;

	for (int i = 0;
	     i < SCOPE_MAX_DEPTH && die__reference(&function, DW_AT_abstract_origin, &function);
	     i++)
		continue;
	if (function.cu == scope->unit->contents.cu ||
	    !dwarf_diecu(&function, &origin_unit, NULL, NULL))
		return;
	search_unit(scope->info, &origin_unit, search);
	if (search->found.addr && !has_value(&search->found))
		debuginfo__search(scope->info, take_copy, &search->found);
}

static bool find_global(const struct scope *scope, const char *name, size_t symbols,
			struct variable *variable)
{
	const char *colon = strrchr(name, ':');
	struct global_search search = { colon ? colon + 1 : name, colon ? name : NULL,
					.is_unique = symbols == 1 };

	if (dwarf_srclang(&scope->unit->contents) == LANGUAGE_ZIG)
		search.file = scope__function(scope).file;
	search_origin_unit(scope, &search);
	if (!search.found.addr)
		search_unit(scope->info, &scope->unit->contents, &search);
	if (!search.found.addr &&
	    !(symbols && debuginfo__search(scope->info, take_visible, &search)))
		return false;
	*variable = make_variable(scope->info, &search.found, true);
	return true;
}

bool scope__find_variable(const struct scope *scope, const char *name, size_t symbols,
			  struct variable *variable)
{
	AUTO_VEC variable_vec locals = {};

	scope__variables(scope, false, &locals);
	while (locals.len--) {
		*variable = locals.items[locals.len];
		if (streq(variable->name, name))
			return true;
	}
	return find_global(scope, name, symbols, variable);
}

const char *scope__linkage_name(const struct variable *variable)
{
	Dwarf_Die die;

	memcpy(&die, variable->handle, sizeof(die));
	return die__string(&die, DW_AT_linkage_name) ?: variable->name;
}
