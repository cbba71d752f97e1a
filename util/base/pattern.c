// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/pattern.h"

#include "base/text.h"

#define MAX_DEPTH 64

struct evaluation {
	const char *next, *name, *alias;
	int depth;
	bool malformed;
};

static bool eval_or(struct evaluation *eval);

static bool accept(struct evaluation *eval, char symbol)
{
	eval->next += strspn(eval->next, " \t\r\n");
	if (*eval->next != symbol)
		return false;
	eval->next += symbol != '\0';
	return true;
}

static bool eval_glob(struct evaluation *eval)
{
	const char *end = eval->next;

	for (bool in_set = false; *end && (in_set || !strchr("!&|() \t\r\n", *end)); end++) {
		if (*end == '\\' && end[1])
			end++;
		else if (*end == '[' || *end == ']')
			in_set = *end == '[';
	}

	AUTO_FREE char *word = xstrndup(eval->next, end - eval->next);

	eval->next = end;
	eval->malformed |= !*word;
	return glob__matches(word, eval->name) || (eval->alias && glob__matches(word, eval->alias));
}

static bool eval_operand(struct evaluation *eval)
{
	bool negated = false;

	while (accept(eval, '!'))
		negated = !negated;
	if (!accept(eval, '('))
		return eval_glob(eval) != negated;
	if (++eval->depth > MAX_DEPTH) {
		eval->malformed = true;
		return false;
	}

	bool value = eval_or(eval);

	/* A depth past the limit is kept: it stops the recursion, and selects the error message. */
	eval->depth -= eval->depth <= MAX_DEPTH;
	eval->malformed |= !accept(eval, ')');
	return value != negated;
}

static bool eval_and(struct evaluation *eval)
{
	bool value = eval_operand(eval);

	while (accept(eval, '&'))
		value &= eval_operand(eval);
	return value;
}

static bool eval_or(struct evaluation *eval)
{
	bool value = eval_and(eval);

	while (accept(eval, '|'))
		value |= eval_and(eval);
	return value;
}

struct error *pattern__check(const char *pattern)
{
	struct evaluation eval = { .next = pattern, .name = "" };

	eval_or(&eval);
	if (eval.depth > MAX_DEPTH)
		return error__new(
			"bad pattern '%.200s': it nests more than the limit of %d parentheses",
			pattern, MAX_DEPTH);
	if (eval.malformed || !accept(&eval, '\0'))
		return error__new("bad pattern '%s': expected globs joined by !, & and |", pattern);
	return NULL;
}

bool pattern__matches(const char *pattern, const char *name, const char *alias)
{
	struct evaluation eval = { .next = pattern, .name = name, .alias = alias };

	return eval_or(&eval);
}
