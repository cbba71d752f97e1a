// SPDX-License-Identifier: GPL-2.0-or-later
#include "dwarf/scope/statements.h"

#include "base/text.h"
#include "dwarf/die.h"
#include "dwarf/line-program.h"
#include "dwarf/scope/internal.h"
#include "dwarf/units.h"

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

void statements__in_file(struct debuginfo *info, u32 unit, const char *file,
			 statement_vec *statements)
{
	struct line_table table =
		unit__lines(info, debuginfo__unit(info, info->index->units[unit]));
	const char *last_file = NULL;
	bool matches = false;

	for (size_t i = 0; i < table.count; i++) {
		struct line_row row = table.rows[i];

		if (row.file != last_file)
			matches = (last_file = row.file) && source__matches(last_file, file);
		if (matches && row.is_statement && !row.ends_sequence && row.line)
			vec__push(statements, (struct statement){ row.address, row.line, row.column,
								  row.file });
	}
}

const char *statements__comp_dir(struct debuginfo *info, u32 number)
{
	struct unit *unit = debuginfo__unit(info, info->index->units[number]);

	return unit ? die__string(&unit->die, DW_AT_comp_dir) : NULL;
}

u32 statements__line_of_scope(const struct scope *scope)
{
	struct scope_function function = scope__function(scope);
	struct line_table table = unit__lines(scope->info, scope->unit);
	Dwarf_Die innermost = scope->dies[scope->depth - 1];
	u64 line;

	for (size_t i = line_table__first_at(table, scope->address);
	     function.file && i < table.count; i++) {
		struct line_row row = table.rows[i];

		if (row.address != scope->address)
			break;
		if (row.is_statement && row.line >= function.line && row.file &&
		    streq(path__base(row.file), path__base(function.file)))
			return row.line;
	}
	die__for_each_child(child, &innermost)
		if (dwarf_tag(&child) == DW_TAG_inlined_subroutine &&
		    dwarf_haspc(&child, scope->address) > 0)
			return die__number(&child, DW_AT_call_line, &line) ? line : 0;

	size_t after = line_table__first_at(table, scope->address + 1);

	return after ? table.rows[after - 1].line : 0;
}
