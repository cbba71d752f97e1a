// SPDX-License-Identifier: GPL-2.0-or-later
#include "event/sampling-terms.h"

#include "base/text.h"

static const char *find(const char *const *names, const char *text, size_t length)
{
	for (; *names; names++)
		if (strlen(*names) == length && strncmp(*names, text, length) == 0)
			return *names;
	return NULL;
}

bool sampling_terms__has_key(const char *term)
{
	return find(VALUES("call-graph", "stack-size", "max-stack", "branch_type", "time",
			   "inherit", "no-inherit", "overwrite", "no-overwrite"),
		    term, strcspn(term, "= "));
}

static struct error *parse_method(struct sampling_terms *terms, const char *value)
{
	static const char *const methods[] = { "fp", "dwarf", "unwind", "lbr", "no", NULL };

	terms->call_graph = find(methods, value, strlen(value));
	return terms->call_graph ?
		       NULL :
		       error__new(
			       "the term 'call-graph' takes fp, dwarf, unwind, lbr or no, not '%s'",
			       value);
}

static struct error *parse_size(u64 *size, const char *key, const char *value)
{
	return sampling__parse_stack_size(value, size) ?
		       NULL :
		       error__new("the term '%s' takes a number from 1 to %d, not '%s'", key,
				  LARGEST_STACK_COPY, value);
}

static struct error *parse_branches(struct sampling_terms *terms, const char *value)
{
	struct sampling chosen = {};

	if (!*value)
		return error__new("the term 'branch_type' takes a kind of branch, or no");
	TRY(streq(value, "no") ? NULL : sampling__parse_branches(&chosen, value));
	terms->has_branches = true;
	terms->branches = chosen.branches;
	terms->any_branch = chosen.any_branch;
	return NULL;
}

static struct error *parse_choice(enum choice *choice, const char *key, const char *value)
{
	if (value && !streq(value, "0") && !streq(value, "1"))
		return error__new("the term '%s' takes 0 or 1, not '%s'", key, value);
	*choice = streq(value ?: "1", "0") == starts_with(key, "no-") ? CHOICE_YES : CHOICE_NO;
	return NULL;
}

struct error *sampling_terms__parse(struct sampling_terms *terms, const char *key,
				    const char *value)
{
	if (streq(key, "call-graph"))
		return parse_method(terms, value ?: "");
	if (streq(key, "stack-size"))
		return parse_size(&terms->stack_size, key, value ?: "");
	if (streq(key, "max-stack"))
		return parse_size(&terms->max_stack, key, value ?: "");
	if (streq(key, "branch_type"))
		return parse_branches(terms, value ?: "");
	if (streq(key, "time"))
		return parse_choice(&terms->time, key, value);
	return parse_choice(ends_with(key, "inherit") ? &terms->inherit : &terms->overwrite, key,
			    value);
}

bool sampling_terms__need_samples(const struct sampling_terms *terms)
{
	return terms->call_graph || terms->stack_size || terms->max_stack || terms->has_branches ||
	       terms->time || terms->overwrite;
}

static struct error *apply_method(const char *method, struct sampling *sampling)
{
	struct sampling before = *sampling;

	TRY(sampling__parse_call_graph(sampling, streq(method, "no") ? "fp" : method));
	sampling->callchains = !streq(method, "no");
	sampling->stackless = NULL;
	if (before.callchains && before.stacks == sampling->stacks &&
	    before.unwinds == sampling->unwinds)
		sampling->stack_size = before.stack_size;
	return NULL;
}

struct error *sampling_terms__apply(const struct sampling_terms *terms, struct sampling *sampling)
{
	TRY(terms->call_graph ? apply_method(terms->call_graph, sampling) : NULL);
	TRY(terms->max_stack && !terms->call_graph ? sampling__enable_stacks(sampling, NULL) :
						     NULL);
	if (terms->max_stack && !sampling->callchains)
		return error__usage("the term 'max-stack' cannot be used with call-graph=no");
	if (terms->stack_size && sampling->stacks != STACKS_BY_DWARF)
		return error__usage(
			"the term 'stack-size' is for call-graph=dwarf and call-graph=unwind");
	sampling->stack_size = terms->stack_size ?: sampling->stack_size;
	if (terms->has_branches) {
		sampling->branches = terms->branches;
		sampling->any_branch = terms->any_branch;
	}
	if (terms->overwrite)
		sampling->overwrite = terms->overwrite == CHOICE_YES;
	return NULL;
}
