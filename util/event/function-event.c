// SPDX-License-Identifier: GPL-2.0-or-later
#include "event/function-event.h"

#include "io/log.h"
#include "probe/target/ftrace-functions.h"

/* Parentheses mean nothing, since the kernel only keeps a list for == and a list for !=. */
#define BLANKS " \t()"

struct parser {
	const char *rest;
	struct arena *arena;
	string_vec patterns;
	struct buf out;
};

static void parser__free(struct parser *parser)
{
	vec__free(&parser->patterns);
	buf__free(&parser->out);
}

static bool consume(struct parser *parser, const char *token)
{
	parser->rest += strspn(parser->rest, BLANKS);
	return skip_prefix(parser->rest, token, &parser->rest);
}

/* Each pattern gets a comparison of its own, since the kernel limits the length of one. */
static bool parse_comparison(struct parser *parser, bool may_be_equal)
{
	if (!consume(parser, "ip"))
		return false;

	bool is_equal = may_be_equal && consume(parser, "==");

	if (!is_equal && !consume(parser, "!="))
		return false;

	size_t length = strcspn(parser->rest, "|&()"), before = parser->patterns.len;
	char *list = arena__copy(parser->arena, parser->rest, length);

	parser->rest += length;
	for (const char *pattern; (pattern = strsep(&list, " \t,\"'"));) {
		if (!*pattern)
			continue;
		if (strpbrk(pattern, ":="))
			return false;
		vec__push(&parser->patterns, pattern);
		buf__printf(&parser->out, "%sip %s %s", parser->out.len ? " || " : "",
			    is_equal ? "==" : "!=", pattern);
	}
	return parser->patterns.len > before;
}

static bool parse_filter(struct parser *parser)
{
	for (bool may_be_equal = true; parse_comparison(parser, may_be_equal);) {
		may_be_equal = consume(parser, "||");
		if (!may_be_equal && !consume(parser, "&&"))
			return !*parser->rest;
	}
	return false;
}

/* An inherited copy of the event has no filter, and would report every function. */
static struct error *stop_inheriting(const struct target *target, struct sampling_terms *terms)
{
	if (target__has_cpus(target))
		return NULL;
	if (terms->inherit == CHOICE_YES)
		return error__usage("with a filter, " FUNCTION_EVENT " cannot be inherited");
	if (!terms->inherit && target__inherits(target))
		log__warn(
			FUNCTION_EVENT
			" leaves out new threads and child processes, since the kernel does not pass its filter on. Use -a to have them, or -i to accept this.");
	terms->inherit = CHOICE_NO;
	return NULL;
}

struct error *function_event__filter(const struct tracefs *tracefs, const struct target *target,
				     struct arena *arena, const char **filter,
				     struct sampling_terms *terms)
{
	GUARD(parser__free) struct parser parser = { *filter, .arena = arena };

	if (!parse_filter(&parser))
		return error__usage(
			"a filter for " FUNCTION_EVENT
			" lists functions or globs, as in 'ip == vfs_*,ksys_read && ip != vfs_write'; '%s' does not",
			*filter);
	TRY(function_patterns__check(&parser.patterns));
	TRY(ftrace_functions__require(tracefs, "--filter", &parser.patterns, &(string_vec){}));
	*filter = arena__strdup(arena, buf__string(&parser.out));
	return stop_inheriting(target, terms);
}

struct error *function_event__limit_stacks(struct sampling *sampling)
{
	if (sampling->callchains && sampling->only_user_frames)
		return error__usage("the kernel gives " FUNCTION_EVENT " no user frames");
	if (sampling->callchains && !sampling->only_kernel_frames)
		log__warn("the stacks of " FUNCTION_EVENT " have only the kernel's frames");
	sampling->only_user_frames = false;
	sampling->only_kernel_frames = true;
	return NULL;
}
