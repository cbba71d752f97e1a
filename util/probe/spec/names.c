// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/spec/names.h"

#include <ctype.h>

#include "base/text.h"

#define MAX_OMISSIONS 1024 /* parts of a name that are tried as left out */

static bool is_identifier_char(char c)
{
	return isalnum((u8)c) || c == '_';
}

static const char *const clone_suffixes[] = { ".isra",	   ".constprop", ".llvm",
					      ".lto_priv", ".__uniq",	 ".specialized",
					      ".argprom",  ".argelim",	 ".localalias",
					      NULL };
static const char *const piece_suffixes[] = { ".cold", ".part", NULL };
static const char *const coroutine_suffixes[] = { ".actor", ".resume", ".destroy", ".cleanup",
						  NULL };

static bool has_suffix_at(const char *dot, const char *const *suffixes)
{
	const char *rest;

	for (; *suffixes; suffixes++)
		if (skip_prefix(dot, *suffixes, &rest) && (!*rest || (*rest == '.' && rest[1])))
			return true;
	return false;
}

/* The length of @symbol without a @mark and a number at its end. */
static size_t length_before_number(const char *symbol, const char *mark)
{
	size_t length = strlen(symbol), end = length, size = strlen(mark);

	while (end && isdigit((u8)symbol[end - 1]))
		end--;
	return end < length && end > size && !memcmp(symbol + end - size, mark, size) ? end - size :
											length;
}

static bool starts_piece_suffix(const char *symbol, const char *dot)
{
	return has_suffix_at(dot, piece_suffixes) ||
	       (starts_with(symbol, "_Z") && has_suffix_at(dot, coroutine_suffixes));
}

size_t name__stem_length(const char *symbol)
{
	const char *at = symbol + !!*symbol;

	for (; *(at += strcspn(at, ".@")) == '.'; at++)
		if (has_suffix_at(at, clone_suffixes) || starts_piece_suffix(symbol, at))
			break;
	return at - symbol;
}

bool name__is_piece(const char *symbol)
{
	for (const char *dot = symbol; (dot = strchr(dot, '.')); dot++)
		if (starts_piece_suffix(symbol, dot))
			return true;
	return false;
}

size_t name__special_prefix_length(const char *name)
{
	static const char *const prefixes[] = {
		"virtual thunk to ",	      "non-virtual thunk to ",
		"covariant return thunk to ", "transaction clone for ",
		"non-transaction clone for ", "TLS init function for ",
		"TLS wrapper function for ",
	};

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
		if (starts_with(name, prefixes[i]))
			return strlen(prefixes[i]);
	return 0;
}

char *name__readable(const char *symbol, bool with_parameters)
{
	AUTO_FREE char *stem = xstrndup(symbol, name__stem_length(symbol));

	return demangle(stem, with_parameters ? DEMANGLE_WITH_PARAMETERS : DEMANGLE_NAME) ?:
		       take(stem);
}

/* Runs of other characters become one underscore. A long name is cut at the front. */
void name__add_identifier(struct buf *out, const char *name, size_t longest)
{
	AUTO_BUF struct buf legal = {};
	bool gap = false;

	for (const char *c = name; *c; c++) {
		if (is_identifier_char(*c) && gap && legal.len)
			buf__putc(&legal, '_');
		if (is_identifier_char(*c))
			buf__putc(&legal, *c);
		gap = !is_identifier_char(*c);
	}

	const char *kept = buf__string(&legal) + legal.len - min(legal.len, longest);

	buf__printf(out, "%s%s", !*kept || isdigit((u8)*kept) ? "_" : "", kept);
}

char *name__versioned(const struct raw_symbol *symbol)
{
	if (!symbol->qualifier)
		return xstrdup(symbol->name);
	return xasprintf("%s%s%s", symbol->name, symbol->is_old_version ? "@" : "@@",
			 symbol->qualifier);
}

/* Removes each space that is not between two words. */
static char *strip_spaces(const char *text, size_t length)
{
	char *stripped = xmalloc(length + 1), *end = stripped;

	for (size_t i = 0; i < length; i++)
		if (text[i] != ' ' || (end > stripped && is_identifier_char(end[-1]) &&
				       i + 1 < length && is_identifier_char(text[i + 1])))
			*end++ = text[i];
	*end = '\0';
	return stripped;
}

/* Where the list of parameters at the end of a C++ name opens, or NULL. */
static const char *find_parameters(const char *name)
{
	const char *at = strrchr(name, ')');
	int depth = 0;

	if (!at || at[1 + strspn(at + 1, " constvlaie&")])
		return NULL;
	for (; at > name; at--) {
		depth += (*at == ')') - (*at == '(');
		if (!depth)
			break;
	}

	bool is_call_operator = at - name >= 8 && starts_with(at - 8, "operator()");

	return at > name && !is_call_operator ? at : NULL;
}

/* Normalises a parameter list: the position of const, and the synonyms of common types. */
static char *canonical_parameters(const char *text)
{
	static const char *const synonyms[][2] = {
		{ "std::__cxx11::basic_string<char,std::char_traits<char>,std::allocator<char>>",
		  "std::string" },
		{ "std::basic_string_view<char,std::char_traits<char>>", "std::string_view" },
		{ "std::basic_ostream<char,std::char_traits<char>>", "std::ostream" },
		{ "std::basic_istream<char,std::char_traits<char>>", "std::istream" },
		{ "(anonymous namespace)::", "" },
		{ "(void)", "()" },
		{ "unsigned int", "unsigned" },
		{ "std::size_t", "unsignedlong" },
		{ "size_t", "unsignedlong" },
		{ "long int", "long" },
	};
	AUTO_FREE char *stripped = strip_spaces(text, strlen(text));
	struct buf out = {};
	size_t consts = 0;

	for (const char *at = stripped; *at;) {
		bool word_starts =
			at == stripped || !is_identifier_char(at[-1]) || !is_identifier_char(*at);
		size_t i = 0;

		while (word_starts && i < ARRAY_SIZE(synonyms) &&
		       !skip_prefix(at, synonyms[i][0], &at))
			i++;
		if (word_starts && i < ARRAY_SIZE(synonyms)) {
			buf__puts(&out, synonyms[i][1]);
		} else if (word_starts && starts_with(at, "const") && !is_identifier_char(at[5])) {
			consts++;
			at += 5;
		} else if (*at++ != ' ') {
			if (strchr(",)>", at[-1]))
				for (; consts; consts--)
					buf__putc(&out, '!');
			buf__putc(&out, at[-1]);
		}
	}
	buf__fill(&out, '!', consts);
	return buf__detach(&out);
}

/* The last identifier outside brackets, or "" if the mangling may abbreviate it. */
static char *find_substring(const char *name)
{
	const char *start = name;
	int depth = 0;

	for (const char *at = name; *at; at++) {
		depth += !!strchr("<([{", *at) - !!strchr(">)]}", *at);
		if (!depth && starts_with(at, "::") && at[2] != '<')
			start = at + 2 + (at[2] == '~');
	}

	size_t length = 0;

	while (is_identifier_char(start[length]))
		length++;
	if (strstr(name, "operator") || starts_with(start, "basic_") ||
	    starts_with(start, "allocator") || strchr(name, ' '))
		length = 0;
	return xstrndup(start, length);
}

void name_pattern__init(struct name_pattern *pattern, const char *typed)
{
	skip_prefix(typed, "::", &typed);

	const char *parameters = find_parameters(typed);

	*pattern = (struct name_pattern){
		.typed = typed,
		.name = strip_spaces(typed,
				     parameters ? (size_t)(parameters - typed) : strlen(typed)),
		.parameters = parameters ? canonical_parameters(parameters) : NULL,
	};
	pattern->substring = find_substring(pattern->name);
}

void name_pattern__free(struct name_pattern *pattern)
{
	free(pattern->name);
	free(pattern->parameters);
	free(pattern->substring);
}

/* What follows the bracket that opens at @open and its contents, or NULL. */
static const char *after_brackets(const char *open)
{
	char close = *open == '<' ? '>' : *open == '[' ? ']' : ')';
	int depth = 0;

	for (const char *at = open; *at; at++) {
		depth += (*at == *open) - (*at == close && at[-1] != '-');
		if (!depth)
			return at + 1;
	}
	return NULL;
}

/* Skips a part that the user may omit, such as template arguments. NULL if none starts at @at. */
static const char *after_optional(const char *name, const char *at)
{
	static const char *const scopes[] = { "(anonymous namespace)::", "__cxx11::", "__1::" };
	const char *rest;

	for (size_t i = 0; i < ARRAY_SIZE(scopes); i++)
		if ((at == name || at[-1] == ':' || at[-1] == '<') &&
		    skip_prefix(at, scopes[i], &rest))
			return rest;
	if (at == name || (at - name >= 8 && starts_with(at - 8, "operator")))
		return NULL;
	if (starts_with(at, "::<"))
		return after_brackets(at + 2);
	return *at == '<' || (*at == '[' && at[1] != ']') ? after_brackets(at) : NULL;
}

static bool is_typed_as_within(const char *typed, const char *name, const char *at, int *budget)
{
	if (--*budget < 0)
		return false;
	for (;; typed++, at++) {
		const char *rest = after_optional(name, at);

		/* Brackets that the user typed must match, which keeps this search small. */
		if (rest && (*typed != *at || *at == ':' || *at == '_') &&
		    is_typed_as_within(typed, name, rest, budget))
			return true;
		if (*typed == '<' && starts_with(at, "::<"))
			at += 2;
		if (*typed != *at)
			return false;
		if (!*typed)
			return true;
	}
}

static bool is_typed_as(const char *typed, const char *name)
{
	return is_typed_as_within(typed, name, name, &(int){ MAX_OMISSIONS });
}

/* Rust writes a method as <Type>::method or <Type as Trait>::method; people write Type::method. */
static char *without_self_brackets(const char *name)
{
	const char *rest = *name == '<' ? after_brackets(name) : NULL;

	if (!rest)
		return NULL;

	const char *end = name + 1;

	while (end < rest - 1 && *end != '<' && !starts_with(end, " as "))
		end++;
	return xasprintf("%.*s%s", (int)(end - name - 1), name + 1, rest);
}

static bool matches_in_mode(enum name_mode mode, const char *typed, const char *name)
{
	if (mode == NAME_FULL)
		return is_typed_as(typed, name);
	for (const char *at = name; at && *at;
	     at = strchr("<([", *at) ? after_brackets(at) : at + 1)
		if ((starts_with(at, "::") && is_typed_as(typed, at + 2)) ||
		    ((*at == '/' || (*at == '.' && strchr(typed, '.'))) &&
		     is_typed_as(typed, at + 1)))
			return true;
	return false;
}

static bool name_matches(const struct name_pattern *pattern, const char *readable)
{
	AUTO_FREE char *plain = without_self_brackets(readable);
	AUTO_FREE char *name = strip_spaces(readable, strlen(readable));

	/*
	 * A thunk jumps to the function that it is named after, and the probe there counts the
	 * call.
	 */
	if (pattern->mode != NAME_FULL && name__special_prefix_length(readable))
		return false;
	if ((plain && *plain != '<' && name_matches(pattern, plain)) ||
	    matches_in_mode(pattern->mode, pattern->name, name))
		return true;
	if (!strpbrk(pattern->name, "< "))
		return false;

	/* Template arguments and conversion operators hold types, which have several spellings. */
	AUTO_FREE char *typed = canonical_parameters(pattern->name);
	AUTO_FREE char *canonical = canonical_parameters(name);

	return matches_in_mode(pattern->mode, typed, canonical);
}

static bool parameters_match(const struct name_pattern *pattern, const char *stem)
{
	AUTO_FREE char *full = demangle(stem, DEMANGLE_WITH_PARAMETERS);
	const char *parameters = find_parameters(full ?: stem);
	AUTO_FREE char *canonical = parameters ? canonical_parameters(parameters) : NULL;
	const char *rest;

	/* A method's const qualifier matters only if the user typed it. */
	return canonical && skip_prefix(canonical, pattern->parameters, &rest) &&
	       (!*rest || ends_with(pattern->parameters, ")"));
}

static bool stem_matches(const struct name_pattern *pattern, const char *stem)
{
	bool is_glob = pattern->mode == NAME_GLOB;

	if (is_glob ? glob__matches(pattern->typed, stem) : streq(pattern->typed, stem))
		return true;
	if (pattern->keeps_mangled && demangle__applies(stem))
		return false;

	AUTO_FREE char *readable = demangle(stem, DEMANGLE_NAME);

	if (is_glob)
		return readable && glob__matches(pattern->typed, readable);

	/* A thunk's name, and some C++ names in DWARF, include the parameters. */
	const char *name = readable ?: stem;
	const char *parameters =
		!readable || name__special_prefix_length(name) ? find_parameters(name) : NULL;
	AUTO_FREE char *bare = parameters ? xstrndup(name, parameters - name) : NULL;

	return name_matches(pattern, bare ?: name) &&
	       (!pattern->parameters || parameters_match(pattern, stem));
}

/* OCaml numbers every function, and Zig each instance of a generic one. The number is optional. */
static bool matches_unnumbered(const struct name_pattern *pattern, const char *symbol)
{
	size_t length = length_before_number(symbol, demangle__is_ocaml(symbol) ? "_" : "__anon_");
	AUTO_FREE char *stem = symbol[length] ? xstrndup(symbol, length) : NULL;

	return stem && stem_matches(pattern, stem);
}

enum name_match name_pattern__compare(const struct name_pattern *pattern, const char *symbol)
{
	if (pattern->mode != NAME_GLOB && !strstr(symbol, pattern->substring))
		return MATCH_NONE;
	if (streq(pattern->typed, symbol))
		return MATCH_ENTRY;
	/* Padding and type tags before a kernel function. */
	if (starts_with(symbol, "__pfx_") || starts_with(symbol, "__cfi_"))
		return MATCH_NONE;

	size_t length = name__stem_length(symbol);
	AUTO_FREE char *stem = symbol[length] ? xstrndup(symbol, length) : NULL;

	if (stem_matches(pattern, stem ?: symbol))
		return name__is_piece(symbol) ? MATCH_PIECE : MATCH_ENTRY;
	if (matches_unnumbered(pattern, symbol))
		return MATCH_ENTRY;
	return pattern->mode == NAME_GLOB && stem && glob__matches(pattern->typed, symbol) ?
		       MATCH_ENTRY :
		       MATCH_NONE;
}
