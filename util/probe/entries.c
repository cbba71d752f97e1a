// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/entries.h"

#include "base/text.h"
#include "elf/demangle.h"

#define LONGEST_FORWARDER 16 /* bytes */

/* A resolver that was not optimised leaves the choice to a helper. */
static void add_choices(struct target_code *functions, u64 start, int depth, u64_vec *choices)
{
	AUTO_CODE struct code code = { .skips_effects = true };
	size_t before = choices->len;

	target_code__decode_at(functions, start, &code);
	vec__for_each(instruction, &code.all)
		if (instruction->reference && !instruction->flow &&
		    target_code__is_executable(functions->target, instruction->reference) &&
		    !code__at(&code, instruction->reference) &&
		    !vec__contains(choices, instruction->reference))
			vec__push(choices, instruction->reference);
	if (choices->len > before || !depth)
		return;
	vec__for_each(instruction, &code.all)
		if (instruction->target && !code__at(&code, instruction->target))
			add_choices(functions, instruction->target, depth - 1, choices);
}

/* Another IFUNC that may choose one of these too, or NULL. */
static const struct raw_symbol *find_sharer(struct target_code *functions, u64 resolver,
					    const u64_vec *choices)
{
	const struct raw_symbol *sharer = NULL;

	vec__for_each(symbol, &functions->target->symbols) {
		AUTO_VEC u64_vec others = {};

		if (symbol->type == STT_GNU_IFUNC && symbol->address != resolver)
			add_choices(functions, symbol->address, 1, &others);
		vec__for_each(other, &others)
			if (vec__contains(choices, *other) && (!sharer || *sharer->name == '_'))
				sharer = symbol;
	}
	return sharer;
}

static void add_implementations(struct site_finder *finder, const struct site *resolver,
				site_vec *sites)
{
	struct site model = { .function = resolver->function, .family = resolver->family };
	AUTO_VEC u64_vec choices = {};

	add_choices(&finder->graphs.code, resolver->address, 1, &choices);

	const struct raw_symbol *sharer =
		find_sharer(&finder->graphs.code, resolver->address, &choices);

	if (sharer)
		model.flaw = arena__printf(
			&finder->target->arena,
			"it is an IFUNC that shares an implementation with '%s', whose calls would count too; %s@plt, in a program that calls it, has only its own",
			sharer->name, resolver->function);
	vec__for_each(choice, &choices)
		vec__push(sites, model)->address = *choice;
	model.flaw =
		"it is an IFUNC, and its resolver's code does not show which functions it chooses from; probe those by their own names";
	model.is_unplaced = true;
	if (!choices.len)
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

static bool passes_on(struct site_finder *finder, const struct site *site, const struct site *other,
		      bool is_variant)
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
			forwards |= passes_on(finder, site, other, is_variant);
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
