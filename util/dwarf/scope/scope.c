// SPDX-License-Identifier: GPL-2.0-or-later
#include "dwarf/scope/scope.h"

#include "base/text.h"
#include "dwarf/die.h"
#include "dwarf/entry-pc.h"
#include "dwarf/file-names.h"
#include "dwarf/functions.h"
#include "dwarf/line-program.h"
#include "dwarf/scope/internal.h"
#include "dwarf/scope/types.h"
#include "dwarf/units.h"

struct die_path {
	Dwarf_Die dies[SCOPE_MAX_DEPTH];
	u32 depth;
};

static bool enter_block(struct die_path *path, u64 address)
{
	die__for_each_child(child, &path->dies[path->depth - 1]) {
		if (die__is_block(&child) && dwarf_haspc(&child, address) > 0) {
			path->dies[path->depth++] = child;
			return true;
		}
	}
	return false;
}

/* The last DIE of @path is the function; the blocks in it that hold @address are added. */
static struct scope *make_scope(struct debuginfo *info, struct unit *unit, struct die_path *path,
				u64 address)
{
	u32 function = path->depth - 1, frame = function;
	u64 entry;

	while (frame && dwarf_tag(&path->dies[frame]) != DW_TAG_subprogram)
		frame--;
	while (path->depth < SCOPE_MAX_DEPTH && enter_block(path, address))
		continue;

	struct scope *scope =
		arena__alloc(&info->arena, sizeof(*scope) + path->depth * sizeof(Dwarf_Die));

	*scope = (struct scope){
		info,	     unit,
		address,     die__entry(info, &path->dies[function], &entry) && entry == address,
		path->depth, frame,
		function
	};
	memcpy(scope->dies, path->dies, path->depth * sizeof(Dwarf_Die));
	return scope;
}

/* DIEs are stored depth first, so one lies under the last child whose offset is not greater. */
static const struct scope *descend(struct debuginfo *info, struct unit *unit, struct die_path *path,
				   Dwarf_Die parent, const struct instance *instance)
{
	for (; path->depth < SCOPE_MAX_DEPTH; parent = path->dies[path->depth++]) {
		Dwarf_Die *holder = &path->dies[path->depth];

		if (dwarf_dieoffset(&parent) == instance->die)
			return make_scope(info, unit, path, instance->entry);
		die__for_each_child(child, &parent) {
			if (dwarf_dieoffset(&child) > instance->die)
				break;
			*holder = child;
		}
		if (!holder->addr)
			break;
	}
	return NULL;
}

const struct scope *scope__of_instance(struct debuginfo *info, const struct instance *instance)
{
	struct unit *unit = debuginfo__unit(info, info->index->units[instance->unit]);
	struct die_path path = {};

	if (!unit || dwarf_tag(&unit->contents) == DW_TAG_skeleton_unit ||
	    dwarf_hasattr(&unit->contents, DW_AT_GNU_addr_base))
		return NULL;
	if (!instance->is_inlined &&
	    dwarf_offdie(dwarf_cu_getdwarf(unit->contents.cu), instance->die, path.dies)) {
		path.depth = 1;
		return make_scope(info, unit, &path, instance->entry);
	}

	Dwarf_Die *host = unit__function_at(info, unit, instance->entry);

	if (host && dwarf_dieoffset(host) < instance->die &&
	    dwarf_haspc(host, instance->entry) > 0 && unit__has_nested_functions(&unit->contents)) {
		path.dies[path.depth++] = *host;

		const struct scope *scope = descend(info, unit, &path, *host, instance);

		if (scope)
			return scope;
		path = (struct die_path){};
	}
	return descend(info, unit, &path, unit->contents, instance);
}

static bool start_path(struct debuginfo *info, struct unit *unit, u64 address,
		       struct die_path *path)
{
	Dwarf_Die *function = unit__function_at(info, unit, address);

	if (function)
		path->dies[path->depth++] = *function;
	return function;
}

const struct scope *scope__of_address(struct debuginfo *info, u64 start, u64 address)
{
	const struct name_index *index = info->index;
	struct die_path path = {};

	for (const struct instance *instance = index->instances;
	     instance < index->instances + index->header.instance_count; instance++) {
		if (instance->entry != start || instance->is_inlined)
			continue;
		if (address == start)
			return scope__of_instance(info, instance);

		struct unit *unit = debuginfo__unit(info, index->units[instance->unit]);

		if (start_path(info, unit, address, &path))
			return make_scope(info, unit, &path, address);
	}

	/* A cold part has a symbol of its own, but is no instance. */
	Dwarf_Die die;
	struct unit *unit = dwarf_addrdie(info->dwarf, address, &die) ?
				    debuginfo__unit(info, dwarf_dieoffset(&die)) :
				    NULL;

	return start_path(info, unit, address, &path) ? make_scope(info, unit, &path, address) :
							NULL;
}

/*
 * Older Go compilers do not say where a function is declared. Its first instruction then tells the
 * file and the line, and the result is false.
 */
static bool find_declaration(struct debuginfo *info, struct unit *unit, Dwarf_Die *function,
			     const char **file, u64 *line)
{
	const struct line_row *row;
	u64 entry;

	*file = die__file(info, function, DW_AT_decl_file);
	*line = 0;
	if (die__number(function, DW_AT_decl_line, line))
		return true;
	if (dwarf_srclang(&unit->contents) == DW_LANG_Go && die__entry(info, function, &entry) &&
	    (row = line_table__find(unit__lines(info, unit), entry))) {
		*file = row->file;
		*line = row->line;
	}
	return false;
}

struct owner_search {
	struct debuginfo *info;
	struct unit *unit;
	u64 address;
	const char *file;
	u64 line, best_line;
	struct die_path current, best;
};

/* The row of the return that ends an inlined call lies just after the call. */
static bool is_last_row_of_zig_call(const struct owner_search *search, Dwarf_Die *call)
{
	return dwarf_srclang(&search->unit->contents) == LANGUAGE_ZIG &&
	       dwarf_haspc(call, search->address - 1) > 0;
}

/* Of the functions at the address, the statement belongs to the one defined last before it. */
static void search_owner(struct owner_search *search)
{
	Dwarf_Die *die = &search->current.dies[search->current.depth - 1];
	const char *file = NULL;
	u64 line = 0, entry;
	bool is_declared = die__is_function(die) &&
			   find_declaration(search->info, search->unit, die, &file, &line);
	bool has_line = is_declared || line;

	/* An undeclared line may come after others of the function; the innermost wins. */
	line = is_declared ? line : 0;
	if (has_line && line <= search->line && line >= search->best_line &&
	    streq(path__base(file ?: ""), path__base(search->file))) {
		search->best = search->current;
		search->best_line = line;
	}
	if (search->current.depth == SCOPE_MAX_DEPTH)
		return;
	die__for_each_child(child, die) {
		bool is_call = dwarf_tag(&child) == DW_TAG_inlined_subroutine;

		/* An inlined call may begin a little before its first instruction. */
		if (!die__is_block(&child) &&
		    !(is_call &&
		      (dwarf_haspc(&child, search->address) > 0 ||
		       (die__entry(search->info, &child, &entry) && entry == search->address) ||
		       is_last_row_of_zig_call(search, &child))))
			continue;
		search->current.dies[search->current.depth++] = child;
		search_owner(search);
		search->current.depth--;
	}
}

static const struct scope *unit__scope_of_statement(struct debuginfo *info, struct unit *unit,
						    u64 address, const char *file, u32 line)
{
	struct owner_search search = { info, unit, address, file, .line = line };

	if (!start_path(info, unit, address, &search.current))
		return NULL;
	search_owner(&search);
	return search.best.depth ? make_scope(info, unit, &search.best, address) : NULL;
}

const struct scope *scope__of_statement(struct debuginfo *info, u32 unit, u64 address,
					const char *file, u32 line)
{
	return unit__scope_of_statement(info, debuginfo__unit(info, info->index->units[unit]),
					address, file, line);
}

const struct scope *scope__of_statement_in(const struct scope *scope, u64 address, const char *file,
					   u32 line)
{
	return unit__scope_of_statement(scope->info, scope->unit, address, file, line);
}

const struct scope *scope__of_host(struct debuginfo *info, u32 unit, u64 address)
{
	struct unit *found = debuginfo__unit(info, info->index->units[unit]);
	struct die_path path = {};

	return start_path(info, found, address, &path) ? make_scope(info, found, &path, address) :
							 NULL;
}

const struct scope *scope__at(const struct scope *scope, u64 address, bool is_entry)
{
	struct die_path path = { .depth = scope->function + 1 };

	memcpy(path.dies, scope->dies, path.depth * sizeof(Dwarf_Die));

	struct scope *moved = make_scope(scope->info, scope->unit, &path, address);

	moved->at_entry |= is_entry && scope->function != scope->frame;
	return moved;
}

const struct scope *scope__host(const struct scope *scope)
{
	struct die_path path = { { scope->dies[scope->frame] }, 1 };
	u64 entry = 0;

	die__entry(scope->info, path.dies, &entry);
	return make_scope(scope->info, scope->unit, &path, entry);
}

/*
 * clang marks the end of the prologue. For gcc it is where the second row of the function is.
 * Returns @entry if the line table shows neither.
 */
static u64 end_of_prologue(struct debuginfo *info, struct unit *unit, Dwarf_Die *function,
			   u64 entry)
{
	struct line_table table = unit__lines(info, unit);
	u64 second = entry;

	for (size_t i = line_table__first_at(table, entry + 1); i < table.count; i++) {
		struct line_row row = table.rows[i];

		if (row.ends_sequence || dwarf_haspc(function, row.address) <= 0)
			break;
		if (row.ends_prologue)
			return row.address;
		if (second == entry && row.is_statement)
			second = row.address;
	}
	return second;
}

const struct scope *scope__after_prologue(const struct scope *scope)
{
	Dwarf_Die function = scope->dies[scope->function];
	u64 address = end_of_prologue(scope->info, scope->unit, &function, scope->address);

	return address == scope->address ? NULL : scope__at(scope, address, false);
}

struct scope_function scope__function(const struct scope *scope)
{
	Dwarf_Die die = scope->dies[scope->function];
	struct scope_function function = {
		.name = die__string(&die, DW_AT_name)		      ?:
				die__string(&die, DW_AT_linkage_name) ?:
									"",
		.comp_dir = die__string(&scope->unit->die, DW_AT_comp_dir),
		.die = dwarf_dieoffset(&die),
		.is_inlined = scope->function != scope->frame,
	};
	u64 line;

	find_declaration(scope->info, scope->unit, &die, &function.file, &line);
	die__entry(scope->info, &die, &function.entry);
	function.line = line;
	return function;
}

u32 scope__function_column(const struct scope *scope)
{
	Dwarf_Die function = scope->dies[scope->function];
	u64 column = 0;

	die__number(&function, DW_AT_decl_column, &column);
	return column;
}

u64 scope__address(const struct scope *scope)
{
	return scope->address;
}

bool scope__at_standard_entry(const struct scope *scope)
{
	Dwarf_Die function = scope->dies[scope->function];
	int language = dwarf_srclang(&scope->unit->contents);
	u64 convention;

	return scope->at_entry && scope->function == scope->frame && language != DW_LANG_Rust &&
	       language != DW_LANG_Go &&
	       (!die__number(&function, DW_AT_calling_convention, &convention) ||
		convention == DW_CC_normal);
}

bool scope__has_types(const struct scope *scope)
{
	Dwarf_Die function = scope->dies[scope->function];

	if (die__flag(&function, DW_AT_prototyped))
		return true;
	die__for_each_child(child, &scope->unit->contents)
		if (dwarf_tag(&child) == DW_TAG_base_type || dwarf_hasattr(&child, DW_AT_type) ||
		    dwarf_tag(&child) == DW_TAG_imported_unit)
			return true;
	return false;
}

struct type scope__result_type(const struct scope *scope)
{
	Dwarf_Die function = scope->dies[scope->function];

	/* Go lists results among the parameters. */
	if (dwarf_srclang(&scope->unit->contents) == DW_LANG_Go)
		die__for_each_child(child, &function)
			if (die__flag(&child, DW_AT_variable_parameter))
				return die__type(scope->info, &child);
	return die__type(scope->info, &function);
}

bool scope__has_private_convention(const struct scope *scope)
{
	Dwarf_Die function = scope->dies[scope->function];
	u64 convention;

	return die__number(&function, DW_AT_calling_convention, &convention) &&
	       convention == DW_CC_nocall;
}

bool scope__packs_result(const struct scope *scope)
{
	struct type result = scope__result_type(scope);
	int language = dwarf_srclang(&scope->unit->contents);

	return type__is_packed_in_register(&result,
					   language == DW_LANG_Go || language == DW_LANG_Rust);
}

bool scope__is_from_llvm(const struct scope *scope)
{
	/* rustc calls itself that too. */
	return strstr(die__string(&scope->unit->contents, DW_AT_producer) ?: "", "clang");
}

const char *scope__go_package(const struct scope *scope)
{
	return dwarf_srclang(&scope->unit->contents) == DW_LANG_Go ?
		       dwarf_diename(&scope->unit->contents) :
		       NULL;
}
