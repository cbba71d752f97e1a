// SPDX-License-Identifier: GPL-2.0-or-later
#include "dwarf/scope/producer.h"

#include "base/text.h"
#include "dwarf/die.h"
#include "dwarf/scope/internal.h"
#include "dwarf/scope/types.h"

static const char *producer_of(const struct scope *scope)
{
	return die__string(&scope->unit->contents, DW_AT_producer) ?: "";
}

enum producer scope__producer(const struct scope *scope)
{
	const char *name = producer_of(scope);

	if (starts_with(name, "GNU C") || starts_with(name, "GNU GIMPLE"))
		return PRODUCER_GCC;
	if (starts_with(name, "zig"))
		return PRODUCER_ZIG;
	return strstr(name, "clang") && !strstr(name, "rustc") ? PRODUCER_CLANG : PRODUCER_OTHER;
}

bool scope__is_optimised(const struct scope *scope)
{
	Dwarf_Die function = scope->dies[scope->frame];
	bool is_optimised = false;

	if (!starts_with(producer_of(scope), "GNU"))
		return die__flag(&function, DW_AT_call_all_calls) ||
		       die__flag(&function, DW_AT_GNU_all_call_sites);
	for (const char *flag = producer_of(scope); (flag = strstr(flag, " -O")); flag++)
		is_optimised = !starts_with(flag, " -O0");
	return is_optimised;
}

bool scope__passes_as_integers(const struct scope *scope, const struct type *type)
{
	return scope__producer(scope) != PRODUCER_ZIG && type__is_packed_in_register(type, false);
}

bool scope__is_rust(const struct scope *scope)
{
	return dwarf_srclang(&scope->unit->contents) == DW_LANG_Rust;
}

enum passing scope__result_passing(const struct scope *scope)
{
	struct type result = scope__result_type(scope);

	return type__passing(&result);
}
