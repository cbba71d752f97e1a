// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/flow/source-text.h"

#include <ctype.h>

#include "base/text.h"

struct token {
	const char *text;
	u32 length, line, column;
};

struct lexer {
	const struct source_file *source;
	u32 line;
	const char *at;
};

static const struct source_file *find_file(struct source_texts *texts, const char *path,
					   const char *comp_dir)
{
	AUTO_FREE char *key = xasprintf("%s\n%s", comp_dir ?: "", path ?: "");
	u32 id;

	if (intern__insert(&texts->names, key, strlen(key), &id)) {
		struct source_file *source = vec__push(&texts->files, {});

		error__free(path ? source_file__read(source, path, comp_dir, texts->dirs) : NULL);
	}
	return texts->files.items[id].lines.len ? &texts->files.items[id] : NULL;
}

static struct lexer lexer_at(const struct source_file *source, u32 line)
{
	return (struct lexer){ source, line,
			       source && line && line <= source->lines.len ?
				       source->lines.items[line - 1] :
				       NULL };
}

static bool is_word_char(char c)
{
	return isalnum((u8)c) || c == '_' || c & 0x80;
}

static void skip_blanks(struct lexer *lexer)
{
	for (bool in_comment = false; lexer->at;) {
		const char *at = lexer->at;

		if (!*at || (!in_comment && (starts_with(at, "//") || *at == '#'))) {
			*lexer = lexer_at(lexer->source, lexer->line + 1);
		} else if (starts_with(at, in_comment ? "*/" : "/*")) {
			in_comment = !in_comment;
			lexer->at += 2;
		} else if (in_comment || isspace((u8)*at)) {
			lexer->at++;
		} else {
			return;
		}
	}
}

/* At the end of the file the token has no text. */
static struct token next_token(struct lexer *lexer)
{
	skip_blanks(lexer);
	if (!lexer->at)
		return (struct token){};

	const char *start = lexer->at, *end = start + 1;

	/* An apostrophe may also start a lifetime in Rust. */
	if (*start == '"' || (*start == '\'' && *end && (*end == '\\' || end[1] == '\''))) {
		while (*end && *end != *start)
			end += 1 + (*end == '\\' && end[1]);
		end += !!*end;
	}
	while (is_word_char(*start) && is_word_char(*end))
		end++;
	lexer->at = end;
	return (struct token){ start, end - start, lexer->line,
			       start - lexer->source->lines.items[lexer->line - 1] + 1 };
}

static struct token peek(struct lexer lexer)
{
	return next_token(&lexer);
}

/* A function's name may have template arguments, which a call may omit. */
static bool is(struct token token, const char *word)
{
	return token.text && token.length == strcspn(word + !!*word, "<") + !!*word &&
	       strncmp(token.text, word, token.length) == 0;
}

/* A name with a list in parentheses and then a statement can only be a macro that loops. */
static bool starts_loop(struct token token, struct lexer after)
{
	static const char *const others[] = { "if",	"switch", "catch",  "constexpr",
					      "return", "else",	  "sizeof", "match" };
	static const char *const operators[] = { "and", "or", "as", "catch", "orelse", "else" };

	if (is(token, "for") || is(token, "while") || is(token, "do") || is(token, "loop"))
		return true;
	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		if (is(token, others[i]))
			return false;
	if (!is_word_char(*token.text) || !is(next_token(&after), "("))
		return false;
	for (int depth = 1; depth && token.text; depth += is(token, "(") - is(token, ")"))
		token = next_token(&after);
	token = next_token(&after);
	for (size_t i = 0; i < ARRAY_SIZE(operators); i++)
		if (is(token, operators[i]))
			return false;
	return token.text && (is(token, "{") || is_word_char(*token.text));
}

/* Moves past the brace that opens the body of a function. */
static bool enter_body(struct lexer *lexer, const struct scope_function *function)
{
	struct lexer named = *lexer;
	struct token token;

	if (!lexer->at)
		return false;

	/* Another function may come first on its line. */
	while ((token = next_token(&named)).line == function->line && !is(token, function->name))
		continue;
	if (token.line == function->line)
		*lexer = named;
	else if (is_word_char(*function->name) && !starts_with(function->name, "operator") &&
		 !strchr(function->name, '.'))
		return false; /* a macro defines it, or the file has been edited since */
	while ((token = next_token(lexer)).text && !is(token, "{"))
		continue;
	return token.text;
}

/* Steps through a body. A brace that ends a constructor's initialiser does not end it. */
static bool next_in_body(struct lexer *lexer, int *depth, struct token *token)
{
	*token = next_token(lexer);
	*depth += is(*token, "{") + is(*token, "(") - is(*token, "}") - is(*token, ")");
	return token->text &&
	       (*depth || !is(*token, "}") || is(peek(*lexer), ",") || is(peek(*lexer), "{"));
}

static bool is_self_call(struct token before, struct token token, struct lexer after,
			 const char *name)
{
	bool has_scope = is(before, ":") && before.column > 1 && before.text[-1] == ':';

	return is(token, name) && is(peek(after), "(") && !has_scope;
}

/* A loop, an if or an else that has not ended yet. */
struct open_statement {
	int depth;
	u32 line;
	bool is_loop, is_in_head; /* the head is the condition of an if */
};

typedef VEC(struct open_statement) open_statement_vec;

static void open_statements(open_statement_vec *open, struct token token, struct lexer after,
			    int depth)
{
	if (starts_loop(token, after))
		vec__push(open, { depth, token.line, .is_loop = true });
	else if (is(token, "if") || is(token, "switch") || is(token, "else") || is(token, "?") ||
		 starts_with(token.text, "&&") || starts_with(token.text, "||"))
		vec__push(open, { depth, token.line,
				  .is_in_head = is(token, "if") || is(token, "switch") });
}

static void close_statements(open_statement_vec *open, struct token token, struct lexer after,
			     int depth)
{
	bool ends = (is(token, ";") || is(token, "}")) && !is(peek(after), "else");

	while (open->len && vec__last(open)->depth + ends > depth)
		open->len--;
	if (open->len && (is(token, "{") || (is(token, ")") && vec__last(open)->depth == depth)))
		vec__last(open)->is_in_head = false;
}

static struct source_context describe(const open_statement_vec *open, struct token token,
				      const char *callee)
{
	struct source_context context = {
		.is_known = true,
		.may_be_macro = is_word_char(*token.text) && !is(token, callee ?: ""),
		.is_switch = is(token, "switch"),
	};

	vec__for_each(statement, open) {
		context.is_conditional =
			!statement->is_loop && (context.is_conditional || !statement->is_in_head);
		context.innermost = statement->is_loop ? statement->line : context.innermost;
		context.outermost = context.outermost ?: context.innermost;
	}
	return context;
}

static bool has_reached(struct token token, const struct source_position *position)
{
	return token.line > position->line ||
	       (token.line == position->line && token.column + token.length > position->column);
}

struct source_context source_text__context(struct source_texts *texts,
					   const struct source_position *position,
					   const char *callee)
{
	const struct scope_function *function = &position->function;
	struct lexer lexer =
		lexer_at(find_file(texts, function->file, function->comp_dir), function->line);
	AUTO_VEC open_statement_vec open = {};
	struct source_context context = {};
	struct token token, before = {};
	bool may_jump = false;

	if (!position->file || !function->file || !position->line ||
	    !streq(path__base(position->file), path__base(function->file)) ||
	    !enter_body(&lexer, function))
		return context;
	for (int depth = 1; next_in_body(&lexer, &depth, &token); before = token) {
		open_statements(&open, token, lexer, depth);
		may_jump |= is(token, "goto") || is_self_call(before, token, lexer, function->name);
		if (!context.is_known && has_reached(token, position))
			context = describe(&open, token, callee);
		close_statements(&open, token, lexer, depth);
	}
	/* Code that belongs to the closing brace is in no loop. */
	context.is_known = (context.is_known || token.line == position->line) &&
			   (context.outermost || !may_jump);
	context.may_be_macro |= !position->column;
	return context;
}

bool source_text__self_calls(struct source_texts *texts, const struct scope_function *function,
			     u32_vec *lines)
{
	struct lexer lexer =
		lexer_at(find_file(texts, function->file, function->comp_dir), function->line);
	struct token token, before = {};

	if (!enter_body(&lexer, function))
		return false;
	for (int depth = 1; next_in_body(&lexer, &depth, &token); before = token)
		if (is_self_call(before, token, lexer, function->name))
			vec__push(lines, token.line);
	return true;
}

/* In C the column is that of the name, and in C++ that of the parenthesis after it. */
char *source_text__called_name(struct source_texts *texts, const char *file, const char *comp_dir,
			       u32 line, u32 column)
{
	struct lexer lexer = lexer_at(find_file(texts, file, comp_dir), line);
	struct token name = {};
	int depth = 0;

	for (struct token token;
	     line && (token = next_token(&lexer)).line == line && token.column <= column;) {
		depth = is(token, "<") ? depth + 1 : is(token, ">") || is(token, ";") ? 0 : depth;
		if (is_word_char(*token.text) && (!depth || is(peek(lexer), "(")))
			name = token;
	}
	return name.text ? xstrndup(name.text, name.length) : NULL;
}

void source_texts__free(struct source_texts *texts)
{
	vec__for_each(source, &texts->files)
		source_file__free(source);
	vec__free(&texts->files);
	intern__free(&texts->names);
}
