// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/arguments/variables.h"

#include <errno.h>

#include "base/suggest.h"
#include "dwarf/scope/location.h"
#include "dwarf/scope/variables.h"
#include "probe/spec/names.h"

bool variables__are_of_clone(const struct variables *variables)
{
	const struct site *site = variables->site;

	return site->symbol && site->symbol->name[name__stem_length(site->symbol->name)] == '.';
}

static struct error *open_btf(struct variables *variables, struct error *no_dwarf)
{
	struct probe_target *target = variables->target;
	const struct site *site = variables->site;
	const char *reason = NULL;

	if (target->kind == BINARY_USER || !site->symbol)
		return no_dwarf;
	if (site->offset)
		reason = "BTF describes only a function's entry";
	else if (variables__are_of_clone(variables))
		reason = "this is a clone, whose arguments the compiler has rearranged";
	else if (probe_target__count_named(target, site->function) > 1)
		reason =
			"several functions have this name, and BTF does not say which one it describes";
	else if (!kernel_types__function(probe_target__btf(target), site->function,
					 &variables->locals, &variables->result))
		reason = target->types.lacks_libbpf ? "this kperf was built without libbpf" :
						      "there is no BTF for this function";
	if (reason)
		return error__append(no_dwarf, "\nBTF cannot stand in: %s.", reason);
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
		variables->lacks_types = variables->result.kind == TYPE_VOID &&
					 !variables->locals.len &&
					 !scope__has_types(variables->scope);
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

size_t variables__count_symbols(const struct probe_target *target, const char *name)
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
	       scope__find_variable(variables->scope, name,
				    variables__count_symbols(variables->target, name), variable);
}

struct error *variables__find(const struct variables *variables, const char *name,
			      struct variable *variable)
{
	struct suggestions near = { .typed = name };
	const char *package = variables->scope ? scope__go_package(variables->scope) : NULL;
	AUTO_FREE char *in_package = package ? xasprintf("%s.%s", package, name) : NULL;

	if (variables->why_none)
		return error__coded(ENODATA, "%s", variables->why_none);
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

void variables__free(struct variables *variables)
{
	vec__free(&variables->locals);
	vec__free(&variables->operands);
}
