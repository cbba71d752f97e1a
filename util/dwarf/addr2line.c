// SPDX-License-Identifier: GPL-2.0-or-later
#include "dwarf/addr2line.h"

#include "dwarf/die.h"
#include "dwarf/entry-pc.h"
#include "dwarf/file-names.h"
#include "dwarf/functions.h"
#include "dwarf/line-program.h"
#include "dwarf/sections.h"
#include "dwarf/units.h"
#include "elf/demangle.h"

#define MAX_ORIGINS 16

/* The out-of-line function that calls have been inlined into. */
struct outer_function {
	struct debuginfo *info;
	struct unit *unit;
	Dwarf_Die die;
};

struct inlined_call {
	Dwarf_Die die;
	const struct inlined_call *outer;
	const struct outer_function *outer_function;
};

struct call_range {
	u64 start, end;
	const struct inlined_call *call;
};
typedef VEC(struct call_range) call_range_vec;

/* One function, cut wherever an inlined call starts or ends. A piece lasts until the next one. */
struct call_pieces {
	size_t count;
	struct call_piece {
		u64 start;
		const struct inlined_call *call; /* the innermost, or NULL */
	} all[];
};

static int compare_unit_ranges(const void *a, const void *b)
{
	return compare(((const struct unit_range *)a)->start,
		       ((const struct unit_range *)b)->start);
}

/* .debug_aranges would be quicker, but clang leaves its units out of it. */
static void read_unit_ranges(struct debuginfo *info)
{
	struct unit_range range;
	Dwarf_Addr base;
	Dwarf_Die die;

	info->has_unit_ranges = true;
	for (Dwarf_CU *cu = NULL; units__next(info->dwarf, &cu, NULL, &die);) {
		range.unit = dwarf_dieoffset(&die);
		for (ptrdiff_t next = 0;
		     (next = dwarf_ranges(&die, next, &base, &range.start, &range.end)) > 0;)
			if (range.end > range.start && debuginfo__is_code(info, range.start))
				vec__push(&info->unit_ranges, range);
	}
	info->listed_to = UINT64_MAX;
	vec__sort(&info->unit_ranges, compare_unit_ranges);
}

static int compare_with_unit_range(const void *key, const void *item)
{
	const struct unit_range *range = item;
	u64 address = *(const u64 *)key;

	return address < range->start ? -1 : address >= range->end;
}

static struct unit *unit_at(struct debuginfo *info, u64 address)
{
	if (!info->has_unit_ranges)
		read_unit_ranges(info);
	if (!info->unit_ranges.len)
		return NULL;

	const struct unit_range *range =
		bsearch(&address, info->unit_ranges.items, info->unit_ranges.len, sizeof(*range),
			compare_with_unit_range);

	return range ? debuginfo__unit(info, range->unit) : NULL;
}

struct source_line debuginfo__line(struct debuginfo *info, u64 address)
{
	struct unit *unit = unit_at(info, address);
	const struct line_row *row = line_table__find(unit__lines(info, unit), address);

	if (!row)
		return (struct source_line){};
	return (struct source_line){ row->file, die__string(&unit->die, DW_AT_comp_dir),
				     row->line };
}

static u32 declared_line(Dwarf_Die die)
{
	u64 line;

	return die__number(&die, DW_AT_decl_line, &line) ? line : 0;
}

u32 debuginfo__start_line(struct debuginfo *info, u64 address)
{
	Dwarf_Die *function = unit__function_at(info, unit_at(info, address), address);

	return function ? declared_line(*function) : 0;
}

u32 inlined_call__start_line(const struct inlined_call *call)
{
	return declared_line(call->die);
}

static void collect_calls(const struct outer_function *outer_function, Dwarf_Die *parent,
			  const struct inlined_call *outer, int depth, call_range_vec *ranges)
{
	die__for_each_child(child, parent) {
		struct call_range range = { .call = outer };
		int tag = dwarf_tag(&child);
		Dwarf_Addr base;

		if (tag == DW_TAG_inlined_subroutine) {
			struct inlined_call *call =
				arena__alloc(&outer_function->info->arena, sizeof(*call));

			*call = (struct inlined_call){ child, outer, outer_function };
			range.call = call;
			for (ptrdiff_t next = 0;
			     (next = dwarf_ranges(&child, next, &base, &range.start, &range.end)) >
			     0;)
				vec__push(ranges, range);
		}
		if ((tag == DW_TAG_inlined_subroutine || die__is_block(&child)) &&
		    depth < SCOPE_MAX_DEPTH)
			collect_calls(outer_function, &child, range.call, depth + 1, ranges);
	}
}

static int compare_pieces(const void *a, const void *b)
{
	return compare(((const struct call_piece *)a)->start,
		       ((const struct call_piece *)b)->start);
}

static struct call_piece *piece_at(struct call_pieces *pieces, u64 address)
{
	struct call_piece *piece = pieces->all;

	for (size_t left = pieces->count; left > 1; left -= left / 2)
		piece += piece[left / 2].start <= address ? left / 2 : 0;
	return piece;
}

/* In @ranges, outer calls come before those inside them. */
static struct call_pieces *split_by_calls(struct arena *arena, const call_range_vec *ranges)
{
	struct call_pieces *pieces =
		arena__alloc(arena, sizeof(*pieces) + (2 * ranges->len + 1) * sizeof(*pieces->all));

	pieces->count = 1;
	vec__for_each(range, ranges) {
		pieces->all[pieces->count++].start = range->start;
		pieces->all[pieces->count++].start = range->end;
	}
	qsort(pieces->all, pieces->count, sizeof(*pieces->all), compare_pieces);
	vec__for_each(range, ranges)
		for (struct call_piece *piece = piece_at(pieces, range->start);
		     piece->start < range->end; piece++)
			piece->call = range->call;
	return pieces;
}

static struct call_pieces *calls_in(struct debuginfo *info, struct unit *unit, Dwarf_Die *function)
{
	struct call_pieces *calls = hashmap__get_pointer(&info->calls, (uintptr_t)function->addr);
	AUTO_VEC call_range_vec ranges = {};

	if (calls)
		return calls;

	struct outer_function *outer_function = arena__alloc(&info->arena, sizeof(*outer_function));

	*outer_function = (struct outer_function){ info, unit, *function };
	collect_calls(outer_function, function, NULL, 0, &ranges);
	calls = split_by_calls(&info->arena, &ranges);
	hashmap__set_pointer(&info->calls, (uintptr_t)function->addr, calls);
	return calls;
}

bool debuginfo__is_whole_at(struct debuginfo *info, u64 address)
{
	struct unit *unit = unit_at(info, address);
	u8 type = 0;

	if (unit)
		dwarf_cu_info(unit->contents.cu, NULL, &type, NULL, NULL, NULL, NULL, NULL);
	return type != DW_UT_skeleton && sections__get(info->dwarf, "line").left;
}

const struct inlined_call *debuginfo__inlined_call(struct debuginfo *info, u64 address)
{
	struct unit *unit = unit_at(info, address);
	Dwarf_Die *function = unit__function_at(info, unit, address);

	return function ? piece_at(calls_in(info, unit, function), address)->call : NULL;
}

const struct inlined_call *inlined_call__outer(const struct inlined_call *call)
{
	return call->outer;
}

/* gcc gives no mangled name to what is private to a file, nor to some constructors. */
static const char *qualify(struct debuginfo *info, struct unit *own, Dwarf_Die die,
			   const char *name)
{
	AUTO_BUF struct buf text = {};
	Dwarf_Attribute link;
	Dwarf_Die top;

	for (int i = 0; i < MAX_ORIGINS && (dwarf_attr(&die, DW_AT_abstract_origin, &link) ||
					    dwarf_attr(&die, DW_AT_specification, &link));
	     i++)
		dwarf_formref_die(&link, &die);
	if (!dwarf_diecu(&die, &top, NULL, NULL) || !unit__has_nested_functions(&top))
		return name;

	struct unit *unit = dwarf_cu_getdwarf(die.cu) == info->dwarf ?
				    debuginfo__unit(info, dwarf_dieoffset(&top)) :
			    own && own->contents.cu == die.cu ? own :
								NULL;

	if (!unit)
		return name;
	unit__read_ranges(info, unit);
	die__add_scopes(dwarf_cu_getdwarf(die.cu), &unit->parents, dwarf_dieoffset(&die), &text);
	return text.len ? arena__printf(&info->arena, "%s%s", buf__string(&text), name) : name;
}

const char *inlined_call__name(struct debuginfo *info, const struct inlined_call *call)
{
	Dwarf_Die die = call->die;
	const char *mangled =
		die__string(&die, DW_AT_linkage_name) ?: die__string(&die, DW_AT_MIPS_linkage_name);
	const char *name = die__string(&die, DW_AT_name);
	u64 entry;

	if (mangled && (demangle__applies(mangled) || !name))
		return mangled;
	if (!name)
		return "[unknown]";
	return qualify(info, die__entry(info, &die, &entry) ? unit_at(info, entry) : NULL, die,
		       name);
}

/* Zig names no file for a call, which is then in the file of its caller. */
static const char *file_of_call(const struct inlined_call *call)
{
	Dwarf_Die die = call->die,
		  caller = call->outer ? call->outer->die : call->outer_function->die;

	return die__file(call->outer_function->info, &die, DW_AT_call_file) ?:
		       die__file(call->outer_function->info, &caller, DW_AT_decl_file);
}

struct source_line inlined_call__site(const struct inlined_call *call)
{
	Dwarf_Die die = call->die;
	u64 line = 0;

	die__number(&die, DW_AT_call_line, &line);
	return (struct source_line){ file_of_call(call),
				     die__string(&call->outer_function->unit->die, DW_AT_comp_dir),
				     line };
}
