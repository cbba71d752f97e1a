// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracepoint/lexer.h"

#include <ctype.h>

#include "base/buf.h"

static size_t punctuator_length(const char *text)
{
	static const char pairs[][3] = { "->", "<<", ">>", "<=", ">=", "==",
					 "!=", "&&", "||", "++", "--" };

	for (size_t i = 0; i < ARRAY_SIZE(pairs); i++)
		if (text[0] == pairs[i][0] && text[1] == pairs[i][1])
			return 2;
	return 1;
}

/* Steps over what follows a backslash. */
static char take_escape(const char **text)
{
	static const char letters[] = "abefnrtv", codes[] = "\a\b\033\f\n\r\t\v";
	const char *letter = strchr(letters, **text);
	size_t octal = min(strspn(*text, "01234567"), 3);
	u32 code = 0;

	if (**text == 'x') {
		for (++*text; isxdigit((u8) * *text); ++*text)
			code = code << 4 |
			       (isdigit((u8) * *text) ? **text - '0' : (**text & 7) + 9);
		return (char)code;
	}
	if (octal) {
		while (octal--)
			code = code << 3 | (*(*text)++ - '0');
		return (char)code;
	}
	++*text;
	return letter ? codes[letter - letters] : (*text)[-1];
}

/* Returns what follows the closing quote, or NULL. */
static const char *read_quoted(const char *text, struct arena *arena, struct token *token)
{
	AUTO_BUF struct buf bytes = {};
	char quote = *text++;

	while (*text && *text != quote) {
		char c = *text++;

		buf__putc(&bytes, c == '\\' && *text ? take_escape(&text) : c);
	}
	token->kind = quote == '"' ? TOKEN_STRING : TOKEN_CHARACTER;
	token->length = bytes.len;
	token->text = arena__copy(arena, buf__string(&bytes), token->length);
	return *text ? text + 1 : NULL;
}

size_t lexer__word_length(const char *text)
{
	size_t length = 0;

	while (isalnum((u8)text[length]) || text[length] == '_')
		length++;
	return length;
}

static const char *read_token(const char *text, struct arena *arena, struct token *token)
{
	size_t length = lexer__word_length(text);

	if (*text == '"' || *text == '\'')
		return read_quoted(text, arena, token);
	if (*text == '\\')
		return NULL;
	token->kind = !length ? TOKEN_PUNCTUATOR : isdigit((u8)*text) ? TOKEN_NUMBER : TOKEN_WORD;
	token->length = length ?: punctuator_length(text);
	token->text = arena__copy(arena, text, token->length);
	return text + token->length;
}

static bool match_brackets(token_vec *tokens)
{
	static const char opening[] = "([{", closing[] = ")]}";
	AUTO_VEC u32_vec open = {};

	for (u32 i = 0; i < tokens->len; i++) {
		const struct token *token = &tokens->items[i];

		if (token->kind != TOKEN_PUNCTUATOR)
			continue;
		if (strchr(opening, *token->text))
			vec__push(&open, i);

		const char *bracket = strchr(closing, *token->text);

		if (!bracket)
			continue;
		if (!open.len)
			return false;

		u32 start = open.items[--open.len];

		if (*tokens->items[start].text != opening[bracket - closing])
			return false;
		tokens->items[start].span = i + 1 - start;
	}
	return !open.len;
}

bool lexer__split(const char *text, struct arena *arena, token_vec *tokens)
{
	tokens->len = 0;
	while (text && *(text += strspn(text, " \t\n")))
		text = read_token(text, arena, vec__push(tokens, { .source = text, .span = 1 }));
	vec__push(tokens, { TOKEN_END, "", .span = 1 });
	return text && match_brackets(tokens);
}
