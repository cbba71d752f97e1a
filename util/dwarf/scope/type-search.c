// SPDX-License-Identifier: GPL-2.0-or-later
#include "dwarf/scope/type-search.h"

#include "base/text.h"
#include "dwarf/die.h"
#include "dwarf/scope/internal.h"
#include "dwarf/scope/types.h"
#include "dwarf/units.h"

struct search {
	struct debuginfo *info;
	enum type_keyword keyword;
	const char *name; /* with its namespaces */
	const char *last; /* without them */
	struct type *found;
	int count;
};

static bool fits_keyword(int tag, enum type_keyword keyword)
{
	if (tag == DW_TAG_structure_type || tag == DW_TAG_class_type)
		return !keyword || keyword == KEYWORD_STRUCT;
	if (tag == DW_TAG_union_type)
		return !keyword || keyword == KEYWORD_UNION;
	if (tag == DW_TAG_enumeration_type)
		return !keyword || keyword == KEYWORD_ENUM;
	return !keyword && (tag == DW_TAG_typedef || tag == DW_TAG_base_type);
}

/* @name is ::A::B, and so is the DIE's full name. */
static bool is_in_namespaces(Dwarf_Die *die, const char *name)
{
	AUTO_FREE Dwarf_Die *scopes = NULL;
	AUTO_BUF struct buf full = {};

	for (int i = dwarf_getscopes_die(die, &scopes) - 2; i >= 0; i--)
		if (!i || !die__flag(&scopes[i], DW_AT_export_symbols))
			buf__printf(&full, "::%s", dwarf_diename(&scopes[i]) ?: "");
	return ends_with(buf__string(&full), name);
}

static bool are_alike(const struct type *a, const struct type *b)
{
	AUTO_VEC member_vec left = {}, right = {};

	if (a->kind != b->kind || a->size != b->size)
		return false;
	if (a->kind != TYPE_STRUCT)
		return true;
	a->reader->members(a, &left);
	b->reader->members(b, &right);
	for (size_t i = 0; i < min(left.len, right.len); i++)
		if (left.items[i].bit_offset != right.items[i].bit_offset ||
		    !streq(left.items[i].name ?: "", right.items[i].name ?: ""))
			return false;
	return left.len == right.len;
}

static bool consider(Dwarf_Die *die, void *context)
{
	struct search *search = context;

	if (!fits_keyword(dwarf_tag(die), search->keyword) ||
	    !streq(dwarf_diename(die) ?: "", search->last) || dwarf_hasattr(die, DW_AT_declaration))
		return false;

	AUTO_FREE char *rooted = xasprintf("::%s", search->name);
	struct type type = die__as_type(search->info, die);

	if (search->last != search->name && !is_in_namespaces(die, rooted))
		return false;
	/* A typedef may name a struct that its unit only declares. */
	if (!search->count || !search->found->size)
		*search->found = type;
	search->count = !type.size || are_alike(search->found, &type) ? 1 : 2;
	return search->count > 1;
}

static struct search search_for(struct debuginfo *info, enum type_keyword keyword, const char *name,
				struct type *found)
{
	const char *last = name;

	/* A template's arguments have namespaces too. */
	for (const char *c = name; *c && *c != '<'; c++)
		last = *c == ':' ? c + 1 : last;
	return (struct search){ info, keyword, name, last, .found = found };
}

bool type_search__in_unit(const struct scope *scope, enum type_keyword keyword, const char *name,
			  struct type *type)
{
	struct search search = search_for(scope->info, keyword, name, type);

	units__search(&scope->unit->contents, consider, &search);
	return search.count == 1;
}

int type_search__everywhere(struct debuginfo *info, enum type_keyword keyword, const char *name,
			    struct type *type)
{
	struct search search = search_for(info, keyword, name, type);

	debuginfo__search(info, consider, &search);
	return search.count;
}
