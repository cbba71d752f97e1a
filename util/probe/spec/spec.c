// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/spec/spec.h"

#include <ctype.h>

#include "base/buf.h"
#include "base/pattern.h"
#include "base/text.h"
#include "probe/spec/call-step.h"
#include "probe/spec/names.h"

#define IDENTIFIER "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
#define SPACES " \t\r\n\v\f"
#define SPEC_MAX 65536

bool probe__is_identifier(const char *name)
{
	return *name && !isdigit((u8)*name) && !name[strspn(name, IDENTIFIER)];
}

static bool is_word_at(const char *text, const char *word)
{
	return starts_with(text, word) && strspn(text, IDENTIFIER) == strlen(word);
}

/*
 * The length of the operator after the C++ keyword "operator". Its characters are not spec syntax.
 */
static size_t operator_length(const char *text)
{
	static const char *const signs[] = { "<=>", "<<=", ">>=", "->*", "()", "[]", "->",
					     "<<",  ">>",  "++",  "--",	 "&&", "||", "\"\"" };
	static const char *const adjectives[] = { "unsigned", "signed", "long", "short", "const" };
	const char *end = text + strspn(text, " ");

	for (size_t i = 0; i < ARRAY_SIZE(signs); i++)
		if (starts_with(end, signs[i]))
			return end + strlen(signs[i]) - text +
			       (starts_with(end + strlen(signs[i]), " <"));
	if (*end && strchr("+-*/%^&|~!=<>,", *end) && !is_word_at(end + 1, "return"))
		return end + 1 + (end[1] == '=' || starts_with(end + 1, " <")) - text;
	/* new, delete or a type: its last word is left to the caller. */
	for (size_t i = 0; i < ARRAY_SIZE(adjectives); i++)
		if (is_word_at(end, adjectives[i]) && end[strlen(adjectives[i])] == ' ')
			return end + strlen(adjectives[i]) - text +
			       operator_length(end + strlen(adjectives[i]));
	return end - text;
}

static bool starts_operand(const char *text)
{
	return *text && (strchr(IDENTIFIER "$*(", *text) || *text & 0x80) &&
	       !starts_with(text, "()");
}

static bool ends_name(const char *at, char previous)
{
	/* No argument starts like a C++ qualifier, or like the body of a Go type. */
	if (*at == ' ')
		return !is_word_at(at + 1, "const") && !is_word_at(at + 1, "volatile") &&
		       (at[1] != '&' || starts_operand(at + 2)) && at[1] != '{';
	if (*at == ':')
		return at[1] != ':' && previous != ':';
	if (*at == '@')
		return at[1] != '@' && previous != '@';
	/* perf needs the backslash in NAME\@VERSION. */
	if (starts_with(at, "\\@"))
		return previous != '@' && at[2] != '@' && !starts_with(at + 2, "\\@");
	/* Go writes a dot in a package's name as %2e. */
	if (*at == '%')
		return !isxdigit((u8)at[1]) || !isxdigit((u8)at[2]);
	return strchr("+;=" SPACES, *at);
}

/* Parses a function's name. Brackets, quotes and backslashes escape the spec's separators. */
static struct error *take_name(struct probe_spec *spec, const char **rest, const char **name)
{
	AUTO_BUF struct buf text = {};
	const char *at = *rest + name__special_prefix_length(*rest);
	char previous = '\0';
	int depth = 0;

	buf__add(&text, *rest, at - *rest);
	for (bool quoted = false; *at && (quoted || depth || !ends_name(at, previous));
	     previous = at[-1]) {
		size_t length = 1;

		if (*at == '"') {
			quoted = !quoted;
			at++;
			continue;
		}
		if (*at == '\\' && at[1])
			at++;
		else if (!quoted && is_word_at(at, "operator") &&
			 (previous == ':' || (!previous && at[8] != ' ') ||
			  is_word_at(at + 8 + !!at[8], "new") ||
			  is_word_at(at + 8 + !!at[8], "delete")))
			length = strlen("operator") + operator_length(at + strlen("operator"));
		else if (!quoted && strchr("([{<", *at))
			depth++;
		else if (!quoted && depth && strchr(")]}>", *at) && previous != '-')
			depth--;
		buf__add(&text, at, length);
		at += length;
	}
	if (depth)
		return error__new("a bracket is not closed");
	*name = arena__copy(&spec->arena, text.data, text.len);
	*rest = at;
	return NULL;
}

static struct error *check_name(const char *kind, const char *name, size_t longest)
{
	if (!probe__is_identifier(name))
		return error__new(
			"'%s' cannot name %s: use letters, digits and _, and no digit first", name,
			kind);
	if (strlen(name) > longest)
		return error__new("'%s' is too long to name %s: the limit is %zu characters", name,
				  kind, longest);
	return NULL;
}

static struct error *take_number(const char **rest, const char *what, u64 *value)
{
	size_t length = strspn(*rest, IDENTIFIER);
	AUTO_FREE char *digits = xstrndup(*rest, length);

	*rest += length;
	if (!text__to_u64(digits, value) || *value > INT32_MAX)
		return error__new("'%s' is not %s", digits, what);
	return NULL;
}

/* Like strcspn(), but a backslash escapes the character after it. */
static size_t length_until(const char *text, const char *stops)
{
	const char *at = text;

	while (*at && !strchr(stops, *at))
		at += *at == '\\' && at[1] ? 2 : 1;
	return at - text;
}

/* Copies text and unescapes the spec's separators. Other backslashes stay, for a glob. */
static char *take_text(struct probe_spec *spec, const char **rest, size_t length)
{
	char *text = arena__copy(&spec->arena, *rest, length), *out = text;

	for (const char *in = text; *in; *out++ = *in++) {
		if (in[0] == '\\' && in[1] && strchr("=@+:;%\"" SPACES, in[1]))
			in++;
		else if (in[0] == '\\' && in[1])
			*out++ = *in++;
	}
	*out = '\0';
	*rest += length;
	return text;
}

static bool is_quoted(const char *text)
{
	return *text == '"' && strchr(text + 1, '"');
}

static const char *take_quoted(struct probe_spec *spec, const char **rest)
{
	const char *start = *rest + 1;

	*rest = strchr(start, '"') + 1;
	return arena__copy(&spec->arena, start, *rest - start - 1);
}

/* A file's name may hold a plus, so only a number after the last one is an offset. */
static const char *take_file(struct probe_spec *spec, const char **rest)
{
	if (is_quoted(*rest))
		return take_quoted(spec, rest);

	size_t length = length_until(*rest, ":;%" SPACES);
	AUTO_FREE char *name = xstrndup(*rest, length);
	const char *plus = strrchr(name, '+');
	bool has_offset =
		plus && (plus == name || plus[-1] != '\\') && text__to_u64(plus + 1, &(u64){ 0 });

	return take_text(spec, rest, has_offset ? (size_t)(plus - name) : length);
}

static bool could_be_argument(const char *text, size_t length)
{
	AUTO_FREE char *word = xstrndup(text, length);
	int depth = 0;

	if (strstr(word, "\\\""))
		return true;
	for (const char *c = word; *c; c++)
		depth += !!strchr("([", *c) - !!strchr(")]", *c);
	return streq(word, "=") || (!depth && *word != '(' && strpbrk(word, IDENTIFIER) &&
				    !strpbrk(word, "*?;,{}!|&^~'\"") && !strstr(word, "=="));
}

/* A source pattern may contain spaces. It ends after the last word that cannot be an argument. */
static const char *take_pattern(struct probe_spec *spec, const char **rest)
{
	if (is_quoted(*rest))
		return take_quoted(spec, rest);

	const char *end = *rest + length_until(*rest, SPACES);

	for (const char *at = end; end > *rest && *at;) {
		const char *word = at + strspn(at, SPACES);
		size_t length = length_until(word, SPACES);
		bool continues =
			at == end &&
			(*word == '=' ||
			 (strchr("=<>,(|&+-/", end[-1]) &&
			  !(end - *rest > 1 && end[-2] == end[-1] && strchr("+-", end[-1]))));

		at = word + length;
		if (continues || !could_be_argument(word, length))
			end = at;
	}
	return take_text(spec, rest, end - *rest);
}

static struct error *take_range_end(struct probe_spec *spec, const char **rest)
{
	char sign = **rest;

	if (sign != '-' && sign != '+')
		return NULL;
	++*rest;
	TRY(take_number(rest, "a line number", &spec->last_line));
	if (sign == '+')
		spec->last_line += spec->line - 1;
	if ((s64)spec->last_line < (s64)spec->line)
		return error__new("the range ends before it starts");
	return NULL;
}

static struct error *take_suffixes(struct probe_spec *spec, const char **rest, bool is_range)
{
	bool has_offset = false;

	while (**rest && !isspace((u8) * *rest)) {
		*rest += starts_with(*rest, "\\@");

		char sign = *(*rest)++;

		if (sign == ':' && !spec->has_line) {
			spec->has_line = true;
			TRY(take_number(rest, "a line number", &spec->line));
			TRY(is_range ? take_range_end(spec, rest) : NULL);
		} else if (sign == '@' && !spec->file) {
			spec->file = take_file(spec, rest);
		} else if (sign == ';' && !is_range) {
			spec->pattern = take_pattern(spec, rest);
		} else if (sign == '+' && !has_offset && !is_range) {
			has_offset = true;
			TRY(take_number(rest, "an offset", &spec->offset));
		} else if (sign == '%' && is_word_at(*rest, "return") && !is_range) {
			spec->is_return = true;
			*rest += strlen("return");
		} else {
			return error__new("unexpected '%s'%s", *rest - 1,
					  sign == '%' ? "; did you mean %return?" : "");
		}
	}
	if (spec->has_line + !!spec->offset + !!spec->pattern + spec->is_return > 1)
		return error__new("a line, a pattern, an offset and %%return cannot be combined");
	if ((spec->file && !*spec->file) || (spec->pattern && !*spec->pattern))
		return error__new("nothing follows the '%c'", spec->pattern ? ';' : '@');
	return NULL;
}

/* The length of a source file's name at the start of @text, or 0. */
static size_t source_file_length(const char *text, bool is_range)
{
	static const char *const extensions[] = { ".c",	  ".h",	  ".cc",  ".cpp", ".cxx", ".c++",
						  ".C",	  ".hh",  ".hpp", ".hxx", ".inc", ".inl",
						  ".ipp", ".tcc", ".def", ".rs",  ".go",  ".S",
						  ".s",	  ".zig", ".f90", ".y",	  ".l",	  ".ml" };
	size_t length = length_until(text, ":;@=" SPACES);
	AUTO_FREE char *name = xstrndup(text, length);

	if (text[length] != ':' && text[length] != ';' && !(is_range && !text[length]))
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(extensions); i++)
		if (ends_with(name, extensions[i]))
			return length;
	return 0;
}

static struct error *take_point(struct probe_spec *spec, const char **rest, bool is_range)
{
	const char *start = *rest;
	size_t length = source_file_length(start, is_range);

	if (length) {
		spec->file = take_text(spec, rest, length);
	} else if (*start != '@') {
		TRY(take_name(spec, rest, &spec->function));
		if (!*spec->function)
			return error__new("it names no function");
	}
	TRY(take_suffixes(spec, rest, is_range));
	if (!spec->function && !spec->has_line && !spec->pattern && !is_range)
		return error__new("a file needs a line or a pattern");
	spec->point = arena__copy(&spec->arena, start, *rest - start);
	return NULL;
}

static struct error *take_event_name(struct probe_spec *spec, const char **rest)
{
	const char *at = *rest, *name;

	if (source_file_length(at, false) || failed(take_name(spec, &at, &name)))
		return NULL;
	/* sdt_PROVIDER:NAME is the marker itself, and may be a glob. */
	if (*at == ':' && starts_with(name, "sdt_") && !isdigit((u8)at[1]) &&
	    at[strcspn(at, "=" SPACES)] != '=') {
		spec->cached_name = name;
		return NULL;
	}
	if (*at == ':' && at[1] && !isdigit((u8)at[1]) && !isspace((u8)at[1])) {
		TRY(check_name("a group", name, PROBE_NAME_MAX));
		spec->group = name;
		*rest = ++at;
		if (source_file_length(at, false) || failed(take_name(spec, &at, &name)))
			return NULL;
	}
	at += strspn(at, SPACES);
	if (*at == '=') {
		TRY(check_name("an event", name, PROBE_NAME_MAX));
		spec->event = name;
		*rest = at + 1 + strspn(at + 1, SPACES);
	}
	return NULL;
}

static char *find_type_colon(char *expression)
{
	for (char *colon = expression; (colon = strchr(colon, ':')); colon += 2)
		if (colon[1] != ':')
			return colon;
	return NULL;
}

static bool is_known_type(const char *type)
{
	static const char *const globs[] = { "[sux]8",
					     "[sux]16",
					     "[sux]32",
					     "[sux]64",
					     "string",
					     "ustring",
					     "symbol",
					     "symstr",
					     "char",
					     "%p[dD]",
					     "b[0-9]*@[0-9]*/[0-9]*" };
	AUTO_FREE char *element = xstrndup(type, strcspn(type, "["));

	if (streq(type, "errno") || streq(type, "+errno"))
		return true;
	for (size_t i = 0; i < ARRAY_SIZE(globs); i++)
		if (glob__matches(globs[i], element))
			return true;
	return false;
}

static struct error *parse_argument(struct probe_spec *spec, const char *word)
{
	struct probe_argument argument = { .text = word };
	char *expression = arena__strdup(&spec->arena, word), *equals = strchr(expression, '=');

	/* tracefs takes # as the start of a comment, and silently drops the rest. */
	for (const char *c = word; *c; c++)
		if (*c == '#' || iscntrl((u8)*c))
			return error__new(
				"the argument '%s' has a character that tracefs cannot take", word);
	if (equals) {
		*equals = '\0';
		TRY(check_name("an argument", expression, PROBE_ARGUMENT_NAME_MAX));
		argument.name = expression;
		/* The user has typed only the rest. */
		if (starts_with(argument.name, GROUPING_FIELD_PREFIX))
			argument.text += equals + 1 - expression;
		expression = equals + 1;
	}
	if (*expression != '@' && ends_with(expression, "@user")) {
		argument.in_user_space = true;
		*strrchr(expression, '@') = '\0';
	}

	char *colon = find_type_colon(expression);

	if (colon) {
		*colon = '\0';
		/* A bare s, u or x becomes 64 bits, which fetch.c narrows to the value's size. */
		argument.type = colon[1] && !colon[2] && strchr("sux", colon[1]) ?
					arena__printf(&spec->arena, "%c64", colon[1]) :
					colon + 1;
	}
	if (!*expression || (colon && !colon[1]))
		return error__new("the argument '%s' is incomplete", word);
	if (!spec->is_return && !spec->is_timed && strstr(expression, "$retval"))
		return error__new("$retval needs a probe on FUNCTION%%return");
	if (colon && !is_known_type(argument.type))
		return error__new(
			"'%s' is not a type: use s, u or x with 8, 16, 32 or 64, string, ustring, symbol, errno, or "
			"bWIDTH@OFFSET/SIZE, and [COUNT] for an array",
			argument.type);
	argument.expression = expression;
	argument.is_raw = strchr("%$@+-\\", *expression) && !is_word_at(expression + 1, "params") &&
			  !is_word_at(expression + 1, "vars") &&
			  !is_word_at(expression + 1, "current") &&
			  !starts_with(expression, "$retval");
	vec__push(&spec->arguments, argument);
	return NULL;
}

/* Removes the spaces around each =, in place. */
static char *join_assignments(char *text)
{
	char *out = text;

	for (const char *in = text; *in;) {
		size_t gap = strspn(in, SPACES);

		if (in[gap] != '=' && (out == text || out[-1] != '='))
			out = (char *)memmove(out, in, gap) + gap;
		in += gap;
		if (*in)
			*out++ = *in++;
	}
	*out = '\0';
	return text;
}

size_t probe__cast_length(const char *text)
{
	size_t length = strcspn(text + !!*text, "()[%$@") + 1;

	if (*text != '(' || text[length] != ')' || memmem(text, length, "->", 2))
		return 0;
	return isalpha((u8)text[1 + strspn(text + 1, " ")]) ||
			       text[1 + strspn(text + 1, " ")] == '_' ?
		       length + 1 :
		       0;
}

/* Cuts the next argument off *@rest, in place. It goes on within parentheses, and after a cast. */
static char *next_argument(char **rest)
{
	char *start = *rest + strspn(*rest, SPACES), *end = start;
	int depth = 0;

	while (*end && (depth > 0 || !isspace((u8)*end))) {
		size_t cast =
			end == start || strchr("=&*()", end[-1]) ? probe__cast_length(end) : 0;

		depth += cast ? 0 : (*end == '(') - (*end == ')');
		end += cast ? cast + strspn(end + cast, SPACES) : 1;
	}
	*rest = end + !!*end;
	*end = '\0';
	return *start ? start : NULL;
}

static struct error *parse(struct probe_spec *spec, const char *text, bool is_range)
{
	if (strlen(text) > SPEC_MAX)
		return error__new("it is longer than the limit of %d bytes", SPEC_MAX);

	const char *rest = spec->text = text__clean_pasted(arena__strdup(&spec->arena, text));

	if (!is_range)
		TRY(take_event_name(spec, &rest));
	if (spec->cached_name || (*rest == '%' && !is_range && !is_word_at(rest + 1, "return"))) {
		spec->point = take_text(spec, &rest, length_until(rest, SPACES));
		spec->cached_name = spec->point + (*spec->point == '%');
		TRY(pattern__check(spec->cached_name));
	} else {
		TRY(take_point(spec, &rest, is_range));
	}
	/* This is how perf lists a marker, and so how scripts name one. */
	if (spec->group && starts_with(spec->group, "sdt_") && spec->function &&
	    streq(spec->point, spec->function))
		spec->cached_name =
			arena__printf(&spec->arena, "%s:%s", spec->group, spec->function);
	if (is_range && *rest)
		return error__new("unexpected '%s'", rest);
	for (char *words = join_assignments(arena__strdup(&spec->arena, rest)), *word;
	     (word = next_argument(&words));)
		TRY(parse_argument(spec, word));
	if (spec->arguments.len > PROBE_ARGUMENTS_MAX)
		return error__new("it has more than the limit of %d arguments",
				  PROBE_ARGUMENTS_MAX);
	return NULL;
}

struct error *probe_spec__parse(struct probe_spec *spec, const char *text)
{
	return error__prefix(parse(spec, text, false), "bad probe '%.200s'", text);
}

struct error *probe_spec__parse_range(struct probe_spec *spec, const char *text)
{
	return error__prefix(parse(spec, text, true), "bad range of lines '%.200s'", text);
}

void probe_spec__free(struct probe_spec *spec)
{
	vec__free(&spec->arguments);
	arena__free(&spec->arena);
}
