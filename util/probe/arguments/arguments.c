// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/arguments/arguments.h"

#include <errno.h>

#include "io/log.h"
#include "probe/arguments/argument-fields.h"
#include "probe/arguments/convention.h"
#include "probe/arguments/short-pointers.h"

/* The failures of one argument of the spec, over all sites. */
struct outcome {
	struct error *failure; /* the first */
	size_t failures;
};

/* A variable that $params or $vars has found in a probe point. */
struct local {
	u32 sites; /* that can read it, with the same fields */
	u64 signature;
};

struct resolver {
	struct site_finder *finder;
	struct probe_target *target;
	const struct probe_spec *spec;
	const struct probe_options *options;
	struct arena *arena;
	struct outcome *outcomes; /* by argument */
	struct intern_table warned;
	struct intern_table local_names;
	VEC(struct local) locals;
	size_t sites_needed; /* for a local to be taken; 0 while they are being counted */

	struct site *site;
	bool defers; /* as in ->variables */
	struct variables variables;
	bool has_variables;
	struct fields fields;
};

static void resolver__free(struct resolver *resolver)
{
	for (size_t i = 0; i < resolver->spec->arguments.len; i++)
		error__free(resolver->outcomes[i].failure);
	free(resolver->outcomes);
	intern__free(&resolver->warned);
	intern__free(&resolver->local_names);
	vec__free(&resolver->locals);
	variables__free(&resolver->variables);
	fields__free(&resolver->fields);
}

static struct error *add_value(struct resolver *resolver, const struct probe_argument *argument)
{
	return argument_fields__add(&resolver->fields, &resolver->variables, argument,
				    resolver->spec->is_return, resolver->arena);
}

static struct error *add_local(struct resolver *resolver, const char *name)
{
	size_t start = resolver->fields.text.len;
	u32 id;

	if (intern__insert(&resolver->local_names, name, strlen(name), &id))
		vec__push(&resolver->locals, {});

	struct local *local = &resolver->locals.items[id];

	if (resolver->fields.fetches.len >= PROBE_ARGUMENTS_MAX)
		return error__coded(ENOTSUP, "is past the kernel's limit of %d arguments",
				    PROBE_ARGUMENTS_MAX);
	if (local->sites && local->sites < resolver->sites_needed)
		return error__coded(ENOTSUP, "only some copies of the code have");
	TRY(add_value(resolver, &(struct probe_argument){ .expression = name }));

	const char *fields =
		arguments__signature(buf__string(&resolver->fields.text) + start, resolver->arena);
	u64 signature = vec__last(&resolver->fields.fetches)->path ?
				hash__bytes(fields, strlen(fields)) :
				0;

	local->signature = local->sites ? local->signature : signature;
	local->sites += !resolver->sites_needed && local->signature == signature;
	return NULL;
}

/* $params and $vars: adds whatever can be read, and warns about the rest. */
static struct error *add_all(struct resolver *resolver, const struct probe_argument *argument,
			     bool only_parameters)
{
	const variable_vec *locals = &resolver->variables.locals;

	if (resolver->variables.why_none)
		return error__coded(ENODATA, "%s", resolver->variables.why_none);
	if (argument->name || argument->type)
		return error__new("stands for several values, so it takes no name or type");
	vec__for_each(local, locals) {
		bool hidden = !*local->name || starts_with(local->name, "__func") ||
			      starts_with(local->name, "__PRETTY");

		for (const struct variable *inner = local; inner++ != vec__last(locals);)
			hidden |= streq(inner->name, local->name);
		if (hidden || (only_parameters && !local->is_parameter))
			continue;

		resolver->fields.kept = vec__last(locals) - local;

		AUTO_ERROR struct error *err = add_local(resolver, local->name);
		u32 id;

		resolver->fields.kept = 0;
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

/* Casts, $retval and the running task can do without variables. */
static void open_variables(struct resolver *resolver)
{
	struct variables *variables = &resolver->variables;
	AUTO_ERROR struct error *err = variables__open(variables, resolver->target, resolver->site);

	if (err) {
		variables->why_none = arena__strdup(resolver->arena, err->message);
		variables->lacks_types = true;
	}
	resolver->has_variables = true;
}

static struct error *add_argument(struct resolver *resolver, const struct probe_argument *argument)
{
	if (resolver->site->no_retval_reason &&
	    (strstr(argument->expression, "$retval") || strchr(argument->expression, '%')))
		return error__coded(ENOTSUP, "%s", resolver->site->no_retval_reason);
	if (!argument->is_raw && !resolver->has_variables)
		open_variables(resolver);
	resolver->variables.defers = resolver->defers;
	resolver->variables.are_for_bpf = resolver->options->missing == MISSING_FAULTS;
	if (streq(argument->expression, "$params") || streq(argument->expression, "$vars"))
		return add_all(resolver, argument, argument->expression[1] == 'p');
	return add_value(resolver, argument);
}

static void start_site(struct resolver *resolver, struct site *site)
{
	variables__free(&resolver->variables);
	resolver->variables = (struct variables){ resolver->target, .site = site };
	resolver->has_variables = false;
	resolver->site = site;
	fields__truncate(&resolver->fields, (struct fields_mark){});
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
			buf__puts(&resolver->fields.text, " +0(\\0)");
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
	site->arguments = arena__strdup(resolver->arena, buf__string(&resolver->fields.text));
	site->labels = arena__strdup(resolver->arena, buf__string(&resolver->fields.labels));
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
	vec__for_each(local, &resolver->locals)
		local->sites = 0;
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
