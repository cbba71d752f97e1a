// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/arguments/expression.h"

#include <ctype.h>
#include <errno.h>

#include "probe/arguments/cast.h"
#include "probe/arguments/named-types.h"
#include "probe/arguments/result.h"
#include "probe/spec/spec.h"

#define MAX_NESTING 32

struct parser {
	const char *rest;
	struct value *value;
	int depth;
};

static bool is_name_char(char c)
{
	return isalnum((u8)c) || c == '_' || c == '$' || c == '~' || c == ':' || c & 0x80;
}

static const char *take_name(const char **rest, struct arena *arena)
{
	const char *start = *rest;

	while (is_name_char(**rest))
		++*rest;
	return arena__copy(arena, start, *rest - start);
}

static bool consume(struct parser *parser, const char *token)
{
	parser->rest += strspn(parser->rest, " ");
	return skip_prefix(parser->rest, token, &parser->rest);
}

static struct error *not_understood(const struct parser *parser, const char *expected)
{
	if (!*parser->rest)
		return error__new("is incomplete: expected %s", expected);
	return error__new("is not understood from '%s': expected %s", parser->rest, expected);
}

/* In a C++ method, a member of the object hides a global of its name. */
static bool start_at_object(struct value *value, const char *name)
{
	struct member member;

	vec__for_each(local, &value->variables->locals) {
		if (!streq(local->name, "this") || local->type.kind != TYPE_POINTER ||
		    !local->is_artificial)
			continue;

		struct type object = local->type.reader->inner(&local->type);

		if (type__find_member(&object, name, &member)) {
			value->variable = *local;
			value->type = local->type;
			return true;
		}
	}
	return false;
}

static void start_at_place(struct value *value, struct place place, struct type type)
{
	value->located = true;
	value->place = place;
	value->type = type;
}

static struct type word_type(const struct value *value)
{
	return type__number(TYPE_INTEGER, value__word_size(value), false);
}

static struct error *start_at_task(struct value *value)
{
	struct type task;

	if (!value->variables->target->may_defer)
		return error__new(
			"starts from the running task, which tracefs cannot fetch; use --probe of "
			"kperf trace or kperf record, or $comm for its name");
	TRY(named_types__parse(value->variables, "struct task_struct *", true, value->arena,
			       &task));
	start_at_place(value, (struct place){ .base = BASE_CURRENT }, task);
	value->name = "current";
	return NULL;
}

static struct error *start_at_result(struct value *value)
{
	value->name = "$retval";
	if (value->variables->lacks_types) {
		start_at_place(value, (struct place){ .base = BASE_RETURN_VALUE },
			       word_type(value));
		return NULL;
	}
	value->is_result = true;
	value->type = value->variables->result;
	return result__check(value->variables);
}

static bool start_at_operand(struct value *value, const char *name)
{
	vec__for_each(operand, &value->variables->operands) {
		if (streq(operand->name, name)) {
			start_at_place(value, operand->place, operand->type);
			value->name = operand->name;
			return true;
		}
	}
	return false;
}

/* The length of a fetch in the syntax of tracefs. */
static size_t fetch_length(const char *text)
{
	const char *end = text + 1;

	if (*text == '+' || *text == '-') {
		end += strcspn(end, "(");
		for (int depth = 0; *end && (depth += (*end == '(') - (*end == ')'));)
			end++;
		return end + !!*end - text;
	}
	while (is_name_char(*end) || ((*end == '+' || *end == '-') && isdigit((u8)end[1])))
		end++;
	return end - text;
}

static struct error *start_at_fetch(struct parser *parser)
{
	struct value *value = parser->value;
	size_t length = fetch_length(parser->rest);
	const char *text =
		arena__printf(value->arena, "%s%.*s", isdigit((u8)*parser->rest) ? "\\" : "",
			      (int)length, parser->rest);
	struct place place;

	if (!place__parse(text, value->variables->target->arch, value->arena, &place))
		return not_understood(parser, "a number, or a fetch such as %di or +8(%si)");
	start_at_place(value, place, word_type(value));
	value->name = text;
	parser->rest += length;
	return NULL;
}

static struct error *start_at_variable(struct parser *parser)
{
	struct value *value = parser->value;
	const struct variables *variables = value->variables;
	const char *name = value->name = take_name(&parser->rest, value->arena), *after;
	AUTO_ERROR struct error *err = variables__find(variables, name, &value->variable);

	if ((err || value->variable.is_global) && start_at_object(value, name))
		return value__select_member(value, name);
	if (err && streq(name, "current"))
		return start_at_task(value);
	/* The name of a Go global starts with its package and a dot. */
	if (err && skip_prefix(parser->rest, ".", &after)) {
		value->name = take_name(&after, value->arena);
		if (!failed(variables__find(variables,
					    arena__printf(value->arena, "%s.%s", name, value->name),
					    &value->variable))) {
			error__free(take(err));
			parser->rest = after;
		}
	}
	value->type = value->variable.type;
	return take(err);
}

static struct error *parse_expression(struct parser *parser);

static struct error *parse_primary(struct parser *parser)
{
	struct value *value = parser->value;

	if (consume(parser, "(")) {
		TRY(parse_expression(parser));
		return consume(parser, ")") ? NULL :
					      not_understood(parser, "a closing parenthesis");
	}

	const char *after = parser->rest, *name = take_name(&after, value->arena);

	if (streq(name, "$retval") || streq(name, FETCH_CURRENT)) {
		parser->rest = after;
		return streq(name, "$retval") ? start_at_result(value) : start_at_task(value);
	}
	if (start_at_operand(value, name + (*name == '$'))) {
		parser->rest = after;
		return NULL;
	}
	if (*parser->rest && strchr("%$@+-\\0123456789", *parser->rest))
		return start_at_fetch(parser);
	return *name ? start_at_variable(parser) : not_understood(parser, "a name");
}

static struct error *dereference(struct value *value)
{
	if (value->type.kind == TYPE_REFERENCE) {
		TRY(value__follow(value));
		if (value->type.kind != TYPE_POINTER && value->type.kind != TYPE_ARRAY)
			return NULL;
	}
	if (value->type.kind == TYPE_ARRAY)
		return value__select_element(value, 0);
	if (value->type.kind != TYPE_POINTER)
		return value__wrong_type(value, "not a pointer; cast it, as in *(int *)p");
	return value__follow(value);
}

static bool leads_to_member(struct type type, const char *name)
{
	struct member member;

	for (int i = 0; i < 2 && type__is_pointer(&type); i++)
		type = type.reader->inner(&type);
	return type__find_member(&type, name, &member);
}

/*
 * As in C, the cast of (struct b *)a->x applies to a->x. But if only struct b has a member x, it is
 * applied here, to a, and *@cast becomes NULL.
 */
static struct error *select_member(struct parser *parser, const struct type **cast)
{
	struct value *value = parser->value;
	const char *name = take_name(&parser->rest, value->arena);

	if (*cast && !leads_to_member(value->type, name) && leads_to_member(**cast, name)) {
		TRY(cast__apply(value, **cast));
		*cast = NULL;
	}
	return value__select_member(value, name);
}

static struct error *select_element(struct parser *parser)
{
	char *end;
	s64 index = strtoll(parser->rest, &end, 0);

	if (end == parser->rest || *end != ']' || index < INT32_MIN || index > INT32_MAX) {
		parser->rest--;
		return not_understood(parser, "->MEMBER, .MEMBER or [NUMBER]");
	}
	parser->rest = end + 1;
	return value__select_element(parser->value, index);
}

/* Applies @cast too, unless that is NULL. */
static struct error *parse_steps(struct parser *parser, const struct type *cast)
{
	TRY(parse_primary(parser));
	for (;;) {
		if (consume(parser, "->") || consume(parser, "."))
			TRY(select_member(parser, &cast));
		else if (consume(parser, "["))
			TRY(select_element(parser));
		else
			return cast ? cast__apply(parser->value, *cast) : NULL;
	}
}

/* Returns the text of the type if a cast comes next, or else NULL. */
static const char *take_cast(struct parser *parser)
{
	const char *start = parser->rest + strspn(parser->rest, " ");
	size_t length = probe__cast_length(start);
	const char *operand = start + length + strspn(start + length, " ");

	if (!length || !*operand || strchr(").[", *operand) || starts_with(operand, "->"))
		return NULL;
	parser->rest = operand;
	return arena__copy(parser->value->arena, start + 1, length - 2);
}

/* What lies behind the running task has the kernel's types, even in a program. */
static bool starts_from_task(const struct parser *parser)
{
	const char *rest = parser->rest + strspn(parser->rest, "&*( ");
	const char *name = take_name(&rest, parser->value->arena);
	struct variable variable;

	return streq(name, FETCH_CURRENT) ||
	       (streq(name, "current") &&
		failed(variables__find(parser->value->variables, name, &variable)));
}

static struct error *parse_cast(struct parser *parser, const char *text)
{
	struct value *value = parser->value;
	struct parser ahead = *parser;
	struct type type;

	TRY(named_types__parse(value->variables, text, starts_from_task(parser), value->arena,
			       &type));
	if (*parser->rest != '&' && *parser->rest != '*' && !take_cast(&ahead))
		return parse_steps(parser, &type);
	TRY(parse_expression(parser));
	return cast__apply(value, type);
}

static struct error *parse_expression(struct parser *parser)
{
	if (++parser->depth > MAX_NESTING)
		return error__new("has more than the limit of %d operators", MAX_NESTING);
	if (consume(parser, "&"))
		return parse_expression(parser) ?: value__take_address(parser->value);
	if (consume(parser, "*"))
		return parse_expression(parser) ?: dereference(parser->value);

	const char *cast = take_cast(parser);

	return cast ? parse_cast(parser, cast) : parse_steps(parser, NULL);
}

struct error *expression__evaluate(const char *text, struct value *value)
{
	struct parser parser = { text, .value = value };

	if (isdigit((u8)*text))
		return error__new("is not a variable; a line is written as FUNC:LINE");
	TRY(parse_expression(&parser));
	return *parser.rest ? not_understood(&parser, "->MEMBER, .MEMBER or [NUMBER]") : NULL;
}
