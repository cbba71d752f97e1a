// SPDX-License-Identifier: GPL-2.0-or-later
#include "dwarf/scope/attribution.h"

#include "base/text.h"
#include "dwarf/die.h"
#include "dwarf/file-names.h"
#include "dwarf/line-program.h"
#include "dwarf/scope/internal.h"
#include "dwarf/units.h"

static size_t first_from(const struct code *code, u64 address)
{
	return partition_point(i, code->all.len, code->all.items[i].address < address);
}

/* @line is that of the outermost call that leads from the scope's function to @function, or 0. */
static void mark(Dwarf_Die *function, u32 line, const struct code *code, struct attribution *all)
{
	Dwarf_Addr base, start, end;

	for (ptrdiff_t next = 0; (next = dwarf_ranges(function, next, &base, &start, &end)) > 0;)
		for (size_t i = first_from(code, start);
		     i < code->all.len && code->all.items[i].address < end; i++)
			all[i] = (struct attribution){ true, .line = line,
						       dwarf_dieoffset(function) };
}

static void mark_calls(Dwarf_Die *parent, u32 line, int depth, const struct code *code,
		       struct attribution *all)
{
	die__for_each_child(child, parent) {
		bool is_call = dwarf_tag(&child) == DW_TAG_inlined_subroutine;
		u64 call_line = line;

		if (is_call && !line)
			die__number(&child, DW_AT_call_line, &call_line);
		if (is_call)
			mark(&child, call_line, code, all);
		if ((is_call || die__is_block(&child)) && depth < SCOPE_MAX_DEPTH)
			mark_calls(&child, call_line, depth + 1, code, all);
	}
}

/*
 * In Zig, code without a statement keeps the position of what was compiled before it, and is
 * reached by paths that do not run that line. This is how sure it is that an instruction is its
 * line's own.
 */
enum certainty {
	INHERITED,
	DOUBTFUL,	 /* an epilogue, or a lone jump, as for a missing else */
	SHARES_POSITION, /* with a doubtful one */
	OWN,
};

static enum certainty zig_certainty(struct line_table table, const struct code *code, size_t index,
				    bool is_own_back_end)
{
	const struct instruction *instruction = &code->all.items[index];
	const struct line_row *row = line_table__find(table, instruction->address);

	if (!row || (is_own_back_end && row->address != instruction->address))
		return INHERITED;
	if (row->begins_epilogue)
		return DOUBTFUL;
	return !is_own_back_end && index && instruction->flow == FLOW_JUMP &&
			       instruction[-1].flow > FLOW_BRANCH ?
		       DOUBTFUL :
		       OWN;
}

/* A line keeps only its surest instructions, and of doubtful ones, as for a break, the first. */
static void clear_inherited_lines(struct line_table table, const struct code *code,
				  bool is_own_back_end, struct attribution *all)
{
	AUTO_HASHMAP struct hashmap doubtful = {}, surest = {};
	AUTO_FREE enum certainty *certainties = xcalloc(code->all.len, sizeof(*certainties));

	for (size_t i = 0; i < code->all.len; i++) {
		certainties[i] = all[i].is_inside ? zig_certainty(table, code, i, is_own_back_end) :
						    INHERITED;
		if (certainties[i] == DOUBTFUL && !is_own_back_end)
			hashmap__set(&doubtful, all[i].position, true);
	}
	for (size_t i = 0; i < code->all.len; i++) {
		if (certainties[i] == OWN && hashmap__get(&doubtful, all[i].position))
			certainties[i] = SHARES_POSITION;
		if (certainties[i] > hashmap__get(&surest, all[i].line))
			hashmap__set(&surest, all[i].line, certainties[i]);
	}
	for (size_t i = 0; i < code->all.len; i++) {
		if (!all[i].is_inside)
			continue;
		if (!certainties[i] || certainties[i] < hashmap__get(&surest, all[i].line))
			all[i].line = 0;
		else if (certainties[i] == DOUBTFUL)
			hashmap__set(&surest, all[i].line, OWN);
	}
}

static bool is_jumped_to(const struct code *code, u64 address)
{
	vec__for_each(instruction, &code->all)
		if (instruction->flow && instruction->target == address)
			return true;
	return false;
}

/* The return that ends an inlined call has no code, and its row lies just after the call. */
static void add_zig_return(const struct scope *scope, struct line_table table,
			   const struct code *code, struct attribution *all)
{
	Dwarf_Die call = scope->dies[scope->function];
	Dwarf_Addr end;

	if (scope->function == scope->frame || dwarf_highpc(&call, &end) || is_jumped_to(code, end))
		return;

	const struct instruction *after = code__at(code, end);

	for (const struct line_row *row = table.rows + line_table__first_at(table, end);
	     after && row < table.rows + table.count && row->address == end; row++) {
		const struct scope *owner =
			row->file ? scope__of_statement_in(scope, end, row->file, row->line) : NULL;

		if (owner && owner->dies[owner->function].addr == call.addr)
			all[after - code->all.items] =
				(struct attribution){ true, true, row->line,
						      dwarf_dieoffset(&call) };
	}
}

/* Zig's line tables give some instructions to a line that does not run them. */
static void correct_for_zig(const struct scope *scope, const struct code *code,
			    struct attribution *all)
{
	if (!unit__is_from_zig(scope->unit))
		return;

	struct line_table table = unit__lines(scope->info, scope->unit);

	add_zig_return(scope, table, code, all);
	clear_inherited_lines(table, code, dwarf_srclang(&scope->unit->contents) == LANGUAGE_ZIG,
			      all);
}

struct attribution *attribution__find(const struct scope *scope, const struct code *code)
{
	struct attribution *all = xcalloc(code->all.len, sizeof(*all));
	struct line_table table = unit__lines(scope->info, scope->unit);
	Dwarf_Die function = scope->dies[scope->function];

	mark(&function, 0, code, all);
	mark_calls(&function, 0, 0, code, all);
	for (size_t i = 0; i < code->all.len; i++) {
		const struct line_row *row = line_table__find(table, code->all.items[i].address);

		if (!row)
			continue;
		all[i].starts_statement =
			row->is_statement && row->address == code->all.items[i].address;
		all[i].line = all[i].line ?: row->line;
		all[i].position = hash__u64(all[i].position) + ((u64)row->line << 32 | row->column);
	}
	correct_for_zig(scope, code, all);
	return all;
}

static bool find_call(Dwarf_Die *parent, u64 address, int depth, Dwarf_Die *call)
{
	die__for_each_child(child, parent) {
		if (dwarf_tag(&child) == DW_TAG_inlined_subroutine &&
		    dwarf_haspc(&child, address) > 0) {
			*call = child;
			return true;
		}
		if (die__is_block(&child) && depth < SCOPE_MAX_DEPTH &&
		    find_call(&child, address, depth + 1, call))
			return true;
	}
	return false;
}

static void enter(const struct scope *scope, Dwarf_Die *function, source_position_vec *positions)
{
	u64 line = 0, column = 0, first_line = 0;

	if (positions->len) {
		die__number(function, DW_AT_call_line, &line);
		die__number(function, DW_AT_call_column, &column);
		vec__last(positions)->file = die__file(scope->info, function, DW_AT_call_file) ?:
						     vec__last(positions)->function.file;
		vec__last(positions)->line = line;
		vec__last(positions)->column = column;
	}
	die__number(function, DW_AT_decl_line, &first_line);
	vec__push(positions, { .function = { die__string(function, DW_AT_name) ?: "",
					     die__file(scope->info, function, DW_AT_decl_file),
					     die__string(&scope->unit->die, DW_AT_comp_dir),
					     first_line, .die = dwarf_dieoffset(function) } });
}

size_t attribution__positions(const struct scope *scope, u64 address,
			      source_position_vec *positions)
{
	const struct line_row *row =
		line_table__find(unit__lines(scope->info, scope->unit), address);
	Dwarf_Die function = {};

	for (u32 i = scope->frame; i <= scope->function; i++) {
		function = scope->dies[i];
		if (die__is_function(&function))
			enter(scope, &function, positions);
	}

	size_t own = positions->len - 1;

	while (positions->len < SCOPE_MAX_DEPTH && find_call(&function, address, 0, &function))
		enter(scope, &function, positions);
	if (row) {
		vec__last(positions)->file = row->file;
		vec__last(positions)->line = row->line;
		vec__last(positions)->column = row->column;
	}
	return own;
}

void attribution__markers(const struct scope *scope, const struct code *code,
			  statement_vec *markers)
{
	struct line_table table = unit__lines(scope->info, scope->unit);

	vec__for_each(in, &code->all)
		for (const struct line_row *row =
			     table.rows + line_table__first_at(table, in->address);
		     row < table.rows + table.count && row->address == in->address; row++)
			if (row->is_statement && !row->ends_sequence && row->file)
				vec__push(markers,
					  { row->address, row->line, row->column, row->file });
}

const struct scope *attribution__owner(const struct scope *scope, const struct statement *marker)
{
	return scope__of_statement_in(scope, marker->address, marker->file, marker->line);
}

/*
 * A marker has a row of its own, before that of the instruction at its address. An entry has two
 * anyway.
 */
static bool has_marker_rows(const struct scope *scope)
{
	struct line_table table = unit__lines(scope->info, scope->unit);
	Dwarf_Die host = scope->dies[scope->frame];
	Dwarf_Addr base, start, end;

	for (ptrdiff_t next = 0; (next = dwarf_ranges(&host, next, &base, &start, &end)) > 0;)
		for (size_t i = line_table__first_at(table, start);
		     i + 1 < table.count && table.rows[i].address < end; i++)
			if (table.rows[i].is_statement && !table.rows[i].ends_sequence &&
			    table.rows[i + 1].address == table.rows[i].address &&
			    (table.rows[i + 1].is_statement || table.rows[i].address != start))
				return true;
	return false;
}

bool attribution__is_optimised_by_gcc(const struct scope *scope)
{
	const char *producer = die__string(&scope->unit->contents, DW_AT_producer);
	bool optimised = false;

	if (!producer || !starts_with(producer, "GNU "))
		return false;
	for (const char *flag = producer; (flag = strstr(flag, " -O")); flag++)
		optimised = flag[3] != '0';
	return optimised;
}

/*
 * Link-time optimisation loses the markers of some functions, and BOLT keeps one row for an
 * address.
 */
bool attribution__has_markers(const struct scope *scope)
{
	return attribution__is_optimised_by_gcc(scope) && has_marker_rows(scope) &&
	       !strstr(die__string(&scope->unit->contents, DW_AT_producer), "-gno-column-info") &&
	       !strstr(die__string(&scope->unit->contents, DW_AT_producer),
		       "-gno-statement-frontiers") &&
	       !scope->info->is_from_bolt;
}

bool attribution__has_labels(const struct scope *scope)
{
	Dwarf_Die function = scope->dies[scope->function];

	die__reference(&function, DW_AT_abstract_origin, &function);
	die__for_each_child(child, &function)
		if (dwarf_tag(&child) == DW_TAG_label)
			return true;
	return false;
}

/* Without optimisation a variable has one location in memory for as long as it lives. */
static bool has_non_memory_variable(Dwarf_Die *parent, int depth)
{
	die__for_each_child(child, parent) {
		int tag = dwarf_tag(&child);
		Dwarf_Attribute attribute;
		Dwarf_Op *ops;
		size_t count;

		if ((tag == DW_TAG_variable || tag == DW_TAG_formal_parameter) &&
		    !dwarf_hasattr(&child, DW_AT_declaration) &&
		    (dwarf_getlocation(dwarf_attr(&child, DW_AT_location, &attribute), &ops,
				       &count) ||
		     !count || (ops->atom >= DW_OP_reg0 && ops->atom <= DW_OP_reg31)))
			return true;
		if ((die__is_block(&child) || tag == DW_TAG_inlined_subroutine) &&
		    depth < SCOPE_MAX_DEPTH && has_non_memory_variable(&child, depth + 1))
			return true;
	}
	return false;
}

bool attribution__may_have_copies(const struct scope *scope)
{
	Dwarf_Die host = scope->dies[scope->frame];
	/* clang describes all calls only when it optimises. gcc always does. */
	bool describes_calls =
		scope__is_from_llvm(scope) && (dwarf_hasattr(&host, DW_AT_call_all_calls) ||
					       dwarf_hasattr(&host, DW_AT_GNU_all_call_sites));

	return !scope__go_package(scope) && dwarf_srclang(&scope->unit->contents) != LANGUAGE_ZIG &&
	       (describes_calls || attribution__is_optimised_by_gcc(scope) ||
		has_non_memory_variable(&host, 0));
}
