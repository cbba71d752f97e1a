// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/search/entries.h"

#include "base/text.h"
#include "elf/demangle.h"

#define LONGEST_FORWARDER 16 /* bytes */

/* A resolver that was not optimised leaves the choice to a helper. */
static void find_implementations(struct target_code *functions, u64 start, int depth,
				 u64_vec *implementations)
{
	AUTO_CODE struct code code = { .skips_effects = true };
	size_t before = implementations->len;

	target_code__decode_at(functions, start, &code);
	vec__for_each(instruction, &code.all)
		if (instruction->reference && !instruction->flow &&
		    target_code__is_executable(functions->target, instruction->reference) &&
		    !code__at(&code, instruction->reference) &&
		    !vec__contains(implementations, instruction->reference))
			vec__push(implementations, instruction->reference);
	if (implementations->len > before || !depth)
		return;
	vec__for_each(instruction, &code.all)
		if (instruction->target && !code__at(&code, instruction->target))
			find_implementations(functions, instruction->target, depth - 1,
					     implementations);
}

/* Another IFUNC that may choose one of these too, or NULL. */
static const struct raw_symbol *find_sharing_ifunc(struct target_code *functions, u64 resolver,
						   const u64_vec *implementations)
{
	const struct raw_symbol *sharing_ifunc = NULL;

	vec__for_each(symbol, &functions->target->symbols) {
		AUTO_VEC u64_vec others = {};

		if (symbol->type == STT_GNU_IFUNC && symbol->address != resolver)
			find_implementations(functions, symbol->address, 1, &others);
		vec__for_each(other, &others)
			if (vec__contains(implementations, *other) &&
			    (!sharing_ifunc || *sharing_ifunc->name == '_'))
				sharing_ifunc = symbol;
	}
	return sharing_ifunc;
}

static void add_implementations(struct site_finder *finder, const struct site *resolver,
				site_vec *sites)
{
	struct site model = { .function = resolver->function, .point_id = resolver->point_id };
	AUTO_VEC u64_vec implementations = {};

	find_implementations(&finder->graphs.code, resolver->address, 1, &implementations);

	const struct raw_symbol *sharing_ifunc =
		find_sharing_ifunc(&finder->graphs.code, resolver->address, &implementations);

	if (sharing_ifunc)
		model.reject_reason = arena__printf(
			&finder->target->arena,
			"it is an IFUNC that shares an implementation with '%s', whose calls would count too; %s@plt, in a program that calls it, has only its own",
			sharing_ifunc->name, resolver->function);
	vec__for_each(implementation, &implementations)
		vec__push(sites, model)->address = *implementation;
	model.reject_reason =
		"it is an IFUNC, and its resolver's code does not show which functions it chooses from; probe those by their own names";
	model.is_unplaced = true;
	if (!implementations.len)
		vec__push(sites, model);
}

void entries__expand_ifuncs(struct site_finder *finder, site_vec *sites)
{
	AUTO_VEC site_vec given = *sites;

	*sites = (site_vec){};
	vec__for_each(site, &given) {
		if (site->symbol && site->symbol->type == STT_GNU_IFUNC)
			add_implementations(finder, site, sites);
		else
			vec__push(sites, *site);
	}
}

/* Whether @a and @b are one constructor or destructor, and the ABI lets @a be built on @b. */
static bool is_outer_variant(const char *a, const char *b)
{
	size_t same = 0;

	while (a[same] && a[same] == b[same])
		same++;
	return same > 2 && demangle__applies(a) && strchr("CD", a[same - 1]) && a[same] >= '0' &&
	       a[same] < b[same] && b[same] <= '5' && streq(a + same + 1, b + same + 1);
}

static bool forwards_to(struct site_finder *finder, const struct site *site,
			const struct site *other, bool is_variant)
{
	AUTO_CODE struct code code = {};

	if (!other->symbol)
		return is_variant && other->address - site->address < site->symbol->size;
	if (!target_code__decode_at(&finder->graphs.code, site->address, &code))
		return false;
	vec__for_each(instruction, &code.all) {
		if (instruction->target == other->address &&
		    (is_variant || instruction->flow == FLOW_JUMP))
			return true;
		if (instruction->flow && !is_variant && finder->target->kind == BINARY_USER)
			break;
	}
	return false;
}

static bool is_forwarder(struct site_finder *finder, const struct site *site, const site_vec *sites)
{
	size_t stem = name__stem_length(site->function);
	bool forwards = false;

	if (!site->symbol ||
	    (!demangle__applies(site->function) && site->symbol->size > LONGEST_FORWARDER))
		return false;
	vec__for_each(other, sites) {
		bool is_variant = is_outer_variant(site->function, other->function);
		bool is_clone = site->symbol->size <= LONGEST_FORWARDER &&
				other->function[stem] == '.' &&
				strncmp(site->function, other->function, stem) == 0;

		if (other->address == site->address && other->symbol && is_variant)
			return false;
		if (other->address != site->address && (is_variant || is_clone))
			forwards |= forwards_to(finder, site, other, is_variant);
	}
	return forwards;
}

void entries__drop_forwarders(struct site_finder *finder, site_vec *sites)
{
	AUTO_VEC u64_vec forwarders = {};
	size_t kept = 0;

	vec__for_each(site, sites)
		if (is_forwarder(finder, site, sites))
			vec__push(&forwarders, site->address);
	vec__for_each(site, sites)
		if (!site->symbol || !vec__contains(&forwarders, site->address))
			sites->items[kept++] = *site;
	sites->len = kept;
}

static bool is_deleting_destructor(const struct site *site, const site_vec *sites)
{
	vec__for_each(other, sites)
		if (is_outer_variant(site->function, other->function) &&
		    strstr(site->function, "D0E"))
			return true;
	return false;
}

/* Whether an inlined constructor or destructor has another variant of itself inlined into it. */
static bool holds_variant(struct site_finder *finder, const struct site *site, site_vec *sites)
{
	vec__for_each(other, sites) {
		AUTO_VEC source_position_vec positions = {};

		if (!other->instance || other->instance->unit != site->instance->unit ||
		    !is_outer_variant(site->function, other->function) ||
		    !site__scope(finder->target, other))
			continue;

		size_t own = attribution__positions(other->scope, other->address, &positions);

		if (own && positions.items[own - 1].function.die == site->instance->die)
			return true;
	}
	return false;
}

void entries__drop_outer_variants(struct site_finder *finder, site_vec *sites)
{
	AUTO_VEC site_vec kept = {};

	vec__for_each(site, sites)
		if (!is_deleting_destructor(site, sites) &&
		    !(site->instance && holds_variant(finder, site, sites)))
			vec__push(&kept, *site);
	sites->len = 0;
	vec__for_each(site, &kept)
		vec__push(sites, *site);
}

const struct raw_symbol *entries__next_thunk_with_body(struct site_finder *finder,
						       const char *function,
						       const struct raw_symbol *after)
{
	const struct probe_target *target = finder->target;
	AUTO_FREE char *tail =
		starts_with(function, "_ZN") ?
			xasprintf("_%.*s", (int)name__stem_length(function) - 2, function + 2) :
			NULL;

	for (const struct raw_symbol *thunk = after ? after + 1 : target->symbols.items;
	     tail && thunk <= vec__last(&target->symbols); thunk++) {
		AUTO_CODE struct code code = { .skips_effects = true };
		bool forwards = false;

		if (!starts_with(thunk->name, "_ZT") || !thunk->is_code ||
		    !ends_with(thunk->name, tail) || (after && thunk->address == after->address))
			continue;
		target_code__decode_at(&finder->graphs.code, thunk->address, &code);
		vec__for_each(in, &code.all) {
			const char *callee =
				in->flow ? target_code__callee(&finder->graphs.code, in) : NULL;

			/* The variants of a destructor differ in one character of their names. */
			forwards |= callee && (strstr(callee, tail + 1) ||
					       is_outer_variant(function, callee));
		}
		if (!forwards && code.all.len)
			return thunk;
	}
	return NULL;
}

void entries__add_thunks(struct site_finder *finder, site_vec *sites)
{
	for (size_t i = 0, count = sites->len; i < count; i++) {
		struct site model = sites->items[i];

		for (const struct raw_symbol *thunk = NULL;
		     model.symbol &&
		     (thunk = entries__next_thunk_with_body(finder, model.function, thunk));) {
			bool is_described = false;

			vec__for_each(site, sites)
				is_described |= site->address - thunk->address < thunk->size;
			if (!is_described)
				vec__push(sites, { thunk->address, model.function, thunk,
						   .source = model.source });
		}
	}
}
