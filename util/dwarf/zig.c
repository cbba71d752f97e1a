// SPDX-License-Identifier: GPL-2.0-or-later
#include "dwarf/zig.h"

#include "dwarf/internal.h"

/*
 * Code without a statement keeps the position of what was compiled before it, and is reached by
 * paths that do not run that line. This is how sure it is that an instruction is its line's own.
 */
enum certainty {
	INHERITED,
	DOUBTFUL,	 /* an epilogue, or a lone jump, as for a missing else */
	SHARES_POSITION, /* with a doubtful one */
	OWN,
};

static enum certainty judge(struct line_table table, const struct code *code, size_t index,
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
		certainties[i] =
			all[i].is_inside ? judge(table, code, i, is_own_back_end) : INHERITED;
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
static void add_last_return(const struct scope *scope, struct line_table table,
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
			row->file ? unit__scope_of_statement(scope->info, scope->unit, end,
							     row->file, row->line) :
				    NULL;

		if (owner && owner->dies[owner->function].addr == call.addr)
			all[after - code->all.items] =
				(struct attribution){ true, true, row->line,
						      dwarf_dieoffset(&call) };
	}
}

void zig__correct_attribution(const struct scope *scope, const struct code *code,
			      struct attribution *all)
{
	if (!unit__is_from_zig(scope->unit))
		return;

	struct line_table table = unit__lines(scope->info, scope->unit);

	add_last_return(scope, table, code, all);
	clear_inherited_lines(table, code, dwarf_srclang(&scope->unit->contents) == LANGUAGE_ZIG,
			      all);
}
