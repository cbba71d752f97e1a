// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/arguments/variables.h"

#include <errno.h>

#include "base/suggest.h"
#include "probe/arguments/convention.h"
#include "probe/flow/result-use.h"

bool variables__are_of_clone(const struct variables *variables)
{
	const struct site *site = variables->site;

	return site->symbol && site->symbol->name[name__stem_length(site->symbol->name)] == '.';
}

static struct error *open_btf(struct variables *variables, struct error *no_dwarf)
{
	struct probe_target *target = variables->target;
	const struct site *site = variables->site;
	const char *obstacle = NULL;

	if (target->kind == BINARY_USER || !site->symbol)
		return no_dwarf;
	if (site->offset)
		obstacle = "BTF describes only a function's entry";
	else if (variables__are_of_clone(variables))
		obstacle = "this is a clone, whose arguments the compiler has rearranged";
	else if (probe_target__count_named(target, site->function) > 1)
		obstacle =
			"several functions have this name, and BTF does not say which one it describes";
	else if (!kernel_types__function(target, site->function, &variables->locals,
					 &variables->result))
		obstacle = "there is no BTF for this function";
	if (obstacle)
		return error__append(no_dwarf, "\nBTF cannot stand in: %s.", obstacle);
	error__free(no_dwarf);
	return NULL;
}

struct error *variables__open(struct variables *variables, struct probe_target *target,
			      struct site *site)
{
	*variables = (struct variables){ target, site, .scope = site__scope(target, site) };
	if (variables->scope) {
		scope__variables(variables->scope, false, &variables->locals);
		variables->result = scope__result_type(variables->scope);
		return NULL;
	}
	if (debuginfo__missing_file(target->debug.info))
		return error__coded(ENODATA, "needs debug information from %s, which is missing",
				    debuginfo__missing_file(target->debug.info));
	return open_btf(
		variables,
		probe_target__need_debug(target) ?:
						   error__coded(
							   ENODATA,
							   "needs debug information, and there is none for the code at %#" PRIx64,
							   site->address));
}

static size_t count_symbols(const struct probe_target *target, const char *name)
{
	AUTO_PATTERN struct name_pattern pattern = {};
	AUTO_VEC u64_vec addresses = {};

	name_pattern__init(&pattern, name);
	vec__for_each(symbol, &target->symbols)
		if (!symbol->is_code && name_pattern__match(&pattern, symbol->name) &&
		    !vec__contains(&addresses, symbol->address))
			vec__push(&addresses, symbol->address);
	return addresses.len;
}

static bool find_in_scope(const struct variables *variables, const char *name,
			  struct variable *variable)
{
	return scope__find_variable(variables->scope, name, 0, variable) ||
	       scope__find_variable(variables->scope, name, count_symbols(variables->target, name),
				    variable);
}

struct error *variables__find(const struct variables *variables, const char *name,
			      struct variable *variable)
{
	struct suggestions near = { .typed = name };
	const char *package = variables->scope ? scope__go_package(variables->scope) : NULL;
	AUTO_FREE char *in_package = package ? xasprintf("%s.%s", package, name) : NULL;

	if ((variables->scope && find_in_scope(variables, name, variable)) ||
	    (in_package && find_in_scope(variables, in_package, variable)))
		return NULL;
	vec__for_each(local, &variables->locals) {
		*variable = *local;
		if (streq(local->name, name))
			return NULL;
	}
	vec__for_each(local, &variables->locals)
		suggestions__consider(&near, local->name);

	struct error *err = error__coded(ENODATA, "is not a %s here",
					 variables->scope ? "variable" : "parameter");

	if (near.count)
		return suggestions__offer(&near, "", err);
	if (variables->scope)
		return error__append(err, "; 'kperf probe -V' lists those there are");
	return error__append(err, ", and BTF knows no other variables. Any other %s",
			     variables->target->debug_error->message);
}

bool variables__look_optimised(const struct variables *variables)
{
	struct place place;

	vec__for_each(local, &variables->locals) {
		AUTO_ERROR struct error *err =
			local->is_parameter ? scope__locate(variables->scope, local, 0, 1, &place) :
					      NULL;

		if (local->is_parameter && (err ? err->code != EAGAIN : !place.in_memory))
			return true;
	}
	return false;
}

/*
 * A compiler drops the result of a private function if no caller uses it. At best it records that
 * the signature has changed somehow, and LLVM often not even that, so the code has to tell.
 */
static bool may_lack_result(const struct variables *variables)
{
	const struct raw_symbol *symbol = variables->site->symbol;
	const struct scope *scope = variables->scope;

	if (!symbol || !scope)
		return false;
	if (strstr(symbol->name, ".isra") || scope__has_private_convention(scope))
		return result_use__find(variables->target, symbol->address) != RESULT_IN_USE;
	return symbol->binding == STB_LOCAL && scope__is_from_llvm(scope) &&
	       variables__look_optimised(variables) &&
	       result_use__find(variables->target, symbol->address) == RESULT_NOT_READ;
}

struct error *variables__check_result(const struct variables *variables)
{
	const struct type *result = &variables->result;
	const struct scope *scope = variables->scope;

	if (result->kind == TYPE_VOID)
		return error__coded(ENODATA, "has no value: the function returns nothing");
	if (result->kind == TYPE_FLOAT)
		return error__coded(ENOTSUP,
				    "is in a floating-point register, which a probe cannot read");
	if (result->size > 8)
		return error__coded(ENOTSUP,
				    "is larger than the register that a return probe reads");
	if (scope && (!scope__packs_result(scope) ||
		      (result->kind == TYPE_STRUCT && !convention__returns_struct(variables))))
		return error__coded(
			ENOTSUP, "is not returned whole in the register that a return probe reads");
	if (may_lack_result(variables))
		return error__coded(
			ENOTSUP,
			"may be optimised away, since no caller is seen to use it; %%ax, or %%x0 on arm64, reads the register regardless");
	return NULL;
}

static struct error *place_by_symbol(const struct variables *variables,
				     const struct variable *variable, u64 offset,
				     struct place *place)
{
	const char *name = scope__linkage_name(variable);
	bool is_unique =
		count_symbols(variables->target, name) == 1; /* the linker may have made it local */

	vec__for_each(symbol, &variables->target->symbols) {
		if (!symbol->is_code && (symbol->binding != STB_LOCAL || is_unique) &&
		    strncmp(symbol->name, name, strlen(name)) == 0 &&
		    strchr("@", symbol->name[strlen(name)])) {
			*place = (struct place){ BASE_ADDRESS, symbol->address,
						 .offset = (s64)offset, .in_memory = true };
			return NULL;
		}
	}
	if (variables->target->kind != BINARY_MODULE)
		return error__coded(ENODATA, "is defined outside %s, or was optimised away",
				    variables->target->title);
	*place = (struct place){ BASE_SYMBOL, .symbol = name, .offset = (s64)offset,
				 .in_memory = true };
	return NULL;
}

struct error *variables__locate(const struct variables *variables, const struct variable *variable,
				u64 offset, u64 size, struct place *place)
{
	if (!variables->scope) {
		if (offset % 8 + size > 8)
			return error__coded(ENOTSUP,
					    "is spread over two registers; name its members");
		return convention__place(variables, variable, offset, place) ?
			       NULL :
			       error__coded(
				       ENOTSUP,
				       "comes after an argument whose place BTF does not tell");
	}

	AUTO_ERROR struct error *err =
		variable->is_parameter ?
			convention__locate(variables, variable, offset, size, place) :
			scope__locate(variables->scope, variable, offset, size, place);

	if (err && err->code == ENOENT)
		return place_by_symbol(variables, variable, offset, place);
	return take(err);
}

void variables__free(struct variables *variables)
{
	vec__free(&variables->locals);
}
