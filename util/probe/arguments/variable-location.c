// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/arguments/variable-location.h"

#include <errno.h>

#include "dwarf/scope/location.h"
#include "dwarf/scope/variables.h"
#include "probe/arguments/convention.h"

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
