// SPDX-License-Identifier: GPL-2.0-or-later
#include "dwarf/scope/icf.h"

#include "base/text.h"
#include "dwarf/die.h"
#include "dwarf/file-names.h"
#include "dwarf/functions.h"
#include "dwarf/line-program.h"
#include "dwarf/scope/internal.h"
#include "dwarf/scope/types.h"
#include "dwarf/units.h"

#define MAX_ORIGINS 16

struct search {
	struct debuginfo *info;
	Dwarf_Die own;
	struct buf signature;
	icf_candidate_vec *candidates;
	bool is_lto; /* link-time optimisation keeps all code in units of its own */
};

static size_t count_children(Dwarf_Die *function, int tag)
{
	size_t count = 0;

	die__for_each_child(child, function)
		count += dwarf_tag(&child) == tag;
	return count;
}

/* gcc merges functions whose types differ, as long as they are passed alike. */
static void add_passing_class(struct debuginfo *info, Dwarf_Die *die, struct buf *out)
{
	struct type type = die__type(info, die);
	bool is_address = type__is_pointer(&type);

	buf__u64(out, is_address ? 0 : type.size << 8 | (type.kind + 1));
}

static void add_signature(struct debuginfo *info, Dwarf_Die *function, struct buf *out)
{
	add_passing_class(info, function, out);
	die__for_each_child(child, function)
		if (dwarf_tag(&child) == DW_TAG_formal_parameter)
			add_passing_class(info, &child, out);
}

static bool visit(Dwarf_Die *die, void *context)
{
	struct search *search = context;
	AUTO_BUF struct buf signature = {};

	if (dwarf_tag(die) != DW_TAG_subprogram || die->addr == search->own.addr ||
	    dwarf_hasattr(die, DW_AT_declaration) || dwarf_hasattr(die, DW_AT_abstract_origin) ||
	    !die__string(die, DW_AT_name))
		return false;
	add_signature(search->info, die, &signature);
	if (signature.len != search->signature.len ||
	    memcmp(signature.data, search->signature.data, signature.len) != 0)
		return false;
	vec__push(search->candidates,
		  { die__string(die, DW_AT_name), die__string(die, DW_AT_linkage_name),
		    !search->is_lto && !dwarf_hasattr(die, DW_AT_inline) &&
			    !dwarf_hasattr(die, DW_AT_low_pc) &&
			    !dwarf_hasattr(die, DW_AT_ranges) &&
			    count_children(die, DW_TAG_variable) ==
				    count_children(&search->own, DW_TAG_variable) &&
			    count_children(die, DW_TAG_lexical_block) ==
				    count_children(&search->own, DW_TAG_lexical_block) });
	return false;
}

static void visit_children(Dwarf_Die *parent, int depth, struct search *search)
{
	die__for_each_child(child, parent) {
		visit(&child, search);
		if (dwarf_tag(&child) == DW_TAG_namespace && depth < SCOPE_MAX_DEPTH)
			visit_children(&child, depth + 1, search);
	}
}

void icf__find_candidates(const struct scope *scope, icf_candidate_vec *candidates)
{
	const char *producer = die__string(&scope->unit->contents, DW_AT_producer) ?: "";
	struct search search = { scope->info, scope->dies[scope->function],
				 .candidates = candidates,
				 .is_lto = starts_with(producer, "GNU GIMPLE") };
	Dwarf_Attribute origin;

	for (int i = 0; i < MAX_ORIGINS && dwarf_attr(&search.own, DW_AT_abstract_origin, &origin);
	     i++)
		dwarf_formref_die(&origin, &search.own);
	add_signature(scope->info, &search.own, &search.signature);
	if (search.is_lto)
		debuginfo__search(scope->info, visit, &search);
	else
		visit_children(&scope->unit->contents, 0, &search);
	buf__free(&search.signature);
}

static void add_call_site(const struct scope *scope, Dwarf_Die *site, source_call_vec *calls)
{
	Dwarf_Attribute attribute;
	Dwarf_Die callee;
	u64 after;

	if ((!die__reference(site, DW_AT_call_origin, &callee) &&
	     !die__reference(site, DW_AT_abstract_origin, &callee)) ||
	    dwarf_formaddr(dwarf_attr(site, DW_AT_call_return_pc, &attribute) ?:
				   dwarf_attr(site, DW_AT_low_pc, &attribute),
			   &after))
		return;

	const struct line_row *row =
		line_table__find(unit__lines(scope->info, scope->unit), after - 1);

	if (row)
		vec__push(calls, { die__string(&callee, DW_AT_name) ?: "", row->file, row->line,
				   row->column });
}

static void add_calls(const struct scope *scope, Dwarf_Die *parent, int depth,
		      source_call_vec *calls)
{
	die__for_each_child(child, parent) {
		int tag = dwarf_tag(&child);
		u64 line = 0, column = 0;

		if (tag == DW_TAG_call_site || tag == DW_TAG_GNU_call_site)
			add_call_site(scope, &child, calls);
		if (tag == DW_TAG_inlined_subroutine &&
		    die__number(&child, DW_AT_call_line, &line)) {
			die__number(&child, DW_AT_call_column, &column);
			vec__push(calls, { die__string(&child, DW_AT_name) ?: "",
					   die__file(scope->info, &child, DW_AT_call_file), line,
					   column });
		}
		if ((tag == DW_TAG_inlined_subroutine || die__is_block(&child)) &&
		    depth < SCOPE_MAX_DEPTH)
			add_calls(scope, &child, depth + 1, calls);
	}
}

void icf__find_calls(const struct scope *scope, source_call_vec *calls)
{
	unit__read_ranges(scope->info, scope->unit);
	vec__for_each(range, &scope->unit->ranges)
		add_calls(scope, &range->die, 0, calls);
}
