// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/arguments/arguments.h"

#include <errno.h>

#include "io/log.h"
#include "probe/arguments/convention.h"
#include "probe/arguments/fields.h"
#include "probe/arguments/short-pointers.h"

/* The failures of one argument of the spec, over all sites. */
struct outcome {
	struct error *failure; /* the first */
	size_t failures;
};

struct resolver {
	struct site_finder *finder;
	struct probe_target *target;
	const struct probe_spec *spec;
	const struct probe_options *options;
	struct arena *arena;
	struct outcome *outcomes; /* by argument */
	struct intern_table warned;
	struct intern_table locals; /* that $params and $vars have found in this probe point */
	u32_vec sites_with;	    /* for each of those, how many sites can read it */
	size_t sites_needed;	    /* for a local to be taken; 0 while they are being counted */

	struct site *site;
	bool defers; /* as in ->variables */
	struct variables variables;
	struct error *no_variables;
	fetch_vec fetches;
	struct buf text;
};

static void resolver__free(struct resolver *resolver)
{
	for (size_t i = 0; i < resolver->spec->arguments.len; i++)
		error__free(resolver->outcomes[i].failure);
	free(resolver->outcomes);
	intern__free(&resolver->warned);
	intern__free(&resolver->locals);
	vec__free(&resolver->sites_with);
	variables__free(&resolver->variables);
	error__free(resolver->no_variables);
	vec__free(&resolver->fetches);
	buf__free(&resolver->text);
}

static bool is_taken(const struct resolver *resolver, const char *name)
{
	vec__for_each(fetch, &resolver->fetches)
		if (fetch->name && streq(fetch->name, name))
			return true;
	return starts_with(name, "common_") || starts_with(name, "__probe_");
}

/* a->len and b->len become len and len_1. */
static const char *legal_name(const struct resolver *resolver, const char *wanted, bool has_tag)
{
	AUTO_BUF struct buf stem = {};

	name__add_identifier(&stem, wanted, PROBE_ARGUMENT_NAME_MAX - 5);

	/* The number must fit beside the tag. */
	if (has_tag && is_taken(resolver, buf__string(&stem)))
		stem.len = min(stem.len, PROBE_ARGUMENT_NAME_MAX - FIELD_TAG_MAX_LENGTH - 5);

	const char *name = buf__string(&stem);

	for (u32 number = 1; is_taken(resolver, name) || field_tag__parse(name).kind; number++)
		name = starts_with(stem.data, "common_") || starts_with(stem.data, "__probe_") ?
			       arena__printf(resolver->arena, "v%u%s", number, stem.data) :
			       arena__printf(resolver->arena, "%s_%u", stem.data, number);
	return arena__strdup(resolver->arena, name);
}

static struct error *add_fetch(struct resolver *resolver, struct fetch fetch, bool name_was_given)
{
	if (fetch.name)
		fetch.name = name_was_given ? arena__strdup(resolver->arena, fetch.name) :
					      legal_name(resolver, fetch.name, fetch.tag);
	TRY(fields__format(resolver->target, resolver->site, &fetch, &resolver->fetches,
			   &resolver->text));
	vec__push(&resolver->fetches, fetch);
	return NULL;
}

static struct error *add_variable(struct resolver *resolver, const struct probe_argument *argument)
{
	struct fetch fetch;

	TRY(fetch__resolve(&resolver->variables, argument, resolver->spec->is_return,
			   resolver->arena, &fetch));
	return add_fetch(resolver, fetch, argument->name);
}

static struct error *add_local(struct resolver *resolver, const char *name)
{
	u32 id;

	if (intern__insert(&resolver->locals, name, strlen(name), &id))
		vec__push(&resolver->sites_with, 0);
	if (resolver->fetches.len >= PROBE_ARGUMENTS_MAX)
		return error__coded(ENOTSUP, "is past the kernel's limit of %d arguments",
				    PROBE_ARGUMENTS_MAX);
	if (resolver->sites_with.items[id] &&
	    resolver->sites_with.items[id] < resolver->sites_needed)
		return error__coded(ENOTSUP, "only some copies of the code have");
	TRY(add_variable(resolver, &(struct probe_argument){ .expression = name }));
	resolver->sites_with.items[id] += !resolver->sites_needed;
	return NULL;
}

/* $params and $vars: adds whatever can be read, and warns about the rest. */
static struct error *add_all(struct resolver *resolver, const struct probe_argument *argument,
			     bool only_parameters)
{
	const variable_vec *locals = &resolver->variables.locals;

	if (argument->name || argument->type)
		return error__new("stands for several values, so it takes no name or type");
	vec__for_each(local, locals) {
		bool hidden = !*local->name || starts_with(local->name, "__func") ||
			      starts_with(local->name, "__PRETTY");

		for (const struct variable *inner = local; inner++ != vec__last(locals);)
			hidden |= streq(inner->name, local->name);
		if (hidden || (only_parameters && !local->is_parameter))
			continue;

		AUTO_ERROR struct error *err = add_local(resolver, local->name);
		u32 id;

		if (err &&
		    (err->code == EAGAIN || (resolver->spec->is_return && !err->code) ||
		     (err->code == EOVERFLOW && resolver->target->may_defer && !resolver->defers)))
			return take(err);
		if (err && intern__insert(&resolver->warned, local->name, strlen(local->name), &id))
			log__warn("%s leaves out '%s', which %s", argument->text, local->name,
				  err->message);
	}
	return NULL;
}

static struct error *add_argument(struct resolver *resolver, const struct probe_argument *argument)
{
	bool is_bare_result = streq(argument->expression, "$retval");

	if (resolver->site->no_retval_reason &&
	    (strstr(argument->expression, "$retval") || strchr(argument->expression, '%')))
		return error__coded(ENOTSUP, "%s", resolver->site->no_retval_reason);
	if (!argument->is_raw && !resolver->variables.target)
		resolver->no_variables =
			variables__open(&resolver->variables, resolver->target, resolver->site);
	resolver->variables.defers = resolver->defers;
	if (argument->is_raw)
		return add_fetch(resolver,
				 (struct fetch){ argument->name, .raw = argument->expression,
						 .type = argument->type },
				 true);
	if (is_bare_result && (resolver->no_variables || resolver->variables.lacks_types)) {
		bool is_sequence = argument->type && (strstr(argument->type, "string") ||
						      strchr(argument->type, '['));

		return add_fetch(
			resolver,
			(struct fetch){ argument->name, .type = argument->type,
					.size = is_sequence ? 0 : 8,
					.place = { BASE_RETURN_VALUE, .in_memory = is_sequence } },
			true);
	}
	if (resolver->no_variables)
		return error__coded(ENODATA, "%s", resolver->no_variables->message);
	if (streq(argument->expression, "$params") || streq(argument->expression, "$vars"))
		return add_all(resolver, argument, argument->expression[1] == 'p');
	return add_variable(resolver, argument);
}

static void start_site(struct resolver *resolver, struct site *site)
{
	variables__free(&resolver->variables);
	error__free(take(resolver->no_variables));
	resolver->variables = (struct variables){};
	resolver->site = site;
	resolver->fetches.len = resolver->text.len = 0;
}

/* Fills @errors with a member for each argument, and returns how many have failed. */
static size_t try_site(struct resolver *resolver, struct site *site, struct error **errors)
{
	size_t failures = 0;

	start_site(resolver, site);
	for (size_t i = 0; i < resolver->spec->arguments.len; i++) {
		error__free(errors[i]);
		errors[i] = add_argument(resolver, &resolver->spec->arguments.items[i]);
		failures += errors[i] != NULL;
		/* Reading address 0 keeps the position, and shows a BPF program the failure. */
		if (errors[i] && resolver->options->missing == MISSING_FAULTS)
			buf__puts(&resolver->text, " +0(\\0)");
	}
	return failures;
}

static void move_site(struct site *site, const struct scope *scope)
{
	site->offset += site->symbol ? scope__address(scope) - site->address : 0;
	site->address = scope__address(scope);
	site->scope = scope;
}

/* The end of the prologue will not do if it is the top of a loop. */
static bool move_past_prologue(struct resolver *resolver, struct site *site)
{
	const struct scope *later = site->is_exit || site->address != scope__address(site->scope) ?
					    NULL :
					    convention__after_stores(&resolver->variables);
	const struct flow_graph *graph = later ? site_finder__graph(resolver->finder, site) : NULL;
	u32 node = graph ? flow_graph__node_at(graph, scope__address(later)) : NO_NODE;
	AUTO_FREE bool *reached = node != NO_NODE && flow_graph__is_join(graph, node) ?
					  flow_graph__reachable(graph, node, NULL) :
					  NULL;

	if (!later || (reached && reached[node]))
		return false;
	move_site(site, later);
	return true;
}

/* The debug information may begin to describe a value a few instructions after the code does. */
static void move_to_values(struct resolver *resolver, struct site *site, struct error **errors)
{
	const struct flow_graph *graph = site_finder__graph(resolver->finder, site);
	struct site later = *site;

	for (u32 node = flow_graph__node_at(graph, site->address);
	     later.address != site->latest_address &&
	     (node = flow_graph__next_in_block(graph, node)) != NO_NODE;) {
		move_site(&later, scope__at(site->scope,
					    flow_graph__instruction(graph, node)->address, false));
		if (!try_site(resolver, &later, errors)) {
			*site = later;
			break;
		}
	}
	start_site(resolver, site);
}

/* An argument in the kernel's own syntax means the entry itself. */
static void move_to_pointers(struct resolver *resolver, struct site *site, struct error **errors)
{
	struct site entry = *site;

	vec__for_each(argument, &resolver->spec->arguments)
		if (argument->is_raw)
			return;
	while (short_pointers__advance(resolver->finder, site))
		if (!try_site(resolver, site, errors))
			return;
	*site = entry;
}

static bool any_has_code(const struct resolver *resolver, struct error **errors, int code)
{
	for (size_t i = 0; i < resolver->spec->arguments.len; i++)
		if (errors[i] && errors[i]->code == code)
			return true;
	return false;
}

static void try_or_move_site(struct resolver *resolver, struct site *site, struct error **errors)
{
	if (!try_site(resolver, site, errors))
		return;
	if (any_has_code(resolver, errors, EAGAIN))
		move_past_prologue(resolver, site);
	else if (site->latest_address)
		move_to_values(resolver, site, errors);
	else if (any_has_code(resolver, errors, EOVERFLOW))
		move_to_pointers(resolver, site, errors);
	try_site(resolver, site, errors);
}

/* Deferring comes last, since it needs BPF and a recent kernel. */
static void resolve_site(struct resolver *resolver, struct site *site, struct error **errors)
{
	resolver->defers = false;
	try_or_move_site(resolver, site, errors);
	resolver->defers = resolver->target->may_defer && any_has_code(resolver, errors, EOVERFLOW);
	if (resolver->defers)
		try_or_move_site(resolver, site, errors);
	site->arguments = arena__copy(resolver->arena, resolver->text.data, resolver->text.len);
}

const char *arguments__signature(const char *arguments, struct arena *arena)
{
	AUTO_BUF struct buf text = {};

	for (char *rest = arena__strdup(arena, arguments), *word; (word = text__next_word(&rest));)
		buf__printf(&text, "%.*s%s ", strchr(word, '=') ? (int)strcspn(word, "=") : 0, word,
			    strrchr(word, ':') ?: "");
	return arena__copy(arena, text.data, text.len);
}

/* Finds out which locals all the sites can read, where they have to be one event. */
static void count_locals(struct resolver *resolver, struct site *sites, size_t count)
{
	struct error *errors[PROBE_ARGUMENTS_MAX] = {};

	resolver->sites_needed = 0;
	if (count == 1 || resolver->options->missing != MISSING_IS_REFUSED ||
	    resolver->options->inexact)
		return;
	for (size_t i = 0; i < count; i++)
		resolve_site(resolver, &sites[i], errors);
	vec__for_each(sites_with, &resolver->sites_with)
		*sites_with = 0;
	for (size_t i = 0; i < count; i++)
		try_site(resolver, &sites[i], errors);
	resolver->sites_needed = count;
	for (size_t i = 0; i < resolver->spec->arguments.len; i++)
		error__free(errors[i]);
}

static void resolve_point(struct resolver *resolver, struct site *sites, size_t count)
{
	const struct probe_spec *spec = resolver->spec;
	const char *reason = NULL;
	bool differ = false;

	count_locals(resolver, sites, count);
	for (struct site *site = sites; site < sites + count; site++) {
		struct error *errors[PROBE_ARGUMENTS_MAX] = {};

		resolve_site(resolver, site, errors);
		/* A BPF program may read the register itself. */
		if (site->no_retval_reason && resolver->options->missing == MISSING_FAULTS)
			site->reject_reason = arena__printf(resolver->arena, "its result %s",
							    site->no_retval_reason);
		differ |= !streq(arguments__signature(site->arguments, resolver->arena),
				 arguments__signature(sites->arguments, resolver->arena));
		for (size_t i = 0; i < spec->arguments.len; i++) {
			struct outcome *outcome = &resolver->outcomes[i];

			if (errors[i] && !reason)
				reason = arena__printf(
					resolver->arena, "at some of its %zu sites '%s' %s", count,
					spec->arguments.items[i].text, errors[i]->message);
			outcome->failures += errors[i] != NULL;
			outcome->failure = outcome->failure ?: take(errors[i]);
			error__free(errors[i]);
		}
	}
	if (differ && resolver->options->missing == MISSING_IS_REFUSED)
		sites->reject_reason = arena__printf(
			resolver->arena, "%s, and one event cannot have two sets of fields",
			reason ?: "its copies keep their values in different forms");
}

struct error *arguments__resolve(struct site_finder *finder, site_vec *sites, struct arena *arena)
{
	const struct probe_spec *spec = finder->spec;
	GUARD(resolver__free)
	struct resolver resolver = {
		finder, finder->target,
		spec,	finder->options,
		arena,	.outcomes = xcalloc(spec->arguments.len, sizeof(struct outcome))
	};
	bool is_rejected = false;

	for (size_t first = 0, count; first < sites->len; first += count) {
		count = sites__count_in_point(sites, first);
		resolve_point(&resolver, sites->items + first, count);
		is_rejected |= sites->items[first].reject_reason != NULL;
	}
	vec__for_each(argument, &spec->arguments) {
		const struct outcome *outcome =
			&resolver.outcomes[argument - spec->arguments.items];

		if (outcome->failures == sites->len)
			return error__new("at %s, '%s' %s", spec->point, argument->text,
					  outcome->failure->message);
		if (outcome->failures && finder->options->merge)
			return error__new(
				"at %zu of the %zu sites of %s, which must all have the same arguments, '%s' %s",
				outcome->failures, sites->len, spec->point, argument->text,
				outcome->failure->message);
		if (outcome->failures && (!is_rejected || finder->is_glob))
			log__warn("%zu of the %zu sites of %s go without '%s', which %s",
				  outcome->failures, sites->len, spec->point, argument->text,
				  outcome->failure->message);
	}
	return NULL;
}
