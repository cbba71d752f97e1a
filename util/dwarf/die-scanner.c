// SPDX-License-Identifier: GPL-2.0-or-later
#include "dwarf/die-scanner.h"

#include "base/text.h"
#include "dwarf/die.h"
#include "dwarf/leb128.h"
#include "dwarf/sections.h"

#define MAX_ABBREVIATION (1 << 20)
#define VARIABLE_SIZE (-1)
/* Stands for a DW_AT_sibling, which gcc always writes as DW_FORM_ref4. */
#define FORM_SIBLING 0x10000

struct sizes {
	u8 address, offset;
	Dwarf_Half version;
};

static int form_size(u64 form, const struct sizes *sizes)
{
	switch (form) {
	case DW_FORM_flag_present:
	case DW_FORM_implicit_const:
		return 0;
	case DW_FORM_data1:
	case DW_FORM_ref1:
	case DW_FORM_flag:
	case DW_FORM_strx1:
	case DW_FORM_addrx1:
		return 1;
	case DW_FORM_data2:
	case DW_FORM_ref2:
	case DW_FORM_strx2:
	case DW_FORM_addrx2:
		return 2;
	case DW_FORM_strx3:
	case DW_FORM_addrx3:
		return 3;
	case DW_FORM_data4:
	case DW_FORM_ref4:
	case DW_FORM_ref_sup4:
	case DW_FORM_strx4:
	case DW_FORM_addrx4:
		return 4;
	case DW_FORM_data8:
	case DW_FORM_ref8:
	case DW_FORM_ref_sig8:
	case DW_FORM_ref_sup8:
		return 8;
	case DW_FORM_data16:
		return 16;
	case DW_FORM_addr:
		return sizes->address;
	case DW_FORM_ref_addr:
		return sizes->version == 2 ? sizes->address : sizes->offset;
	case DW_FORM_strp:
	case DW_FORM_line_strp:
	case DW_FORM_strp_sup:
	case DW_FORM_sec_offset:
	case DW_FORM_GNU_ref_alt:
	case DW_FORM_GNU_strp_alt:
		return sizes->offset;
	default:
		return VARIABLE_SIZE;
	}
}

static inline void skip_variable_form(struct cursor *at, u64 form, const struct sizes *sizes)
{
	if (unlikely(form == DW_FORM_indirect)) {
		form = cursor__uleb(at);
		if (form_size(form, sizes) != VARIABLE_SIZE) {
			cursor__bytes(at, form_size(form, sizes));
			return;
		}
	}
	if (form == DW_FORM_string)
		cursor__string(at);
	else if (form == DW_FORM_exprloc || form == DW_FORM_block)
		cursor__bytes(at, cursor__uleb(at));
	else if (form == DW_FORM_block1)
		cursor__bytes(at, cursor__u8(at));
	else if (form == DW_FORM_block2)
		cursor__bytes(at, cursor__u16(at));
	else if (form == DW_FORM_block4)
		cursor__bytes(at, cursor__u32(at));
	else
		cursor__uleb(at);
}

static void read_plan(struct die_scanner *scanner, struct cursor *at, const struct sizes *sizes,
		      struct abbrev_plan *plan)
{
	struct skip_step step = {};

	*plan = (struct abbrev_plan){ .first_step = scanner->steps.len, .tag = cursor__uleb(at) };
	plan->has_children = cursor__u8(at);
	for (u64 attribute, form; (attribute = cursor__uleb(at)) | (form = cursor__uleb(at));) {
		bool is_sibling = attribute == DW_AT_sibling && form == DW_FORM_ref4;
		int size = form_size(form, sizes);

		if (form == DW_FORM_implicit_const)
			cursor__uleb(at);
		plan->has_code |= attribute == DW_AT_low_pc || attribute == DW_AT_ranges ||
				  attribute == DW_AT_entry_pc;
		if (size != VARIABLE_SIZE && !is_sibling) {
			step.bytes += size;
			continue;
		}
		step.form = is_sibling ? FORM_SIBLING : form;
		vec__push(&scanner->steps, step);
		step = (struct skip_step){};
	}
	if (step.bytes)
		vec__push(&scanner->steps, step);
	plan->step_count = scanner->steps.len - plan->first_step;
}

static void read_plans(struct die_scanner *scanner, u64 offset, const struct sizes *sizes)
{
	struct cursor at = scanner->abbreviations;
	/* Compilers number them densely, so a small section never needs a large table. */
	u64 highest = min(at.left + 4096, MAX_ABBREVIATION);

	scanner->plans.len = scanner->steps.len = 0;
	vec__reserve(&scanner->steps, 1);
	cursor__bytes(&at, offset);
	for (u64 code; (code = cursor__uleb(&at)) && code < highest;) {
		if (code >= scanner->plans.len)
			vec__resize(&scanner->plans, code + 1);
		read_plan(scanner, &at, sizes, &scanner->plans.items[code]);
	}
}

/* Returns the offset of the next sibling in the unit, or 0 if the DIE does not say. */
static inline u32 skip_attributes(const struct die_scanner *scanner, const struct abbrev_plan *plan,
				  struct cursor *at, const struct sizes *sizes)
{
	const struct skip_step *step = scanner->steps.items + plan->first_step;
	u32 sibling = 0;

	for (u32 left = plan->step_count; left; left--, step++) {
		cursor__bytes(at, step->bytes);
		if (step->form == FORM_SIBLING)
			sibling = cursor__u32(at);
		else if (step->form)
			skip_variable_form(at, step->form, sizes);
	}
	return sibling;
}

static bool is_named_scope(u32 tag)
{
	return tag == DW_TAG_namespace || tag == DW_TAG_structure_type ||
	       tag == DW_TAG_class_type || tag == DW_TAG_union_type || tag == DW_TAG_subprogram;
}

static bool may_hold_code(const struct abbrev_plan *plan, bool nested)
{
	return plan->has_code ||
	       (nested && (is_named_scope(plan->tag) || plan->tag == DW_TAG_lexical_block ||
			   plan->tag == DW_TAG_module || plan->tag == DW_TAG_enumeration_type));
}

static void scan(struct die_scanner *scanner, struct cursor at, const u8 *start,
		 const struct sizes *sizes, bool nested)
{
	AUTO_VEC u64_vec scopes = {}; /* for each open DIE, the nearest named scope */

	while (at.left) {
		u64 offset = at.next - scanner->info.next, code = cursor__uleb(&at);

		if (!code) {
			scopes.len -= !!scopes.len;
			continue;
		}
		if (code >= scanner->plans.len)
			return;

		const struct abbrev_plan *plan = &scanner->plans.items[code];
		u32 sibling = skip_attributes(scanner, plan, &at, sizes);
		u64 parent = scopes.len ? *vec__last(&scopes) : 0;

		if (plan->has_code &&
		    (plan->tag == DW_TAG_subprogram || plan->tag == DW_TAG_inlined_subroutine))
			vec__push(&scanner->functions, offset);
		if (nested && parent && is_named_scope(plan->tag))
			hashmap__set(&scanner->parents, offset, parent);
		if (!plan->has_children)
			continue;
		if (start + sibling > at.next && !may_hold_code(plan, nested))
			cursor__bytes(&at, start + sibling - at.next);
		else
			vec__push(&scopes, is_named_scope(plan->tag) ? offset : parent);
	}
}

void die_scanner__run(struct die_scanner *scanner, Dwarf_Die *unit)
{
	Dwarf *dwarf = dwarf_cu_getdwarf(unit->cu);
	Dwarf_Off abbreviations;
	struct sizes sizes;
	Dwarf_Die same;

	scanner->functions.len = 0;
	if (scanner->dwarf != dwarf) {
		scanner->dwarf = dwarf;
		scanner->info = sections__get(dwarf, "info");
		scanner->abbreviations = sections__get(dwarf, "abbrev");
		hashmap__free(&scanner->parents);
	}
	if (!dwarf_cu_die(unit->cu, &same, &sizes.version, &abbreviations, &sizes.address,
			  &sizes.offset, NULL, NULL))
		return;

	u64 header_size = dwarf_cuoffset(unit), start = dwarf_dieoffset(unit) - header_size;
	struct cursor length =
		cursor__slice(scanner->info, start + (sizes.offset == 8 ? 4 : 0), sizes.offset);
	u64 size = sizes.offset == 8 ? cursor__u64(&length) + 12 : cursor__u32(&length) + 4ULL;
	struct cursor bytes = cursor__slice(scanner->info, start, size);
	const u8 *first = cursor__bytes(&bytes, header_size);

	read_plans(scanner, abbreviations, &sizes);
	if (first)
		scan(scanner, bytes, first, &sizes, unit__has_nested_functions(unit));
}

void die_scanner__free(struct die_scanner *scanner)
{
	vec__free(&scanner->plans);
	vec__free(&scanner->steps);
	vec__free(&scanner->functions);
	hashmap__free(&scanner->parents);
}
