// SPDX-License-Identifier: GPL-2.0-or-later
#include "metrics/expression.h"

#include <ctype.h>
#include <math.h>

#include "base/text.h"

#define MAX_NESTING 200

/* A higher level binds more tightly. Where one starts with another, the longer comes first. */
static const struct infix {
	const char *text;
	enum operation operation;
	int level;
} infixes[] = {
	{ "||", OP_OR, 1 },	  { "|", OP_OR, 1 },	    { "^", OP_XOR, 2 },
	{ "&&", OP_AND, 3 },	  { "&", OP_AND, 3 },	    { "<=", OP_AT_MOST, 4 },
	{ ">=", OP_AT_LEAST, 4 }, { "<", OP_LESS, 4 },	    { ">", OP_GREATER, 4 },
	{ "+", OP_ADD, 5 },	  { "-", OP_SUBTRACT, 5 },  { "*", OP_MULTIPLY, 6 },
	{ "/", OP_DIVIDE, 6 },	  { "%", OP_REMAINDER, 6 },
};

static const struct {
	const char *name;
	enum operation operation;
} functions[] = {
	{ "min", OP_MIN },
	{ "max", OP_MAX },
	{ "d_ratio", OP_DIVIDE },
	{ "source_count", OP_SOURCE_COUNT },
	{ "has_event", OP_HAS_EVENT },
	{ "strcmp_cpuid_str", OP_IS_CPU },
};

struct parser {
	const char *text, *at;
	struct arena *arena;
	int nesting;
};

static struct error *expected(const struct parser *parser, const char *what)
{
	return error__new("expected %s at character %zu of its expression", what,
			  (size_t)(parser->at - parser->text) + 1);
}

static bool is_name_character(char c)
{
	return isalnum((u8)c) || (c && strchr("_.:@?\\", c));
}

static void skip_space(struct parser *parser)
{
	parser->at += strspn(parser->at, " \t\r\n");
}

static bool accept(struct parser *parser, const char *token)
{
	const char *rest;

	skip_space(parser);
	if (!skip_prefix(parser->at, token, &rest) ||
	    (isalpha((u8)*token) && is_name_character(*rest)))
		return false;
	parser->at = rest;
	return true;
}

static struct error *require(struct parser *parser, const char *token)
{
	return accept(parser, token) ?
		       NULL :
		       expected(parser, arena__printf(parser->arena, "'%s'", token));
}

static struct expression *new_node(struct parser *parser, struct expression value)
{
	struct expression *node = arena__alloc(parser->arena, sizeof(*node));

	*node = value;
	return node;
}

static struct error *parse_name(struct parser *parser, const char **name)
{
	skip_space(parser);

	const char *end = parser->at;

	while (is_name_character(*end))
		end += *end == '\\' && end[1] ? 2 : 1;
	if (end == parser->at)
		return expected(parser, "a name or a number");

	char *out = arena__alloc(parser->arena, end - parser->at + 1);

	for (*name = out; parser->at < end; parser->at++) {
		if (*parser->at == '\\' && parser->at + 1 < end)
			*out++ = *++parser->at;
		else
			*out++ = (char)(*parser->at == '@' ? '/' : *parser->at);
	}
	return NULL;
}

static bool parse_number(struct parser *parser, double *number)
{
	char *end;

	if (!isdigit((u8)*parser->at) && *parser->at != '.')
		return false;
	*number = strtod(parser->at, &end);
	if (is_name_character(*end))
		return false;
	parser->at = end;
	return true;
}

static struct error *parse_conditional(struct parser *parser, const struct expression **tree);

/* The name and the opening parenthesis have been read. */
static struct error *parse_call(struct parser *parser, struct expression *call)
{
	for (size_t i = 0; i < ARRAY_SIZE(functions); i++)
		if (streq(call->name, functions[i].name))
			call->operation = functions[i].operation;
	if (call->operation == OP_NAME)
		return error__new("its expression calls %s(), which kperf does not know",
				  call->name);
	if (call->operation < OP_IF)
		return parse_name(parser, &call->name) ?: require(parser, ")");
	TRY(parse_conditional(parser, &call->operands[0]));
	TRY(require(parser, ","));
	TRY(parse_conditional(parser, &call->operands[1]));
	return require(parser, ")");
}

static struct error *parse_operand(struct parser *parser, const struct expression **tree)
{
	if (accept(parser, "("))
		return parse_conditional(parser, tree) ?: require(parser, ")");

	struct expression *node = new_node(parser, (struct expression){ .operation = OP_NUMBER });

	*tree = node;
	if (parse_number(parser, &node->number))
		return NULL;
	node->operation = accept(parser, "#") ? OP_LITERAL : OP_NAME;
	TRY(parse_name(parser, &node->name));
	return node->operation == OP_NAME && accept(parser, "(") ? parse_call(parser, node) : NULL;
}

static struct error *parse_prefixed(struct parser *parser, const struct expression **tree)
{
	for (;;) {
		bool is_minus = accept(parser, "-");

		if (!is_minus && !accept(parser, "!"))
			return parse_operand(parser, tree);

		struct expression *node = new_node(
			parser, (struct expression){ .operation = is_minus ? OP_NEGATE : OP_NOT });

		*tree = node;
		tree = &node->operands[0];
	}
}

static const struct infix *accept_infix(struct parser *parser, int lowest_level)
{
	for (const struct infix *infix = infixes; infix < infixes + ARRAY_SIZE(infixes); infix++)
		if (infix->level >= lowest_level && accept(parser, infix->text))
			return infix;
	return NULL;
}

static struct error *parse_infixes(struct parser *parser, int lowest_level,
				   const struct expression **tree)
{
	TRY(parse_prefixed(parser, tree));
	for (const struct infix *infix; (infix = accept_infix(parser, lowest_level));) {
		struct expression *node = new_node(
			parser, (struct expression){ infix->operation, .operands = { *tree } });

		*tree = node;
		TRY(parse_infixes(parser, infix->level + 1, &node->operands[1]));
	}
	return NULL;
}

/* VALUE [if CONDITION else VALUE] */
static struct error *parse_conditional(struct parser *parser, const struct expression **tree)
{
	if (++parser->nesting > MAX_NESTING)
		return expected(parser, "less nesting");
	TRY(parse_infixes(parser, 0, tree));
	if (accept(parser, "if")) {
		struct expression *node =
			new_node(parser, (struct expression){ OP_IF, .operands = { NULL, *tree } });

		*tree = node;
		TRY(parse_infixes(parser, 0, &node->operands[0]));
		TRY(require(parser, "else"));
		TRY(parse_conditional(parser, &node->operands[2]));
	}
	parser->nesting--;
	return NULL;
}

struct error *expression__parse(const char *text, struct arena *arena,
				const struct expression **tree)
{
	struct parser parser = { text, text, .arena = arena };

	TRY(parse_conditional(&parser, tree));
	skip_space(&parser);
	return *parser.at ? expected(&parser, "an operator") : NULL;
}

static double apply_to_known(enum operation operation, double a, double b)
{
	switch (operation) {
	case OP_OR:
		return a || b;
	case OP_XOR:
		return !a != !b;
	case OP_AND:
		return a && b;
	case OP_LESS:
		return a < b;
	case OP_GREATER:
		return a > b;
	case OP_AT_MOST:
		return a <= b;
	case OP_AT_LEAST:
		return a >= b;
	case OP_ADD:
		return a + b;
	case OP_SUBTRACT:
		return a - b;
	case OP_MULTIPLY:
		return a * b;
	case OP_DIVIDE:
		return b ? a / b : NAN;
	case OP_REMAINDER:
		return fmod(trunc(a), trunc(b));
	case OP_MIN:
		return fmin(a, b);
	case OP_MAX:
		return fmax(a, b);
	default:
		return NAN;
	}
}

double operation__apply(enum operation operation, const double *operands)
{
	if (isnan(operands[0]))
		return NAN;
	if (operation == OP_IF)
		return operands[operands[0] ? 1 : 2];
	if (operation == OP_NEGATE || operation == OP_NOT)
		return operation == OP_NOT ? !operands[0] : 0 - operands[0];
	return isnan(operands[1]) ? NAN : apply_to_known(operation, operands[0], operands[1]);
}
