// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/arguments.h"

#include <errno.h>

#include "base/log.h"
#include "probe/locate.h"

/* How one argument of the spec has fared over the sites. */
struct outcome {
	struct error *failure; /* the first */
	size_t failures;
};

struct resolver {
	struct probe_target *target;
	const struct probe_spec *spec;
	const struct probe_options *options;
	struct arena *arena;
	struct outcome *outcomes; /* by argument */
	struct intern_table warned;

	struct site *site;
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
static const char *legal_name(const struct resolver *resolver, const char *wanted)
{
	AUTO_BUF struct buf stem = {};

	name__add_identifier(&stem, wanted, PROBE_ARGUMENT_NAME_MAX - 5);

	const char *name = buf__string(&stem);

	for (u32 number = 1; is_taken(resolver, name); number++)
		name = starts_with(stem.data, "common_") || starts_with(stem.data, "__probe_") ?
			       arena__printf(resolver->arena, "v%u%s", number, stem.data) :
			       arena__printf(resolver->arena, "%s_%u", stem.data, number);
	return arena__strdup(resolver->arena, name);
}

static struct error *add_fetch(struct resolver *resolver, struct fetch fetch, bool name_was_given)
{
	AUTO_BUF struct buf text = {};

	if (fetch.raw)
		buf__puts(&text, fetch.raw);
	else
		TRY(locate__fetch(resolver->target, resolver->site, &fetch, &text));
	if (fetch.name)
		fetch.name = name_was_given ? arena__strdup(resolver->arena, fetch.name) :
					      legal_name(resolver, fetch.name);

	buf__printf(&resolver->text, " %s%s%s%s%s", fetch.name ?: "", fetch.name ? "=" : "",
		    buf__string(&text), fetch.type ? ":" : "", fetch.type ?: "");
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

/* $params and $vars: whatever can be read, and a word about the rest. */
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

		AUTO_ERROR struct error *err =
			resolver->fetches.len < PROBE_ARGUMENTS_MAX ?
				add_variable(
					resolver,
					&(struct probe_argument){ .expression = local->name }) :
				error__coded(ENOTSUP, "is past the kernel's limit of %d arguments",
					     PROBE_ARGUMENTS_MAX);
		u32 id;

		if (err && (err->code == EAGAIN || (resolver->spec->is_return && !err->code)))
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

	if (!argument->is_raw && !resolver->variables.target)
		resolver->no_variables =
			variables__open(&resolver->variables, resolver->target, resolver->site);
	if (argument->is_raw)
		return add_fetch(resolver,
				 (struct fetch){ argument->name, .raw = argument->expression,
						 .type = argument->type },
				 true);
	if (is_bare_result && resolver->no_variables) {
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

/* Returns false if the site has to move. Otherwise @errors has a member for each argument. */
static bool try_site(struct resolver *resolver, struct site *site, bool may_move,
		     struct error **errors)
{
	size_t count = resolver->spec->arguments.len;
	bool too_early = false;

	start_site(resolver, site);
	for (size_t i = 0; i < count; i++) {
		errors[i] = add_argument(resolver, &resolver->spec->arguments.items[i]);
		too_early |= errors[i] && errors[i]->code == EAGAIN;
		/* Reading address 0 keeps the position, and shows a BPF program the failure. */
		if (errors[i] && resolver->options->missing == MISSING_FAULTS)
			buf__puts(&resolver->text, " +0(\\0)");
	}

	const struct scope *later =
		too_early && may_move ? scope__after_prologue(site->scope) : NULL;

	for (size_t i = 0; later && i < count; i++)
		error__free(errors[i]);
	if (later) {
		site->offset += scope__address(later) - site->address;
		site->address = scope__address(later);
		site->scope = later;
	}
	return !later;
}

static void resolve_site(struct resolver *resolver, struct site *site, const char **resolved)
{
	struct error *errors[PROBE_ARGUMENTS_MAX] = {};

	if (!try_site(resolver, site, true, errors))
		try_site(resolver, site, false, errors);
	for (size_t i = 0; i < resolver->spec->arguments.len; i++) {
		struct outcome *outcome = &resolver->outcomes[i];

		outcome->failures += errors[i] != NULL;
		if (outcome->failure)
			error__free(errors[i]);
		else
			outcome->failure = errors[i];
	}
	*resolved = arena__copy(resolver->arena, resolver->text.data, resolver->text.len);
}

struct error *arguments__resolve(struct probe_target *target, const struct probe_spec *spec,
				 site_vec *sites, const struct probe_options *options,
				 struct arena *arena, const char **resolved)
{
	GUARD(resolver__free)
	struct resolver resolver = { target, spec, options, arena,
				     .outcomes =
					     xcalloc(spec->arguments.len, sizeof(struct outcome)) };

	vec__for_each(site, sites)
		resolve_site(&resolver, site, resolved++);
	vec__for_each(argument, &spec->arguments) {
		const struct outcome *outcome =
			&resolver.outcomes[argument - spec->arguments.items];

		if (outcome->failures == sites->len)
			return error__new("at %s, '%s' %s", spec->point, argument->text,
					  outcome->failure->message);
		if (outcome->failures && options->merge)
			return error__new(
				"at %zu of the %zu sites of %s, which must all have the same arguments, '%s' %s",
				outcome->failures, sites->len, spec->point, argument->text,
				outcome->failure->message);
		if (outcome->failures)
			log__warn("%zu of the %zu sites of %s go without '%s', which %s",
				  outcome->failures, sites->len, spec->point, argument->text,
				  outcome->failure->message);
	}
	return NULL;
}
