// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracepoint/parser.h"

#include <errno.h>

#include "tracepoint/helpers.h"

#define LOGICAL_OR 1
#define LOGICAL_AND 2

static const struct binary_operator {
	const char *text;
	int precedence;
	enum operation operation;
} operators[] = {
	{ "||", LOGICAL_OR, OP_CHOICE },
	{ "&&", LOGICAL_AND, OP_CHOICE },
	{ "|", 3, OP_OR },
	{ "^", 4, OP_XOR },
	{ "&", 5, OP_AND },
	{ "==", 6, OP_EQUAL },
	{ "!=", 6, OP_UNEQUAL },
	{ "<", 7, OP_LESS },
	{ ">", 7, OP_GREATER },
	{ "<=", 7, OP_AT_MOST },
	{ ">=", 7, OP_AT_LEAST },
	{ "<<", 8, OP_SHIFT_LEFT },
	{ ">>", 8, OP_SHIFT_RIGHT },
	{ "+", 9, OP_ADD },
	{ "-", 9, OP_SUBTRACT },
	{ "*", 10, OP_MULTIPLY },
	{ "/", 10, OP_DIVIDE },
	{ "%", 10, OP_REMAINDER },
};

/* The enumerators that tracing's own helpers take, and that the kernel leaves as names. */
static const struct named_number enumerators[] = {
	{ false, "false" },
	{ true, "true" },
	{ DUMP_PREFIX_NONE, "DUMP_PREFIX_NONE" },
	{ DUMP_PREFIX_ADDRESS, "DUMP_PREFIX_ADDRESS" },
	{ DUMP_PREFIX_OFFSET, "DUMP_PREFIX_OFFSET" },
};

static const struct node *parse_unary(struct parser *parser);

static const struct node *integer(struct parser *parser, int number)
{
	return node__number(&parser->builder, CTYPE_INT, number);
}

/* A constant has the first type that holds it, of those that its base and suffix allow. */
static const struct node *parse_number(struct parser *parser)
{
	const char *text = parser->next++->text;
	bool is_binary = !strncasecmp(text, "0b", 2);
	char *suffix;

	errno = 0;

	u64 number = strtoull(is_binary ? text + 2 : text, &suffix, is_binary ? 2 : 0);
	bool is_unsigned = strpbrk(suffix, "uU");
	size_t longs = strlen(suffix) - is_unsigned;

	if (errno || suffix[strspn(suffix, "uUlL")])
		return parser__fail(parser);

	u32 size = longs > 1 ? 8 : longs ? parser->builder.long_size : 4;

	if (number > (is_unsigned || *text == '0' ? UINT32_MAX : INT32_MAX))
		size = 8;
	return node__number(&parser->builder,
			    ctype__integer(size, !is_unsigned && !(number >> (8 * size - 1))),
			    number);
}

static const struct node *parse_string(struct parser *parser)
{
	struct arena *arena = parser->builder.arena;
	AUTO_BUF struct buf text = {};

	for (; parser->next->kind == TOKEN_STRING; parser->next++)
		buf__add(&text, parser->next->text, parser->next->length);

	const char *copy = arena__copy(arena, buf__string(&text), text.len);
	struct ctype element = ctype__parse("char", parser->builder.long_size, arena);

	return node__new(
		&parser->builder,
		(struct node){ .type = ctype__derive(CTYPE_ARRAY, element, text.len + 1, arena),
			       .constant = value__pointing_at(copy, text.len + 1) });
}

const struct format_field *parser__field(struct parser *parser)
{
	if (parser->failed || parser->next->kind != TOKEN_WORD) {
		parser->failed = true;
		return NULL;
	}
	return tracepoint__field(parser->tracepoint, parser->next++->text);
}

/* Takes REC, which a macro may have put in parentheses, and its arrow. */
static bool take_record(struct parser *parser)
{
	const struct token *token = parser->next;
	u32 parentheses = token->span / 2;

	if (!token__is(token + parentheses, "REC") || !token__is(token + token->span, "->"))
		return false;
	for (u32 i = 0; i < parentheses; i++)
		if (!token__is(token + i, "("))
			return false;
	parser->next += token->span + 1;
	return true;
}

static const struct node *find_local(const struct parser *parser, const char *name)
{
	for (u32 i = parser->local_count; i--;)
		if (streq(parser->locals[i].name, name))
			return parser->locals[i].node;
	return NULL;
}

static const struct node *parse_name(struct parser *parser)
{
	if (token__is(parser->next + 1, "("))
		return parser__call(parser);

	const struct token *name = parser->next++;
	const struct node *local = find_local(parser, name->text);

	if (local)
		return local;
	for (size_t i = 0; i < ARRAY_SIZE(enumerators); i++)
		if (token__is(name, enumerators[i].name))
			return integer(parser, (int)enumerators[i].number);
	vec__push(parser->unknown_names, name->source);
	return node__unknown(&parser->builder);
}

static const struct node *parse_primary(struct parser *parser)
{
	const struct token *token = parser->next;

	if (take_record(parser)) {
		const struct format_field *field = parser__field(parser);

		return field ? node__field(&parser->builder, field) :
			       node__unknown(&parser->builder);
	}
	if (token->kind == TOKEN_NUMBER)
		return parse_number(parser);
	if (token->kind == TOKEN_STRING)
		return parse_string(parser);
	if (token->kind == TOKEN_WORD)
		return parse_name(parser);
	if (token->kind == TOKEN_CHARACTER && token->length == 1 && (u8)*token->text < 0x80)
		return integer(parser, *parser->next++->text);
	parser__expect(parser, "(");

	const struct node *node = token__is(parser->next, "{") && !parser->failed ?
					  parser__block(parser) :
					  parser__expression(parser);

	parser__expect(parser, ")");
	return node;
}

static const struct node *parse_postfix(struct parser *parser)
{
	const struct builder *builder = &parser->builder;
	const struct node *node = parse_primary(parser);

	for (;;) {
		if (parser__take(parser, "[")) {
			node = node__binary(builder, OP_ADD, node, parser__expression(parser));
			node = node__load(builder, node);
			parser__expect(parser, "]");
		} else if (parser__take(parser, ".") || parser__take(parser, "->")) {
			/* A format does not give the layout of any struct. */
			parser__field(parser);
			node = node__unknown(builder);
		} else {
			return node;
		}
	}
}

/* A lone unknown word in parentheses is a type if an operand follows, and no operator. */
static bool starts_cast(const struct parser *parser)
{
	const struct token *open = parser->next, *after = open + open->span;

	if (!token__is(open, "("))
		return false;
	if (parser__starts_type(parser, open + 1))
		return true;
	return open->span == 3 && open[1].kind == TOKEN_WORD && after->kind != TOKEN_END &&
	       (after->kind != TOKEN_PUNCTUATOR || token__is(after, "(") || token__is(after, "~") ||
		token__is(after, "!"));
}

static const struct node *parse_cast(struct parser *parser)
{
	parser__expect(parser, "(");

	struct ctype type = parser__type(parser);

	parser__expect(parser, ")");

	const struct node *node = parser__nested(parser, parse_unary);

	/* Flags are tagged with their subsystem's own type, which is wide enough for them. */
	if (type.kind == CTYPE_UNKNOWN && node__is_number(node) &&
	    (s64)node->constant.number >= 0 && node->constant.number != UINT32_MAX)
		return node;
	return node__cast(&parser->builder, type, node);
}

/* BUILD_BUG_ON_ZERO() is the size of a struct that holds only a check, and so is empty. */
static bool starts_empty_struct(const struct token *open)
{
	if (!token__is(open, "(") || !token__is(open + 1, "struct") || !token__is(open + 2, "{"))
		return false;
	if (token__is(open + 3, "_Static_assert"))
		return open[2].span == open[4].span + 4;
	return token__is(open + 3, "int") && token__is(open + 4, ":") &&
	       open[2].span == open[5].span + 5;
}

static const struct node *parse_sizeof(struct parser *parser)
{
	struct ctype result = ctype__integer(parser->builder.long_size, false), type;

	if (starts_empty_struct(parser->next)) {
		parser->next += parser->next->span;
		return node__number(&parser->builder, result, 0);
	}
	if (token__is(parser->next, "(") && parser__starts_type(parser, parser->next + 1)) {
		parser->next++;
		type = parser__type(parser);
		parser__expect(parser, ")");
	} else {
		type = parser__nested(parser, parse_unary)->type;
	}
	return type.size ? node__number(&parser->builder, result, type.size) :
			   node__unknown(&parser->builder);
}

static const struct node *apply_prefix(struct parser *parser, char prefix, const struct node *node)
{
	const struct builder *builder = &parser->builder;

	switch (prefix) {
	case '+':
		return node__binary(builder, OP_ADD, integer(parser, 0), node);
	case '-':
		return node__binary(builder, OP_SUBTRACT, integer(parser, 0), node);
	case '~':
		return node__binary(builder, OP_XOR, integer(parser, -1), node);
	case '!':
		return node__binary(builder, OP_XOR, integer(parser, 1),
				    node__truth(builder, node));
	case '*':
		return node__load(builder, node);
	default:
		return node__address(builder, node);
	}
}

static const struct node *parse_unary(struct parser *parser)
{
	const struct token *token = parser->next;

	if (token->kind == TOKEN_PUNCTUATOR && token->length == 1 &&
	    strchr("+-~!*&", *token->text)) {
		parser->next++;
		return apply_prefix(parser, *token->text, parser__nested(parser, parse_unary));
	}
	if (parser__take(parser, "sizeof"))
		return parse_sizeof(parser);
	return starts_cast(parser) ? parse_cast(parser) : parse_postfix(parser);
}

static const struct node *apply_binary(struct parser *parser, const struct binary_operator *binary,
				       const struct node *left, const struct node *right)
{
	const struct builder *builder = &parser->builder;

	if (binary->precedence == LOGICAL_OR)
		return node__choice(builder, left, integer(parser, 1), node__truth(builder, right));
	if (binary->precedence == LOGICAL_AND)
		return node__choice(builder, left, node__truth(builder, right), integer(parser, 0));
	return node__binary(builder, binary->operation, left, right);
}

static const struct binary_operator *take_operator(struct parser *parser, int above)
{
	for (size_t i = 0; i < ARRAY_SIZE(operators); i++)
		if (operators[i].precedence > above && parser__take(parser, operators[i].text))
			return &operators[i];
	return NULL;
}

static const struct node *parse_binary(struct parser *parser, int above)
{
	const struct node *node = parser->failed ? parser__fail(parser) : parse_unary(parser);

	for (const struct binary_operator *binary; (binary = take_operator(parser, above));)
		node = apply_binary(parser, binary, node, parse_binary(parser, binary->precedence));
	return node;
}

/* "a ?: b" names its first operand, so that nesting it does not double the work each time. */
static const struct node *parse_default(struct parser *parser, const struct node *first)
{
	const struct builder *builder = &parser->builder;
	struct node let = parser__let(parser, node__decay(builder, first));
	const struct node *local = parser__local(parser, &let);

	let.operands[1] = node__choice(builder, local, local, parser__operand(parser));
	let.type = let.operands[1]->type;
	return node__new(builder, let);
}

static const struct node *parse_conditional(struct parser *parser)
{
	const struct node *condition = parse_binary(parser, 0);

	if (!parser__take(parser, "?"))
		return condition;
	if (parser__take(parser, ":"))
		return parse_default(parser, condition);

	const struct node *yes = parser__expression(parser);

	parser__expect(parser, ":");
	return node__choice(&parser->builder, condition, yes, parser__operand(parser));
}

const struct node *parser__nested(struct parser *parser,
				  const struct node *(*parse)(struct parser *parser))
{
	if (parser->failed || parser->depth == MAX_EXPRESSION_DEPTH)
		return parser__fail(parser);
	parser->depth++;

	const struct node *node = parse(parser);

	parser->depth--;
	return node;
}

const struct node *parser__operand(struct parser *parser)
{
	return parser__nested(parser, parse_conditional);
}

const struct node *parser__expression(struct parser *parser)
{
	const struct node *node = parser__operand(parser);

	while (parser__take(parser, ","))
		node = parser__operand(parser);
	return node;
}

const struct node *parser__argument(const struct tracepoint *tracepoint, const struct token *start,
				    struct arena *arena, string_vec *unknown_names)
{
	struct parser parser = {
		{ arena, tracepoint->long_size }, tracepoint, unknown_names, .next = start
	};
	const struct node *node = parser__operand(&parser);

	if (parser.failed || (parser.next->kind != TOKEN_END && !token__is(parser.next, ",")))
		return parser__fail(&parser);
	return node__decay(&parser.builder, node);
}
