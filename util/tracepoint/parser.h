/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Parses the arguments of a print format, which are C expressions with their macros expanded.
 * parser.c has the operators, parse-call.c the functions and parse-block.c the types and
 * statements. A name that the format does not explain gives an unknown value; it is no failure.
 */
#pragma once

#include "tracepoint/builder.h"
#include "tracepoint/lexer.h"

/*
 * Parses the tokens from @start up to the next comma outside brackets. Appends the source of each
 * unknown name to @unknown_names.
 */
const struct node *parser__argument(const struct tracepoint *tracepoint, const struct token *start,
				    struct arena *arena, string_vec *unknown_names);

/* A copy of a vector's items, of which there must be some. */
#define vec__keep(vec, arena)                                                         \
	memcpy(arena__alloc(arena, (vec)->len * sizeof(*(vec)->items)), (vec)->items, \
	       (vec)->len * sizeof(*(vec)->items))

/* The rest is shared by those three files. */

struct local {
	const char *name;
	const struct node *node;
};

struct parser {
	struct builder builder;
	const struct tracepoint *tracepoint;
	string_vec *unknown_names;
	const struct token *next;
	bool failed; /* then no more tokens are taken */
	u32 depth;
	u32 skipped; /* calls and blocks that were not understood, and so may do anything */
	struct local locals[MAX_LOCALS];
	u32 local_count; /* of those in scope */
	u32 slot_count;	 /* of all so far */
};

static inline bool parser__take(struct parser *parser, const char *text)
{
	bool found = !parser->failed && token__is(parser->next, text);

	parser->next += found;
	return found;
}

static inline void parser__expect(struct parser *parser, const char *text)
{
	if (!parser__take(parser, text))
		parser->failed = true;
}

static inline const struct node *parser__fail(struct parser *parser)
{
	parser->failed = true;
	return node__unknown(&parser->builder);
}

/* Calls @parse, unless that would nest too deeply. */
const struct node *parser__nested(struct parser *parser,
				  const struct node *(*parse)(struct parser *parser));
/* An expression without the comma operator, and one with it. */
const struct node *parser__operand(struct parser *parser);
const struct node *parser__expression(struct parser *parser);
/* Takes the name of a field. Returns NULL if there is no such field. */
const struct format_field *parser__field(struct parser *parser);

/* The next tokens are a name and a parenthesis. */
const struct node *parser__call(struct parser *parser);

bool parser__starts_type(const struct parser *parser, const struct token *token);
struct ctype parser__type(struct parser *parser);
/* The next token is the brace of a statement expression. */
const struct node *parser__block(struct parser *parser);
/* Starts an OP_LET for @value, which lacks its second operand and its type. */
struct node parser__let(struct parser *parser, const struct node *value);
/* What stands for the value of @let inside that operand. */
const struct node *parser__local(struct parser *parser, const struct node *let);
