// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/sites/shared-code.h"

#include "dwarf/folded-code.h"
#include "dwarf/scope/icf.h"
#include "probe/target/patch-area.h"

static const char *shared_with(struct site_finder *finder, const char *own, const char *other)
{
	AUTO_FREE char *first = name__readable(own, false);
	AUTO_FREE char *second = name__readable(other, false);

	return arena__printf(
		&finder->target->arena,
		"'%s' and '%s' have been given the same code, so a probe on it fires for both",
		first, second);
}

static bool same_stem(const char *a, const char *b)
{
	size_t length = name__stem_length(a);

	return length == name__stem_length(b) && strncmp(a, b, length) == 0;
}

/* The function that the debug information defines under a symbol's name, or NULL. */
static const struct indexed_function *find_definition(const struct probe_target *target,
						      const struct raw_symbol *symbol)
{
	const struct name_index *index = &target->debug.index;
	const struct indexed_function *found = NULL;

	name_index__for_each(function, index) {
		if (index->names[function->name] != *symbol->name ||
		    !same_stem(index->names + function->name, symbol->name))
			continue;
		function__for_each_instance(instance, index, function)
			if (!instance->is_inlined &&
			    patch_area__start(target, instance->entry) == symbol->address)
				return function;
		found = function->dropped ? function : found;
	}
	return found;
}

/*
 * An alias has no definition of its own, and C++ has aliases only among a constructor's variants.
 */
static bool are_distinct(struct probe_target *target, const struct raw_symbol *a,
			 const struct raw_symbol *b)
{
	const struct name_index *index = probe_target__index(target);
	AUTO_FREE char *first = name__readable(a->name, true);
	AUTO_FREE char *second = name__readable(b->name, true);

	if (streq(first, second) &&
	    (a->name == b->name || demangle__applies(a->name) || !streq(a->name, b->name)))
		return false;
	if (demangle__applies(a->name) && demangle__applies(b->name))
		return !a->qualifier && !b->qualifier;

	const struct indexed_function *one = index ? find_definition(target, a) : NULL,
				      *other = one ? find_definition(target, b) : NULL;

	return other && other != one && (one->dropped || other->dropped);
}

/* The symbols at the address of @symbol, in a target whose symbols are sorted. */
#define for_each_alias(alias, target, symbol)                                               \
	for (const struct raw_symbol *alias = first_alias(target, symbol);                  \
	     alias <= vec__last(&(target)->symbols) && alias->address == (symbol)->address; \
	     alias++)                                                                       \
		if (alias->is_code && alias->type == STT_FUNC)

static const struct raw_symbol *first_alias(const struct probe_target *target,
					    const struct raw_symbol *symbol)
{
	while (symbol > target->symbols.items && symbol[-1].address == symbol->address)
		symbol--;
	return symbol;
}

static const struct raw_symbol *host_symbol(const struct probe_target *target,
					    const struct site *site)
{
	const struct raw_symbol *symbol = target->kind != BINARY_KERNEL && site->has_host ?
						  probe_target__function_at(target, site->host) :
						  NULL;

	return symbol && symbol->address == site->host ? symbol : NULL;
}

const char *shared_code__check_host(struct site_finder *finder, const struct site *site)
{
	struct probe_target *target = finder->target;
	const struct raw_symbol *host = host_symbol(target, site);

	if (!host)
		return NULL;
	for_each_alias(one, target, host)
		for_each_alias(other, target, host)
			if (one < other && are_distinct(target, one, other))
				return shared_with(finder, one->name, other->name);
	if (target->debug.info && folded_code__is_at(target->debug.info, host->address))
		return "the linker has folded it and another function into one, so a probe on it fires for both";
	return NULL;
}

static const struct icf_candidate *find_candidate(const icf_candidate_vec *candidates,
						  const char *name)
{
	vec__for_each(candidate, candidates)
		if (name && strcspn(candidate->name, "<") == strlen(name) &&
		    starts_with(candidate->name, name))
			return candidate;
	return NULL;
}

/* A merged function that still has a symbol is an alias of the other, or a jump to it. */
static const struct icf_candidate *
find_candidate_by_symbol(struct site_finder *finder, const icf_candidate_vec *candidates, u64 entry)
{
	vec__for_each(candidate, candidates) {
		if (!candidate->may_be_folded)
			continue;
		vec__for_each(symbol, &finder->target->symbols) {
			AUTO_CODE struct code code = {};

			if (!symbol->is_code ||
			    !streq(symbol->name, candidate->linkage_name ?: candidate->name))
				continue;
			if (symbol->address == entry)
				return candidate;
			target_code__decode_at(&finder->graphs.code, symbol->address, &code);
			vec__for_each(in, &code.all)
				if (in->target == entry)
					return candidate;
		}
	}
	return NULL;
}

static bool has_symbol(const struct probe_target *target, const struct icf_candidate *candidate)
{
	return probe_target__count_named(target, candidate->linkage_name ?: candidate->name);
}

/* A constructor or a destructor calls those of its bases, from where the source has its own name.
 */
static bool has_implicit_calls(const struct site *site, const char *name)
{
	AUTO_FREE char *readable = name__readable(site->function, false);
	AUTO_FREE char *constructor = xasprintf("%s::%s", name, name);

	return *name == '~' || ends_with(readable, constructor);
}

const char *shared_code__check_icf(struct site_finder *finder, const struct site *site)
{
	AUTO_VEC icf_candidate_vec candidates = {};
	AUTO_VEC source_call_vec calls = {};
	bool has_unread_call = false;

	if (!site->scope || !attribution__is_optimised_by_gcc(site->scope))
		return NULL;
	icf__find_candidates(site->scope, &candidates);

	struct scope_function own = scope__function(site->scope);
	AUTO_FREE char *name = xstrndup(own.name, strcspn(own.name, "<"));
	const struct icf_candidate *candidate =
		own.is_inlined ? NULL : find_candidate_by_symbol(finder, &candidates, site->host);

	if (candidate)
		return shared_with(finder, own.name, candidate->name);
	if (candidates.len)
		icf__find_calls(site->scope, &calls);
	vec__for_each(call, &calls) {
		AUTO_FREE char *callee = xstrndup(call->callee, strcspn(call->callee, "<"));
		bool runs_own = streq(call->callee, own.name);

		if (!runs_own && (!find_candidate(&candidates, callee) ||
				  (call->line == own.line && has_implicit_calls(site, name))))
			continue;

		AUTO_FREE char *called = source_text__called_name(
			&finder->sources, call->file, own.comp_dir, call->line, call->column);

		if (called && !streq(called, callee) &&
		    !probe_target__count_named(finder->target, called) &&
		    (runs_own ? find_candidate(&candidates, called) != NULL : streq(called, name)))
			return shared_with(finder, called, callee);
		has_unread_call |= runs_own && (!called || !streq(called, name));
	}
	vec__for_each(other, &candidates)
		if (has_unread_call && other->may_be_folded && !has_symbol(finder->target, other))
			return arena__printf(
				&finder->target->arena,
				"gcc may have merged '%s', which has the same type and no code, into it, and the source of its calls is not at hand to tell",
				other->name);
	return NULL;
}

static bool has_own_code(const struct name_index *index, const struct indexed_function *function)
{
	function__for_each_instance(instance, index, function)
		if (!instance->is_inlined)
			return true;
	return false;
}

const char *shared_code__check_dropped(struct site_finder *finder,
				       const struct indexed_function *function)
{
	struct probe_target *target = finder->target;
	const struct name_index *index = &target->debug.index;
	AUTO_HASHMAP struct hashmap seen = {};

	for (u32 i = 0; i < function->dropped; i++) {
		const struct instance *copy =
			&index->instances[function->first + function->count + i];
		u64 number = copy->entry;

		if (number >= index->header.function_count || hashmap__get(&seen, number) ||
		    has_own_code(index, &index->functions[number]))
			continue;
		hashmap__set(&seen, number, true);

		const char *host = index->names + index->functions[number].name;

		/* A function that was really dropped has no symbol left. */
		vec__for_each(symbol, &target->symbols) {
			const char *reason =
				symbol->is_code && *symbol->name == *host &&
						same_stem(symbol->name, host) ?
					shared_code__check_host(
						finder, &(struct site){ .host = symbol->address,
									.has_host = true }) :
					NULL;

			if (reason)
				return reason;
		}
		if (folded_code__is_in_unit(target->debug.info, index->units[copy->unit]))
			return "the linker has dropped a function that has a copy of it, or folded it into equal code";
	}
	return NULL;
}
