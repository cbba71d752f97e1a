// SPDX-License-Identifier: GPL-2.0-or-later
#include "dwarf/lines.h"

#include "base/text.h"
#include "dwarf/internal.h"

struct row {
	struct statement statement;
	bool is_statement, ends_sequence, ends_prologue;
};

struct line_table {
	Dwarf_Lines *lines;
	size_t count;
};

static struct line_table table_of(struct unit *unit)
{
	struct line_table table = {};

	return unit && dwarf_getsrclines(&unit->die, &table.lines, &table.count) == 0 ?
		       table :
		       (struct line_table){};
}

static struct row row_at(struct line_table table, size_t index)
{
	Dwarf_Line *line = dwarf_onesrcline(table.lines, index);
	struct row row = { .statement.file = dwarf_linesrc(line, NULL, NULL) };
	int number = 0, column = 0;

	dwarf_lineaddr(line, &row.statement.address);
	dwarf_lineno(line, &number);
	dwarf_linecol(line, &column);
	dwarf_linebeginstatement(line, &row.is_statement);
	dwarf_lineendsequence(line, &row.ends_sequence);
	dwarf_lineprologueend(line, &row.ends_prologue);
	row.statement.line = number;
	row.statement.column = column;
	return row;
}

/* The first row that is not before @address. */
static size_t row_from(struct line_table table, u64 address)
{
	size_t low = 0, high = table.count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (row_at(table, middle).statement.address < address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

bool source__matches(const char *path, const char *typed)
{
	while (skip_prefix(typed, "./", &typed) || skip_prefix(typed, "../", &typed))
		continue;
	while (skip_prefix(path, "./", &path) || skip_prefix(path, "../", &path))
		continue;

	/* Either may be longer: the user may give in full what the compiler got in part. */
	const char *longer = strlen(path) >= strlen(typed) ? path : typed,
		   *shorter = longer == path ? typed : path;
	size_t extra = strlen(longer) - strlen(shorter);

	return streq(longer + extra, shorter) &&
	       (!extra || (longer[extra - 1] == '/' && (longer == path || *typed == '/')));
}

void lines__statements(struct debuginfo *info, u32 unit, const char *file,
		       statement_vec *statements)
{
	struct line_table table = table_of(debuginfo__unit(info, info->index->units[unit]));
	const char *last_file = NULL;
	bool matches = false;

	for (size_t i = 0; i < table.count; i++) {
		struct row row = row_at(table, i);

		if (row.statement.file != last_file)
			matches = (last_file = row.statement.file) &&
				  source__matches(last_file, file);
		if (matches && row.is_statement && !row.ends_sequence && row.statement.line &&
		    debuginfo__is_code(info, row.statement.address))
			vec__push(statements, row.statement);
	}
}

bool lines__are_exact(struct debuginfo *info, u32 number)
{
	struct unit *unit = debuginfo__unit(info, info->index->units[number]);
	const char *producer = unit ? die__string(&unit->contents, DW_AT_producer) : NULL;
	bool optimised = false;

	if (!producer || !starts_with(producer, "GNU ") ||
	    strstr(producer, "-gno-statement-frontiers"))
		return false;
	for (const char *flag = producer; (flag = strstr(flag, " -O")); flag++)
		optimised = flag[3] != '0';
	return optimised;
}

const char *lines__folder(struct debuginfo *info, u32 number)
{
	struct unit *unit = debuginfo__unit(info, info->index->units[number]);

	return unit ? die__string(&unit->die, DW_AT_comp_dir) : NULL;
}

u32 lines__of_scope(const struct scope *scope)
{
	struct scope_function function = scope__function(scope);
	struct line_table table = table_of(scope->unit);
	Dwarf_Die innermost = scope->dies[scope->depth - 1];
	u64 line;

	for (size_t i = row_from(table, scope->address); function.file && i < table.count; i++) {
		struct row row = row_at(table, i);

		if (row.statement.address != scope->address)
			break;
		if (row.is_statement && row.statement.line >= function.line && row.statement.file &&
		    streq(path__base(row.statement.file), path__base(function.file)))
			return row.statement.line;
	}
	die__for_each_child(child, &innermost)
		if (dwarf_tag(&child) == DW_TAG_inlined_subroutine &&
		    dwarf_haspc(&child, scope->address) > 0)
			return die__number(&child, DW_AT_call_line, &line) ? line : 0;

	size_t after = row_from(table, scope->address + 1);

	return after ? row_at(table, after - 1).statement.line : 0;
}

/* clang marks the end of the prologue. For gcc it is where the second row of the function is. */
u64 lines__end_of_prologue(struct unit *unit, Dwarf_Die *function, u64 entry)
{
	struct line_table table = table_of(unit);
	u64 second = entry;

	for (size_t i = row_from(table, entry + 1); i < table.count; i++) {
		struct row row = row_at(table, i);

		if (row.ends_sequence || dwarf_haspc(function, row.statement.address) <= 0)
			break;
		if (row.ends_prologue)
			return row.statement.address;
		if (second == entry && row.is_statement)
			second = row.statement.address;
	}
	return second;
}
