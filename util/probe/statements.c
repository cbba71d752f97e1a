// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/statements.h"

#include <ctype.h>

#include "base/source-file.h"
#include "dwarf/lines.h"
#include "probe/entries.h"

/* One of the places where a line has code. */
struct candidate {
	const struct statement *statement;
	const struct scope *scope; /* NULL if no function claims it */
	u64 owner;
	bool dropped;
};

typedef VEC(struct candidate) candidate_vec;

/* A walk from one candidate along every path, until another line of the function begins. */
struct walk {
	const statement_vec *statements;
	candidate_vec *candidates;
	const struct candidate *origin;
	u32 first_line;
};

/* Returns false where another line begins. Earlier candidates continue the origin's line. */
static bool pass(const struct walk *walk, const struct statement *from, u64 address)
{
	for (; from <= vec__last(walk->statements) && from->address == address; from++) {
		if (from->line != walk->origin->statement->line && from->line >= walk->first_line)
			return false;
		vec__for_each(candidate, walk->candidates)
			if (candidate->statement == from && candidate != walk->origin &&
			    candidate->owner == walk->origin->owner)
				candidate->dropped = true;
	}
	return true;
}

static const struct statement *first_at(const statement_vec *statements, u64 address)
{
	size_t low = 0, high = statements->len;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (statements->items[middle].address < address)
			low = middle + 1;
		else
			high = middle;
	}
	return statements->items + low;
}

static void drop_continuations(const struct walk *walk, const struct code *code)
{
	const struct statement *start = walk->origin->statement;
	AUTO_HASHMAP struct hashmap visited = {};
	AUTO_VEC u64_vec pending = {};

	vec__push(&pending, start->address);
	while (pending.len) {
		u64 address = pending.items[--pending.len];
		const struct instruction *instruction = code__at(code, address);

		if (!instruction || hashmap__get(&visited, address))
			continue;
		hashmap__set(&visited, address, true);
		if (!pass(walk,
			  address == start->address ? start : first_at(walk->statements, address),
			  address))
			continue;
		if (instruction->flow == FLOW_BRANCH || instruction->flow == FLOW_JUMP)
			vec__push(&pending, instruction->target);
		if (instruction->flow <= FLOW_BRANCH)
			vec__push(&pending, address + instruction->size);
	}
}

/*
 * The compiler may have copied the statement, and then each copy is a site. But a macro is several
 * statements at one line and column, and only the first of those is.
 */
static void keep_copies(struct probe_target *target, const statement_vec *statements,
			candidate_vec *candidates)
{
	vec__for_each(candidate, candidates)
		vec__for_each(other, candidates)
			candidate->dropped |=
				other->owner == candidate->owner &&
				other->statement->column < candidate->statement->column;
	vec__for_each(candidate, candidates) {
		AUTO_CODE struct code code = {};

		if (candidates->len > 1 && !candidate->dropped &&
		    entries__decode(target, candidate->statement->address, &code))
			drop_continuations(
				&(struct walk){ statements, candidates, candidate,
						candidate->scope ?
							scope__function(candidate->scope).line :
							0 },
				&code);
	}
}

/* Without exact marks, a line has a row wherever one of its instructions follows another's. */
static void keep_first(candidate_vec *candidates)
{
	vec__for_each(candidate, candidates)
		for (const struct candidate *earlier = candidates->items; earlier < candidate;
		     earlier++)
			candidate->dropped |= earlier->owner == candidate->owner;
}

static const char *function_name(const struct probe_target *target, const struct passage *passage,
				 const struct candidate *candidate)
{
	const struct name_index *index = &target->debug.index;
	const struct indexed_function *nearest = NULL;
	u32 file = name_index__hash_file(passage->file);

	if (passage->function || candidate->scope)
		return passage->function ?: scope__function(candidate->scope).name;
	name_index__for_each(function, index)
		if (function->file == file && function->line <= candidate->statement->line &&
		    (!nearest || function->line > nearest->line))
			nearest = function;
	return nearest ? index->names + nearest->name : "line";
}

static void add_line(struct probe_target *target, const struct passage *passage, u32 unit,
		     const statement_vec *statements, u32 line, bool inlines, site_vec *sites)
{
	AUTO_VEC candidate_vec candidates = {};
	bool exact = lines__are_exact(target->debug.info, unit), owned = !passage->function;

	vec__for_each(statement, statements) {
		if (statement->line != line)
			continue;

		const struct scope *scope = scope__of_statement(
			target->debug.info, unit, statement->address, statement->file, line);

		owned |= passage__owns(passage, unit, scope);
		if (scope ? !passage->function || passage__owns(passage, unit, scope) : exact)
			vec__push(&candidates, { statement, scope,
						 .owner = scope ? scope__function(scope).die : 0 });
	}
	if (exact)
		keep_copies(target, statements, &candidates);
	else
		keep_first(&candidates);
	vec__for_each(candidate, &candidates)
		if (owned && !candidate->dropped &&
		    (inlines ||
		     (candidate->scope && !scope__function(candidate->scope).is_inlined)))
			vec__push(sites, { candidate->statement->address,
					   function_name(target, passage, candidate),
					   .scope = candidate->scope, .is_statement = true });
}

static char *without_spaces(const char *text)
{
	char *copy = xstrdup(text), *end = copy;

	for (; *text; text++)
		if (!isspace((u8)*text))
			*end++ = *text;
	*end = '\0';
	return copy;
}

/* Matches a line against a glob, with the white space taken out of both. */
static bool line_matches(const char *line, const char *pattern)
{
	AUTO_FREE char *text = without_spaces(line);
	AUTO_FREE char *glob = without_spaces(pattern);

	return streq(glob, text) || glob__matches(glob, text);
}

static struct error *choose_lines(struct probe_target *target, const struct passage *passage,
				  const struct probe_spec *spec,
				  const struct probe_options *options, u32_vec *lines)
{
	AUTO_SOURCE struct source_file source = {};
	AUTO_VEC u32_vec probeable = {};

	if (!spec->pattern) {
		vec__push(lines, passage->first_line + spec->line);
		return NULL;
	}
	TRY(source_file__read(&source, passage->path, passage->folder, options->source_root));
	passage__lines(target, passage, &probeable);
	vec__for_each(line, &probeable)
		if (*line <= source.lines.len &&
		    line_matches(source.lines.items[*line - 1], spec->pattern))
			vec__push(lines, *line);
	return NULL;
}

static struct error *no_statement(struct probe_target *target, const struct probe_spec *spec,
				  const struct passage *passage, bool inlines)
{
	AUTO_VEC u32_vec lines = {};
	u32 wanted = passage->first_line + spec->line;
	const char *name = spec->function ?: spec->file, *lead = "; the nearest that can:";

	if (spec->pattern)
		return error__new(
			"no line of %s that has code matches '%s'; 'kperf probe -L' shows the lines",
			name, spec->pattern);
	passage__lines(target, passage, &lines);
	if (!inlines && vec__contains(&lines, wanted))
		return error__new(
			"'%s' has code only in inlined copies, which --no-inlines leaves out",
			spec->point);

	struct error *err = error__new("'%s' has no code, so it cannot be probed", spec->point);

	vec__for_each(line, &lines) {
		if (*line < wanted ? line != vec__last(&lines) && line[1] < wanted :
				     line != lines.items && line[-1] > wanted)
			continue;
		error__append(err, "%s %s:%u", lead, name, *line - passage->first_line);
		lead = ",";
	}
	return err;
}

struct error *statements__find(struct probe_target *target, const struct probe_spec *spec,
			       const struct probe_options *options, site_vec *sites)
{
	GUARD(passages__free) passage_vec passages = {};

	TRY(passages__find(target, spec, &passages));
	vec__for_each(passage, &passages) {
		AUTO_VEC u32_vec lines = {};

		TRY(choose_lines(target, passage, spec, options, &lines));
		for (size_t i = 0; i < passage->units.len && sites->len / 2 <= options->max_probes;
		     i++) {
			AUTO_VEC statement_vec statements = {};
			u32 unit = passage->units.items[i];

			lines__statements(target->debug.info, unit, passage->file, &statements);
			vec__for_each(line, &lines)
				add_line(target, passage, unit, &statements, *line,
					 options->inlines, sites);
		}
	}
	return sites->len ? NULL : no_statement(target, spec, passages.items, options->inlines);
}

static const struct instance *find_instance(const struct name_index *index,
					    const struct indexed_function *function, u32 unit,
					    u64 die, u64 entry)
{
	function__for_each_instance(instance, index, function)
		if (instance->unit == unit && (instance->die == die || instance->entry == entry))
			return instance;
	return NULL;
}

/* An instance has one entry_pc, but the line table marks the function's name at each entry. */
static void add_copied_entries(struct probe_target *target, const struct indexed_function *function,
			       const struct instance *model, site_vec *sites)
{
	const struct name_index *index = &target->debug.index;
	const struct scope *scope = scope__of_instance(target->debug.info, model);
	const char *file = scope ? scope__function(scope).file : NULL;
	AUTO_VEC statement_vec statements = {};
	u32 column = 0;

	if (file && lines__are_exact(target->debug.info, model->unit))
		lines__statements(target->debug.info, model->unit, file, &statements);
	vec__for_each(statement, &statements)
		if (!column && statement->address == model->entry &&
		    statement->line == function->line)
			column = statement->column;
	vec__for_each(statement, &statements) {
		if (!column || statement->line != function->line || statement->column != column ||
		    find_instance(index, function, model->unit, 0, statement->address))
			continue;
		scope = scope__of_statement(target->debug.info, model->unit, statement->address,
					    file, function->line);

		const struct instance *owner =
			scope ? find_instance(index, function, model->unit,
					      scope__function(scope).die, UINT64_MAX) :
				NULL;

		if (!owner || (owner->is_inlined && !owner->is_piece))
			vec__push(sites, { statement->address, index->names + function->name,
					   .scope = owner ? scope : NULL, .is_statement = true });
	}
}

void statements__add_copied_entries(struct probe_target *target,
				    const struct indexed_function *function, site_vec *sites)
{
	u32 done = UINT32_MAX;

	function__for_each_instance(instance, &target->debug.index, function)
		if (instance->is_inlined && !instance->is_piece && instance->unit != done) {
			add_copied_entries(target, function, instance, sites);
			done = instance->unit;
		}
}
