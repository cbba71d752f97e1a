// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/search/function-match.h"

#include <errno.h>

#include "base/suggest.h"
#include "dwarf/scope/statements.h"

static int compare_sites(const void *left, const void *right)
{
	const struct site *a = left, *b = right;

	return compare(a->address, b->address) ?: compare(a->symbol, b->symbol);
}

static void match_symbols(struct function_match *match, const struct probe_target *target)
{
	vec__for_each(symbol, &target->symbols) {
		enum name_match found = name_pattern__match(&match->pattern, symbol->name);

		if (!found || (symbol->type == STT_NOTYPE && match->pattern.mode == NAME_GLOB))
			continue;
		if (!symbol->is_code)
			match->variable = symbol->name;
		else if (found == MATCH_PIECE ||
			 (symtab__is_part_name(symbol->name) && !strchr(match->pattern.typed, '.')))
			match->piece = symbol->name;
		else
			vec__push(&match->symbols,
				  { symbol->address, symbol->name, .symbol = symbol });
	}
}

/* gcc gives the parts of a coroutine its name, and its frame as their parameter. */
static bool resumes_coroutine(const char *name)
{
	return strstr(name, ".Frame");
}

static void match_functions(struct function_match *match, const struct name_index *index)
{
	name_index__for_each(function, index)
		if (name_pattern__match(&match->pattern, index->names + function->name) ==
			    MATCH_ENTRY &&
		    !resumes_coroutine(index->names + function->name)) {
			match->is_dropped |= !function->count;
			if (function->count)
				vec__push(&match->functions, function);
		}
}

/* NAME@VERSION, NAME@@VERSION and NAME@plt are symbols; anything else after an @ is a file. */
static bool match_version(struct function_match *match, struct probe_target *target,
			  const struct probe_spec *spec)
{
	const char *at = strstr(spec->function, "@@"), *version = at ? at + 2 : spec->file;
	AUTO_FREE char *name =
		xstrndup(spec->function, at ? (size_t)(at - spec->function) : SIZE_MAX);
	AUTO_PATTERN struct name_pattern pattern = {};

	if (!version || target->kind != BINARY_USER)
		return false;
	name_pattern__init(&pattern, name);
	vec__for_each(symbol,
		      streq(version, "plt") ? probe_target__stubs(target) : &target->symbols) {
		const char *suffix = strrchr(symbol->name, '@');
		const char *own = suffix ? suffix + 1 : symbol->qualifier;
		bool is_old = suffix ? suffix[-1] != '@' : symbol->is_old_version;

		if (own && symbol->is_code && streq(own, version) && !(at && is_old) &&
		    name_pattern__match(&pattern, symbol->name) == MATCH_ENTRY)
			vec__push(&match->symbols,
				  { symbol->address, symbol->name, .symbol = symbol });
	}
	return match->symbols.len || at;
}

static bool defined_in(const struct scope *scope, const char *file)
{
	const char *path = scope ? scope__function(scope).file : NULL;

	return path && source__matches(path, file);
}

bool function__is_defined_in(struct probe_target *target, const struct indexed_function *function,
			     const char *file)
{
	return function->file == name_index__hash_file(file) &&
	       defined_in(scope__of_instance(target->debug.info,
					     &target->debug.index.instances[function->first]),
			  file);
}

static struct error *list_versions(const struct function_match *match, struct error *err)
{
	size_t count = 0;

	vec__for_each(site, &match->symbols)
		if (site->symbol->qualifier)
			error__append(err, "%s%s", count++ ? ", " : " (it has ",
				      site->symbol->qualifier);
	return error__append(err, "%s", count ? ")" : "");
}

static struct error *keep_those_in_file(struct function_match *match, struct probe_target *target,
					const struct probe_spec *spec)
{
	size_t symbols = 0, functions = 0;

	if (!probe_target__index(target))
		return error__append(list_versions(match, error__new("'%s' has no version '%s'",
								     spec->function, spec->file)),
				     ", and finding it by its file %s",
				     target->debug_error->message);
	vec__for_each(site, &match->symbols)
		if (defined_in(site__scope(target, site), spec->file))
			match->symbols.items[symbols++] = *site;
	vec__for_each(function, &match->functions)
		if (function__is_defined_in(target, *function, spec->file))
			match->functions.items[functions++] = *function;

	if (!symbols && !functions)
		return list_versions(
			match,
			error__new("no function '%s' in %s is defined in %s, or has that version",
				   spec->function, target->title, spec->file));
	match->symbols.len = symbols;
	match->functions.len = functions;
	return NULL;
}

static void consider(struct suggestions *near, const struct name_pattern *pattern,
		     const char *symbol)
{
	AUTO_FREE char *readable = name__readable(symbol, pattern->parameters);

	suggestions__consider(near, readable);
}

/* Functions of that name in another scope, or with other parameters, are nearer than any typo. */
static void consider_same_name(struct suggestions *near, const struct name_pattern *pattern,
			       const struct probe_target *target)
{
	AUTO_PATTERN struct name_pattern last = {};

	if (!*pattern->substring || !strpbrk(pattern->typed, ":<("))
		return;
	name_pattern__init(&last, pattern->substring);
	vec__for_each(symbol, &target->symbols) {
		for (last.mode = NAME_FULL; last.mode < NAME_GLOB; last.mode++) {
			if (!symbol->is_code || near->count == SUGGESTIONS_MAX ||
			    name_pattern__match(&last, symbol->name) != MATCH_ENTRY)
				continue;

			AUTO_FREE char *name = name__readable(symbol->name, pattern->parameters);
			bool is_new = true;

			for (size_t i = 0; i < near->count; i++)
				is_new &= !streq(near->names[i], name);
			if (is_new)
				near->names[near->count++] = take(name);
		}
	}
}

static struct error *not_found(const struct function_match *match, struct probe_target *target,
			       const char *name)
{
	const struct name_index *index = probe_target__index(target);
	struct suggestions near = { .typed = name };
	bool is_plain = !strchr(name, '@');

	if (match->piece)
		return error__new(
			"'%s' has no entry of its own in %s; probe '%s' for the part of it that was "
			"not inlined",
			name, target->title, match->piece);
	if (match->is_dropped)
		return error__new(
			"'%s' has no code of its own in %s: the linker has dropped it, or folded it into equal code",
			name, target->title);
	if (match->variable && match->pattern.mode != NAME_GLOB)
		return error__new("'%s' is a variable in %s, not a function", name, target->title);
	consider_same_name(&near, &match->pattern, target);
	vec__for_each(symbol, &target->symbols) {
		AUTO_FREE char *versioned = is_plain ? NULL : name__versioned(symbol);

		if (symbol->is_code && versioned)
			suggestions__consider(&near, versioned);
		else if (symbol->is_code && !starts_with(symbol->name, "__pfx_"))
			consider(&near, &match->pattern, symbol->name);
	}
	if (index)
		name_index__for_each(function, index)
			if (function->count)
				consider(&near, &match->pattern, index->names + function->name);

	bool any_near = near.count;
	struct error *err = suggestions__offer(
		&near, "", error__coded(ENOENT, "no function '%s' in %s", name, target->title));

	if (debuginfo__missing_file(target->debug.info))
		error__append(err, "\nIts debug information is incomplete: %s is missing.",
			      debuginfo__missing_file(target->debug.info));
	else if (!index && !any_near)
		error__append(err, "\nAn inlined or stripped function %s",
			      target->debug_error->message);
	return err;
}

struct error *function_match__find(struct function_match *match, struct probe_target *target,
				   const struct probe_spec *spec)
{
	name_pattern__init(&match->pattern, spec->function);
	match->pattern.keeps_mangled = target->keeps_mangled;
	if (match_version(match, target, spec))
		return match->symbols.len ? NULL : not_found(match, target, spec->function);

	const struct name_index *index = probe_target__index(target);

	for (enum name_mode mode = 0; mode < NAME_MODE_COUNT; mode++) {
		if (mode == NAME_GLOB && !glob__is_pattern(spec->function))
			break;
		match->pattern.mode = mode;
		match_symbols(match, target);
		vec__sort(&match->symbols, compare_sites);
		if (index)
			match_functions(match, index);
		if (match->symbols.len || match->functions.len)
			return spec->file ? keep_those_in_file(match, target, spec) : NULL;
		if (match->piece || match->is_dropped)
			break;
	}
	return not_found(match, target, spec->function);
}

void function_match__free(struct function_match *match)
{
	name_pattern__free(&match->pattern);
	vec__free(&match->symbols);
	vec__free(&match->functions);
}
