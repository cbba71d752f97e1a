// SPDX-License-Identifier: GPL-2.0-or-later
#include "measure/plan.h"

#include "base/file.h"
#include "base/log.h"
#include "cache/open.h"
#include "event/field-filter.h"
#include "measure/target-binaries.h"

struct error *plan__add_events(void *value, const char *text)
{
	vec__push(&((struct plan *)value)->events, { .text = text });
	return NULL;
}

struct error *plan__add_filter(void *value, const char *text)
{
	struct plan *plan = value;
	struct event_request *last = plan->events.len ? vec__last(&plan->events) : NULL;

	if (!last)
		return error__usage("--filter must follow the -e of a tracepoint");
	last->filter = last->filter ?
			       arena__printf(&plan->arena, "(%s) && (%s)", last->filter, text) :
			       text;
	return NULL;
}

/* Gives a filter to the tracepoints from number @first on. */
static struct error *apply_filter(struct selection *selection, size_t first, const char *filter)
{
	bool any = false;

	for (struct event_options *options = selection->options.items + first;
	     first++ < selection->options.len; options++) {
		options->filter = options->tracepoint ? filter : NULL;
		any |= options->tracepoint != NULL;
	}
	return any ? NULL : error__usage("--filter must follow the -e of a tracepoint that exists");
}

/* An SDT marker that kperf probe has already added is an ordinary tracepoint. */
static bool is_unplaced_marker(const char *text)
{
	AUTO_FREE char *group = xstrndup(text, strcspn(text, ":"));
	const char *event = strchr(text, ':');
	struct tracefs tracefs;

	if (*text == '%')
		return true;
	return event && starts_with(group, "sdt_") &&
	       (failed(tracefs__open(&tracefs)) || !tracefs__has_event(&tracefs, group, event + 1));
}

static struct error *add_object(struct plan *plan, const char *path)
{
	struct object *object =
		*vec__push(&plan->objects, arena__alloc(&plan->arena, sizeof(*object)));

	TRY(object__load(object, path, &plan->clang, &plan->request, &plan->cache,
			 &plan->probes.defs));
	vec__for_each(attachment, &object->attachments) {
		size_t first = plan->selection.options.len;

		TRY(attachment->tracepoint ?
			    selection__parse(&plan->selection, attachment->tracepoint) :
			    NULL);
		while (first < plan->selection.options.len)
			plan->selection.options.items[first++].program = &attachment->fd;
	}
	return NULL;
}

static const int *program_of(const struct plan *plan, const struct probe_def *def)
{
	vec__for_each(object, &plan->objects)
		vec__for_each(attachment, &(*object)->attachments)
			if (!attachment->tracepoint &&
			    &plan->probes.defs.all.items[attachment->def] == def)
				return &attachment->fd;
	return NULL;
}

/* --inexact does not count: it applies to runs without probes too. */
static bool has_site_options(const struct plan *plan)
{
	struct probe_request request = plan->request;

	request.options.inexact = false;
	return probe_request__has_options(&request);
}

static struct error *add_events(struct plan *plan, const char *list)
{
	AUTO_VEC string_vec texts = {};

	/* A file's own name may hold a comma. */
	if (object__is_named_by(list) && file__exists(list))
		return add_object(plan, list);
	TRY(selection__split(&plan->arena, list, &texts));
	vec__for_each(text, &texts) {
		if (object__is_named_by(*text))
			TRY(add_object(plan, *text));
		else if (is_unplaced_marker(*text))
			TRY(probe_request__add(&plan->request, *text));
		else
			TRY(selection__parse(&plan->selection, *text));
	}
	return NULL;
}

static bool is_selected(const struct selection *selection, const char *tracepoint)
{
	vec__for_each(options, &selection->options)
		if (streq(options->tracepoint ?: "", tracepoint))
			return true;
	return false;
}

static struct error *check_persistent_events(struct plan *plan)
{
	AUTO_REGISTRY struct registry registry = {};
	struct probe_defs *defs = &plan->probes.defs;

	if (!plan->selection.tracefs.root || failed(registry__open(&registry)))
		return NULL;
	plan->renewals =
		(struct stale_events){ &plan->cache, plan->request.pids,
				       .sees_any_process = !plan->request.pids &&
							   !target__is_workload(&plan->target) };
	vec__for_each(probe, &registry.probes) {
		if (!is_selected(&plan->selection, probe->name) ||
		    !registry__is_first_site(&registry, probe))
			continue;

		const char *name = arena__strdup(&plan->arena, probe->name);
		size_t before = defs->all.len;
		struct probe_build build;

		TRY(stale_events__check(&plan->renewals, &registry, probe, defs, &build));
		build_watch__add(&plan->watch, name, &build);
		if (defs->all.len > before)
			vec__push(&plan->renewed, { name, defs->event_count });
	}
	return NULL;
}

static const char *renewed_name(const struct plan *plan, const struct probe_def *def)
{
	vec__for_each(event, &plan->renewed)
		if (event->family == def->event_number)
			return event->name;
	return NULL;
}

/* The specs of BPF objects come before those of the request. */
static void watch_temporary_probes(struct plan *plan, u32 first_spec)
{
	const struct probe_request *request = &plan->request;
	const struct probe_def *last = NULL;

	vec__for_each(def, &plan->probes.defs.all) {
		if (def->skipped || renewed_name(plan, def) ||
		    (last && probe_def__shares_target(def, last)))
			continue;

		struct probe_scope scope =
			def->spec < first_spec ?
				(struct probe_scope){} :
				probe_request__scope_at(
					request,
					request->probes.items[def->spec - first_spec].scope);
		struct probe_build build = probe_build__of(def, &scope, &plan->arena);

		build_watch__add(&plan->watch,
				 arena__printf(&plan->arena, "%s:%s", def->group, def->event),
				 &build);
		last = def;
	}
}

static struct error *select_added(struct plan *plan, const struct added_event *added)
{
	AUTO_FREE char *tracepoint = xasprintf("%s:%s", added->group, added->event);
	AUTO_FREE char *name = xasprintf("%s:%s", added->def->group, added->def->event);
	const char *stale = renewed_name(plan, added->def);

	if (stale)
		return selection__redirect(&plan->selection, stale, tracepoint);
	TRY(selection__parse(&plan->selection, tracepoint));
	event__set_name(*vec__last(&plan->selection.events.all), name);
	vec__last(&plan->selection.options)->program = program_of(plan, added->def);
	return NULL;
}

static bool names_module(const struct probe_request *request, const char *path)
{
	vec__for_each(scope, &request->scopes)
		if (scope->module && file__is_same(scope->module, path))
			return true;
	return false;
}

static struct error *add_probes(struct plan *plan)
{
	struct probe_request *request = &plan->request;
	u32 first_spec = plan->probes.defs.spec_count + 1;
	bool has_options = request->vmlinux || request->debuginfod || request->namespace_pid ||
			   has_site_options(plan);

	if (!request->probes.len && (request->scopes.len || (has_options && !plan->objects.len)))
		return error__usage(
			"--exec, --module and the other options of probes go with --probe");
	if (!plan->objects.len && (plan->clang.path || plan->clang.flags.len))
		return error__usage("--clang-path and --clang-opt go with -e FILE.c");
	if (request->has_cached_name && !request->scopes.len)
		target_binaries__list(&plan->target, &plan->arena, &request->programs);
	request->options.missing = MISSING_IS_LEFT_OUT;
	request->may_defer = true;
	if (request->probes.len)
		TRY(probe_request__resolve(request, &plan->cache, true, &plan->probes.defs));
	TRY(check_persistent_events(plan));
	TRY(temporary_probes__place(&plan->probes));
	vec__for_each(added, &plan->probes.batch.added)
		TRY(select_added(plan, added));
	watch_temporary_probes(plan, first_spec);
	/* The module file that an event was defined from is used as if --module named it. */
	vec__for_each(watched, &plan->watch.all)
		if (watched->build.module && watched->build.path &&
		    !names_module(request, watched->build.path))
			TRY(probe_request__set_module(request, watched->build.path));
	plan->watch.stops_run = !*plan->target.command;
	plan->watch.files_are_held = request->pids;
	return build_watch__start(&plan->watch);
}

static void note_uprobes(struct selection *selection)
{
	AUTO_REGISTRY struct registry registry = {};
	bool any = false;

	vec__for_each(options, &selection->options)
		any |= options->tracepoint != NULL;
	if (!any || failed(registry__open(&registry)))
		return;
	vec__for_each(options, &selection->options)
		vec__for_each(probe, &registry.probes)
			options->is_uprobe |=
				probe->is_uprobe && streq(probe->name, options->tracepoint ?: "");
}

struct error *plan__select(struct plan *plan, const char *const *command)
{
	log__set_level(plan->verbose, plan->quiet);
	plan->target.command = command;
	TRY(target__resolve(&plan->target));
	if (plan->target.pid_list || plan->target.tid_list)
		plan->request.pids = &plan->target.pids;
	TRY(cache__open(&plan->cache, plan->globals, plan->request.debuginfod));
	vec__for_each(request, &plan->events) {
		size_t first = plan->selection.options.len;

		TRY(add_events(plan, request->text));
		TRY(request->filter ? apply_filter(&plan->selection, first, request->filter) :
				      NULL);
	}
	TRY(add_probes(plan));
	/* Filters are translated last, when stale events have been replaced. */
	vec__for_each(options, &plan->selection.options)
		if (options->filter)
			TRY(field_filter__translate(&plan->selection.tracefs, options->tracepoint,
						    &plan->arena, &options->filter));
	note_uprobes(&plan->selection);
	return NULL;
}

static struct error *add_fetch_programs(struct plan *plan)
{
	const struct probe_defs *defs = &plan->probes.defs;

	vec__for_each(added, &plan->probes.batch.added) {
		AUTO_FREE char *tracepoint = xasprintf("%s:%s", added->group, added->event);
		const struct probe_def *end = added->def;

		while (end <= vec__last(&defs->all) &&
		       end->event_number == added->def->event_number)
			end++;
		vec__for_each(options, &plan->selection.options)
			if (streq(options->tracepoint ?: "", tracepoint))
				TRY(deferred_values__add(&plan->deferred, &plan->selection, options,
							 added->def, end - added->def));
	}
	return deferred_values__adapt(&plan->deferred, &plan->sampling);
}

struct error *plan__prepare(struct plan *plan, const char *const *command)
{
	TRY(plan__select(plan, command));
	TRY(add_fetch_programs(plan));
	return selection__configure(&plan->selection, &plan->sampling, &plan->target);
}

struct error *plan__finish(struct plan *plan, struct error *outcome)
{
	struct error *err = build_watch__finish(&plan->watch);

	if (err)
		log__error(outcome);
	return err ?: outcome;
}

void plan__free(struct plan *plan)
{
	build_watch__free(&plan->watch);
	vec__for_each(object, &plan->objects)
		object__close(*object);
	vec__free(&plan->objects);
	vec__free(&plan->clang.flags);
	deferred_values__close(&plan->deferred);
	temporary_probes__close(&plan->probes);
	stale_events__free(&plan->renewals);
	vec__free(&plan->renewed);
	selection__free(&plan->selection);
	cache__close(&plan->cache);
	target__free(&plan->target);
	probe_request__free(&plan->request);
	vec__free(&plan->events);
	arena__free(&plan->arena);
}
