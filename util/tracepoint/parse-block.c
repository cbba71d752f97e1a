// SPDX-License-Identifier: GPL-2.0-or-later
/* Type names, and the statement expressions that macros such as min() and FIELD_GET() become. */
#include "tracepoint/parser.h"

static bool is_typeof(const struct token *token)
{
	return token__is(token, "typeof") || token__is(token, "__typeof__");
}

/* A field shows the size and the sign of its type. */
static struct ctype named_type(const struct parser *parser, const char *name)
{
	struct ctype type = ctype__parse(name, parser->builder.long_size, parser->builder.arena);

	if (type.kind != CTYPE_UNKNOWN && !type.is_plain_char)
		return type;
	tracepoint__for_each_own_field(field, parser->tracepoint) {
		struct ctype shown =
			field->type.kind == CTYPE_ARRAY ? *field->type.target : field->type;

		if (shown.size && streq(field->type_name, name))
			return shown;
	}
	return starts_with(name, "enum ") ? CTYPE_INT : type;
}

bool parser__starts_type(const struct parser *parser, const struct token *token)
{
	if (token->kind != TOKEN_WORD)
		return false;
	return is_typeof(token) || ctype__is_keyword(token->text) ||
	       (token__is(token + 1, "*") && token__is(token + 2, ")")) ||
	       named_type(parser, token->text).size;
}

static const struct node *parse_typeof(struct parser *parser)
{
	if (!parser__starts_type(parser, parser->next))
		return parser__expression(parser);
	return node__new(&parser->builder, (struct node){ .type = parser__type(parser) });
}

/* In a declaration, the last word is the name of what is declared. */
static bool continues_type(const struct token *token)
{
	return token->kind == TOKEN_WORD && !token__is(token + 1, "=");
}

struct ctype parser__type(struct parser *parser)
{
	AUTO_BUF struct buf words = {};
	const struct node *example = NULL;

	while (!parser->failed && continues_type(parser->next)) {
		const struct token *word = parser->next++;

		if (is_typeof(word)) {
			parser__expect(parser, "(");
			example = parser__nested(parser, parse_typeof);
			parser__expect(parser, ")");
		} else {
			buf__printf(&words, "%s%s", words.len ? " " : "", word->text);
		}
	}

	struct ctype type = example ? example->type : named_type(parser, buf__string(&words));

	while (parser__take(parser, "*")) {
		type = ctype__derive(CTYPE_POINTER, type, parser->builder.long_size,
				     parser->builder.arena);
		parser__take(parser, "const");
	}
	return type;
}

struct node parser__let(struct parser *parser, const struct node *value)
{
	if (parser->slot_count == MAX_LOCALS)
		return (struct node){ OP_LET, .operands = { parser__fail(parser) } };
	return (struct node){ OP_LET, .operands = { value }, .local = parser->slot_count++ };
}

const struct node *parser__local(struct parser *parser, const struct node *let)
{
	const struct node *value = let->operands[0];

	if (value->operation == OP_CONSTANT)
		return value;
	return node__new(&parser->builder,
			 (struct node){ OP_LOCAL, .type = value->type, .local = let->local });
}

static const struct node *parse_statements(struct parser *parser);

/* Parses "NAME = VALUE" and all the rest of the block. @type is NULL for __auto_type. */
static const struct node *parse_declarator(struct parser *parser, const struct ctype *type)
{
	const struct builder *builder = &parser->builder;
	const char *name = parser->next->text;

	parser__field(parser);
	parser__expect(parser, "=");

	const struct node *value = node__decay(builder, parser__operand(parser));
	struct node let = parser__let(parser, type ? node__cast(builder, *type, value) : value);

	if (parser->failed)
		return parser__fail(parser);
	parser->locals[parser->local_count++] = (struct local){ name, parser__local(parser, &let) };
	if (type && type->kind != CTYPE_POINTER && parser__take(parser, ",")) {
		let.operands[1] = parse_declarator(parser, type);
	} else {
		parser__expect(parser, ";");
		let.operands[1] = parser__nested(parser, parse_statements);
	}
	parser->local_count--;
	let.type = let.operands[1]->type;
	return let.operands[0]->operation == OP_CONSTANT ? let.operands[1] :
							   node__new(builder, let);
}

/* BUILD_BUG_ON() is a loop around a function that must not be called, and does nothing. */
static bool is_build_check(const struct token *token)
{
	if (token__is(token, "_Static_assert"))
		return true;
	if (!token__is(token, "do"))
		return false;
	for (const struct token *at = token + 2; at < token + token[1].span; at += at->span) {
		if (starts_with(at->text, "__compiletime_assert"))
			return true;
		if (token__is(at, ";"))
			return false;
	}
	return token[1].span == 2;
}

static void skip_statement(struct parser *parser)
{
	while (parser->next->kind != TOKEN_END && !token__is(parser->next, ";") &&
	       !token__is(parser->next, "}"))
		parser->next += parser->next->span;
}

/* Gives the value of the last one. The others can have no effect, since none can assign. */
static const struct node *parse_statements(struct parser *parser)
{
	const struct node *last = node__unknown(&parser->builder);

	while (!parser->failed && !token__is(parser->next, "}")) {
		if (token__is(parser->next, "const") && token__is(parser->next + 1, "__auto_type"))
			parser->next++;
		if (parser__take(parser, "__auto_type"))
			return parse_declarator(parser, NULL);
		if (parser__starts_type(parser, parser->next)) {
			struct ctype type = parser__type(parser);

			return parse_declarator(parser, &type);
		}
		if (is_build_check(parser->next))
			skip_statement(parser);
		else if (!token__is(parser->next, ";"))
			last = node__decay(&parser->builder, parser__expression(parser));
		parser__expect(parser, ";");
	}
	return last;
}

const struct node *parser__block(struct parser *parser)
{
	const struct token *open = parser->next++;
	u32 skipped = parser->skipped;
	const struct node *node = parser__nested(parser, parse_statements);

	parser->skipped += parser->failed;
	parser->failed = false;
	parser->next = open + open->span;
	return parser->skipped == skipped ? node : node__unknown(&parser->builder);
}
