// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/arguments/variable-location.h"

#include <errno.h>

#include "dwarf/scope/location.h"
#include "dwarf/scope/variables.h"
#include "probe/arguments/convention.h"
#include "probe/flow/result-use.h"

/*
 * A compiler drops the result of a static function if no caller uses it. At best it records that
 * the signature has changed, and LLVM often does not, so the code has to be checked.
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

struct error *variable_location__check_result(const struct variables *variables)
{
	const struct type *result = &variables->result;
	const struct scope *scope = variables->scope;

	if (variables->lacks_types)
		return error__coded(ENODATA, "has no type in the debug information; build with -g");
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
	bool is_unique = variables__count_symbols(variables->target, name) ==
			 1; /* the linker may have made it local */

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

struct error *variable_location__find(const struct variables *variables,
				      const struct variable *variable, u64 offset, u64 size,
				      struct place *place)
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
