/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Cuts C text into tokens, whose texts live in an arena. */
#pragma once

#include "base/text.h"

enum token_kind {
	TOKEN_END,
	TOKEN_WORD,
	TOKEN_NUMBER,
	TOKEN_STRING,
	TOKEN_CHARACTER,
	TOKEN_PUNCTUATOR,
};

struct token {
	enum token_kind kind;
	const char *text; /* of a string or a character: without quotes, and with escapes decoded */
	const char *source; /* where it starts in the text that was split */
	u32 length;
	u32 span; /* the tokens up to and with the matching bracket; 1 if it opens none */
};

typedef VEC(struct token) token_vec;

/* The last token is a TOKEN_END. Returns false if the text cannot be C. */
bool lexer__split(const char *text, struct arena *arena, token_vec *tokens);

/* Of the name or the number that @text starts with. */
size_t lexer__word_length(const char *text);

/* Whether it is this word or punctuator. */
static inline bool token__is(const struct token *token, const char *text)
{
	return (token->kind == TOKEN_WORD || token->kind == TOKEN_PUNCTUATOR) &&
	       *token->text == *text && streq(token->text, text);
}
