// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/search/line-range.h"

#include "dwarf/scope/statements.h"
#include "probe/search/function-match.h"
#include "probe/target/patch-area.h"

/* Each copy of a function has much the same lines, so a few units tell which can be probed. */
#define UNITS_SAMPLED 16

static void add_unit(struct line_range *range, u32 unit, struct hashmap *seen)
{
	if (!hashmap__get(seen, unit))
		vec__push(&range->units, unit);
	hashmap__set(seen, unit, true);
}

static void add_function(struct probe_target *target, const struct indexed_function *function,
			 line_range_vec *ranges)
{
	const struct name_index *index = &target->debug.index;
	const struct scope *scope =
		scope__of_instance(target->debug.info, &index->instances[function->first]);
	struct scope_function source = scope ? scope__function(scope) : (struct scope_function){};
	AUTO_HASHMAP struct hashmap seen = {};
	struct line_range *range = NULL;

	if (!source.file)
		return;
	/* The instances of a template are separate functions, but have the same source lines. */
	vec__for_each(other, ranges)
		if (other->first_line == source.line && streq(other->file, source.file))
			range = other;
	range = range ?:
			vec__push(ranges, { index->names + function->name, source.file, source.file,
					    source.comp_dir, .first_line = source.line });
	vec__for_each(unit, &range->units)
		hashmap__set(&seen, *unit, true);
	function__for_each_instance(instance, index, function) {
		add_unit(range, instance->unit, &seen);
		hashmap__set_pointer(&range->owners,
				     line_range__owner_key(instance->unit, instance->die),
				     (void *)function);
	}
}

static struct error *find_function(struct probe_target *target, const struct probe_spec *spec,
				   line_range_vec *ranges)
{
	AUTO_MATCH struct function_match match = {};
	const struct name_index *index = &target->debug.index;

	TRY(function_match__find(&match, target, spec));
	/* A symbol may be an alias or a version of a function with another source name. */
	for (size_t i = 0; !match.functions.len && i < match.symbols.len; i++)
		name_index__for_each(function, index)
			function__for_each_instance(instance, index, function)
				if (!instance->is_inlined &&
				    patch_area__start(target, instance->entry) ==
					    match.symbols.items[i].address)
					vec__push(&match.functions, function);
	vec__for_each(function, &match.functions)
		add_function(target, *function, ranges);
	if (!ranges->len)
		return error__new("the debug information of %s has no source lines for '%s'",
				  target->title, spec->function);
	return NULL;
}

static int compare_latest_first(const void *a, const void *b)
{
	return compare((*(const struct indexed_function *const *)b)->line,
		       (*(const struct indexed_function *const *)a)->line);
}

/* Such a function may enclose later ones, such as lambdas, and is cheap to search. */
static bool is_in_few_units(const struct name_index *index, const struct indexed_function *function)
{
	return index->instances[function->first].unit ==
	       index->instances[function->first + function->count - 1].unit;
}

/*
 * A header has code in thousands of units, and reading their line tables takes seconds. A line is
 * in the units of the function defined last before it, so those are found for each file of the
 * name.
 */
static void add_units_of_file(struct probe_target *target, const struct probe_spec *spec,
			      struct line_range *range)
{
	const struct name_index *index = &target->debug.index;
	u32 file = name_index__hash_file(spec->file);
	AUTO_VEC function_vec functions = {};
	AUTO_HASHMAP struct hashmap seen = {};
	u32 found_at = 0;

	name_index__for_each(function, index)
		if (function->file == file && function->count)
			vec__push(&functions, function);
	vec__sort(&functions, compare_latest_first);
	vec__for_each(function, &functions) {
		if (spec->has_line && (*function)->line > max(spec->line, spec->last_line) &&
		    function != vec__last(&functions))
			continue;
		if (found_at > (*function)->line && !is_in_few_units(index, *function))
			continue;
		function__for_each_instance(instance, index, *function) {
			add_unit(range, instance->unit, &seen);
			hashmap__set_pointer(&range->owners,
					     line_range__owner_key(instance->unit, instance->die),
					     (void *)*function);
		}
		if (!found_at && spec->has_line && (*function)->line <= spec->line &&
		    function__is_defined_in(target, *function, spec->file))
			found_at = (*function)->line;
	}
}

static struct error *find_file(struct probe_target *target, const struct probe_spec *spec,
			       line_range_vec *ranges)
{
	struct line_range *range = vec__push(ranges, { .file = spec->file });

	add_units_of_file(target, spec, range);
	vec__for_each(unit, &range->units) {
		AUTO_VEC statement_vec statements = {};

		statements__in_file(target->debug.info, *unit, spec->file, &statements);
		if (statements.len) {
			range->path = statements.items->file;
			range->comp_dir = statements__comp_dir(target->debug.info, *unit);
			return NULL;
		}
	}
	return error__new("no function in %s is defined in a file called %s", target->title,
			  spec->file);
}

struct error *line_ranges__find(struct probe_target *target, const struct probe_spec *spec,
				line_range_vec *ranges)
{
	if (!probe_target__index(target))
		return error__new("finding the lines of %s %s", spec->point,
				  target->debug_error->message);
	return (spec->function ? find_function : find_file)(target, spec, ranges);
}

void line_ranges__free(line_range_vec *ranges)
{
	vec__for_each(range, ranges) {
		vec__free(&range->units);
		hashmap__free(&range->owners);
	}
	vec__free(ranges);
}

static int compare_lines(const void *a, const void *b)
{
	return compare(*(const u32 *)a, *(const u32 *)b);
}

void line_range__lines(struct probe_target *target, const struct line_range *range, u32_vec *lines)
{
	AUTO_HASHMAP struct hashmap seen = {};
	size_t sampled = 0;

	for (size_t i = 0; i < range->units.len && sampled < UNITS_SAMPLED; i++) {
		AUTO_VEC statement_vec statements = {};
		u32 unit = range->units.items[i];

		statements__in_file(target->debug.info, unit, range->file, &statements);
		sampled += statements.len > 0;
		vec__for_each(statement, &statements) {
			if (statement->line < range->first_line ||
			    hashmap__get(&seen, statement->line))
				continue;
			if (range->function &&
			    !line_range__owner(range, unit,
					       scope__of_statement(
						       target->debug.info, unit, statement->address,
						       statement->file, statement->line)))
				continue;
			hashmap__set(&seen, statement->line, true);
			vec__push(lines, statement->line);
		}
	}
	vec__sort(lines, compare_lines);
}
