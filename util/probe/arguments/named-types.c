// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/arguments/named-types.h"

#include <errno.h>

#include "dwarf/scope/type-search.h"

/* The first word of a pointer's handle is the address of the type that it points at. */
static struct type inner(const struct type *type)
{
	return *(const struct type *)(uintptr_t)type->handle[0];
}

static void no_members(const struct type *type, member_vec *members)
{
	(void)type, (void)members;
}

static void no_enumerators(const struct type *type, enumerator_vec *enumerators)
{
	(void)type, (void)enumerators;
}

static const char *no_name(const struct type *type)
{
	(void)type;
	return "";
}

static void name(const struct type *type, struct buf *out)
{
	if (type->kind == TYPE_POINTER) {
		struct type target = inner(type);

		target.reader->name(&target, out);
		buf__putc(out, '*');
	} else if (type->kind == TYPE_INTEGER) {
		buf__printf(out, "%c%" PRIu64, type->is_signed ? 's' : 'u', type->size * 8);
	} else {
		buf__puts(out, type->kind == TYPE_VOID ? "void" :
			       type->size == 4	       ? "float" :
							 "double");
	}
}

static const struct type_reader reader = { inner,   no_members, name, no_enumerators,
					   no_name, no_name,	NULL };

struct type type__number(enum type_kind kind, u32 size, bool is_signed)
{
	return (struct type){ kind, size, .is_signed = is_signed, .reader = &reader };
}

struct type type__pointer_to(const struct type *target, u32 size, struct arena *arena)
{
	return (struct type){ TYPE_POINTER, size, .reader = &reader,
			      .handle = {
				      (uintptr_t)arena__copy(arena, target, sizeof(*target)) } };
}

/* C's own types and those with a width in their name need no debug information. */
static bool find_builtin(const char *name, u32 word_size, struct type *type)
{
	static const struct {
		const char *name;
		enum type_kind kind;
		int size; /* -1 for a word */
		bool is_signed;
	} builtins[] = {
		{ "void", TYPE_VOID, 0, false },
		{ "float", TYPE_FLOAT, 4, false },
		{ "double", TYPE_FLOAT, 8, false },
		{ "char", TYPE_INTEGER, 1, true },
		{ "short", TYPE_INTEGER, 2, true },
		{ "short int", TYPE_INTEGER, 2, true },
		{ "int", TYPE_INTEGER, 4, true },
		{ "long", TYPE_INTEGER, -1, true },
		{ "long int", TYPE_INTEGER, -1, true },
		{ "long long", TYPE_INTEGER, 8, true },
		{ "long long int", TYPE_INTEGER, 8, true },
		{ "size_t", TYPE_INTEGER, -1, false },
		{ "ssize_t", TYPE_INTEGER, -1, true },
	};
	static const char *const sized[] = { "s%u", "int%u_t", "u%u", "uint%u_t" };
	bool is_unsigned = skip_prefix(name, "unsigned ", &name) || streq(name, "unsigned");

	skip_prefix(name, "signed ", &name);
	name = streq(name, "unsigned") || streq(name, "signed") ? "int" : name;
	for (size_t i = 0; i < ARRAY_SIZE(builtins); i++) {
		*type = type__number(builtins[i].kind,
				     builtins[i].size < 0 ? word_size : (u32)builtins[i].size,
				     builtins[i].is_signed && !is_unsigned);
		if (streq(builtins[i].name, name))
			return true;
	}
	for (u32 size = 1; size <= 8; size *= 2) {
		for (size_t i = 0; i < ARRAY_SIZE(sized); i++) {
			AUTO_FREE char *spelt = xasprintf(sized[i], size * 8);

			*type = type__number(TYPE_INTEGER, size, *sized[i] != 'u');
			if (streq(spelt, name))
				return true;
		}
	}
	return false;
}

static enum type_keyword take_keyword(const char **name)
{
	if (skip_prefix(*name, "struct ", name) || skip_prefix(*name, "class ", name))
		return KEYWORD_STRUCT;
	if (skip_prefix(*name, "union ", name))
		return KEYWORD_UNION;
	return skip_prefix(*name, "enum ", name) ? KEYWORD_ENUM : KEYWORD_NONE;
}

/* BTF comes before a walk over all units, which takes seconds for a kernel. */
static struct error *find_declared(const struct variables *variables, const char *text,
				   bool in_kernel, struct type *type)
{
	struct probe_target *target = variables->target;
	bool has_dwarf = !in_kernel || target->kind != BINARY_USER;
	bool has_btf = in_kernel || target->kind != BINARY_USER;
	const char *name = text;
	enum type_keyword keyword = take_keyword(&name);

	if (has_dwarf && variables->scope &&
	    type_search__in_unit(variables->scope, keyword, name, type))
		return NULL;

	int count =
		has_btf ? kernel_types__find(probe_target__btf(target), keyword, name, type) : 0;

	if (!count && has_dwarf && probe_target__index(target))
		count = type_search__everywhere(target->debug.info, keyword, name, type);
	if (count > 1)
		return error__coded(EDOM, "names '%s', and several different types are called that",
				    text);
	if (count)
		return NULL;
	if (has_btf && target->types.lacks_libbpf)
		return error__coded(
			EDOM,
			"names the type '%s', which needs BTF, and this kperf was built without libbpf",
			text);
	if (has_btf)
		return error__coded(EDOM, "names the type '%s', which is not in the kernel's BTF%s",
				    text, has_dwarf && target->debug.info ? " or DWARF" : "");
	return error__coded(EDOM, "names the type '%s', which %s", text,
			    target->debug.info ? "is not in the debug information" :
						 "needs debug information");
}

/* With single spaces, and without qualifiers. */
static char *plain_name(char *text, struct arena *arena)
{
	AUTO_BUF struct buf name = {};

	for (char *word; (word = text__next_word(&text));)
		if (!streq(word, "const") && !streq(word, "volatile"))
			buf__printf(&name, "%s%s", name.len ? " " : "", word);
	return arena__copy(arena, name.data, name.len);
}

struct error *named_types__parse(const struct variables *variables, const char *text,
				 bool in_kernel, struct arena *arena, struct type *type)
{
	const struct arch *arch = variables->target->arch;
	u32 word_size = arch && !in_kernel ? arch->word_size : sizeof(u64), stars = 0;
	char *copy = arena__strdup(arena, text);

	for (char *star = strrchr(copy, '>') ?: copy; (star = strchr(star, '*')); stars++)
		*star = ' ';

	const char *name = plain_name(copy, arena);

	if (!*name || stars > PLACE_MAX_LOADS)
		return error__coded(EDOM, "has the cast (%s), which is not understood", text);
	if (!find_builtin(name, word_size, type))
		TRY(find_declared(variables, name, in_kernel, type));
	while (stars--)
		*type = type__pointer_to(type, word_size, arena);
	return NULL;
}
