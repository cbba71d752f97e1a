// SPDX-License-Identifier: GPL-2.0-or-later
/* Cuts a print format into its string and its arguments, and pairs them up. */
#include "tracepoint/parser.h"
#include "tracepoint/print-format.h"

#define MAX_STRING_ENDS 32 /* that are tried, since each try reads all the rest */

struct compiler {
	const struct tracepoint *tracepoint;
	struct arena *arena;
	struct arena token_arena;
	token_vec tokens;
	const struct token *next; /* the comma before the next argument */
	VEC(const struct format_field *) inputs;
	VEC(struct piece) pieces;
	string_vec unknown_names;
};

static void compiler__free(struct compiler *compiler)
{
	arena__free(&compiler->token_arena);
	vec__free(&compiler->tokens);
	vec__free(&compiler->inputs);
	vec__free(&compiler->pieces);
	vec__free(&compiler->unknown_names);
}

static bool split(struct compiler *compiler, const char *text)
{
	arena__free(&compiler->token_arena);

	bool is_balanced = lexer__split(text, &compiler->token_arena, &compiler->tokens);

	compiler->next = compiler->tokens.items;
	return is_balanced;
}

static bool at_arguments(const struct compiler *compiler)
{
	return compiler->next->kind == TOKEN_END || token__is(compiler->next, ",");
}

/* Probes and ftrace's own events give their string as C would write it. */
static const char *read_literals(struct compiler *compiler, const char *text)
{
	AUTO_BUF struct buf string = {};

	if (!split(compiler, text))
		return NULL;
	for (; compiler->next->kind == TOKEN_STRING; compiler->next++)
		buf__puts(&string, compiler->next->text);
	return at_arguments(compiler) ? arena__strdup(compiler->arena, buf__string(&string)) : NULL;
}

/* Other events give it as it is, quotes and all. It ends where the rest makes sense as C. */
static const char *read_unescaped(struct compiler *compiler, const char *text)
{
	int tries = 0;

	for (const char *end = text; tries < MAX_STRING_ENDS && (end = strchr(end + 1, '"'));) {
		if (end[1] != ',' && end[1 + strspn(end + 1, " \n")])
			continue;
		if (split(compiler, end + 1))
			return arena__copy(compiler->arena, text + 1, end - text - 1);
		tries++;
	}
	return NULL;
}

static bool has_literals(const struct tracepoint *tracepoint)
{
	return streq(tracepoint->system, "ftrace") || tracepoint->is_probe ||
	       strstr(tracepoint->print_format, "\\\"%s\\\"");
}

static const char *read_string(struct compiler *compiler)
{
	const char *text = compiler->tracepoint->print_format;

	text += strspn(text, " ");
	if (*text != '"' || strlen(text) > MAX_PRINT_FORMAT_SIZE)
		return NULL;
	return (has_literals(compiler->tracepoint) ? read_literals(compiler, text) : NULL) ?:
		       read_unescaped(compiler, text);
}

/* By the tokens, so that it also works for what the parser does not understand. */
static void note_input(struct compiler *compiler, const struct token *token)
{
	if (token->kind != TOKEN_WORD ||
	    !(token__is(token - 1, "->") ||
	      (token__is(token - 1, "(") && starts_with(token[-2].text, "__"))))
		return;

	const struct format_field *field = tracepoint__field(compiler->tracepoint, token->text);

	if (field && !vec__contains(&compiler->inputs, field))
		vec__push(&compiler->inputs, field);
}

static bool take_argument(struct compiler *compiler, const struct node **node)
{
	if (compiler->next->kind == TOKEN_END || compiler->next[1].kind == TOKEN_END)
		return false;

	const struct token *start = ++compiler->next;

	*node = parser__argument(compiler->tracepoint, start, compiler->arena,
				 &compiler->unknown_names);
	while (!at_arguments(compiler))
		compiler->next += compiler->next->span;
	for (const struct token *token = start; token < compiler->next; token++)
		note_input(compiler, token);
	return true;
}

static bool take_arguments(struct compiler *compiler, struct piece *piece)
{
	compiler->inputs.len = 0;
	if ((piece->conversion.takes_width && !take_argument(compiler, &piece->width)) ||
	    (piece->conversion.takes_precision && !take_argument(compiler, &piece->precision)) ||
	    !take_argument(compiler, &piece->value))
		return false;
	vec__push(&compiler->inputs, NULL);
	piece->inputs = vec__keep(&compiler->inputs, compiler->arena);
	return true;
}

static bool add_pieces(struct compiler *compiler, const char *string)
{
	for (;;) {
		struct piece *piece =
			vec__push(&compiler->pieces, { string, .length = strcspn(string, "%") });

		if (!string[piece->length])
			return true;
		string = conversion__parse(string + piece->length + 1,
					   compiler->tracepoint->long_size, compiler->arena,
					   &piece->conversion);
		if (!string)
			return false;
		if (piece->conversion.letter == '%')
			piece->length++;
		else if (!take_arguments(compiler, piece))
			return false;
	}
}

struct print_format *print_format__compile(const struct tracepoint *tracepoint, struct arena *arena)
{
	GUARD(compiler__free) struct compiler compiler = { tracepoint, .arena = arena };
	struct print_format *format = arena__alloc(arena, sizeof(*format));

	format->tracepoint = tracepoint;
	format->string = read_string(&compiler);
	if (format->string && add_pieces(&compiler, format->string)) {
		format->count = compiler.pieces.len;
		format->pieces = vec__keep(&compiler.pieces, arena);
		vec__push(&compiler.unknown_names, NULL);
		format->unknown_names = vec__keep(&compiler.unknown_names, arena);
	}
	return format;
}
