// SPDX-License-Identifier: GPL-2.0-or-later
#include "measure/setup.h"

#include "cache/open.h"
#include "event/function-event.h"
#include "event/group.h"
#include "event/topdown.h"
#include "filter/field-filter.h"
#include "io/file.h"
#include "io/log.h"
#include "measure/extension.h"
#include "measure/target-binaries.h"
#include "probe/events/metadata.h"

struct error *measure_setup__add_events(void *value, const char *text)
{
	struct measure_setup *setup = value;

	vec__push(&setup->events, { text, .scopes_before = setup->request.scopes.len });
	setup->probe_is_last = false;
	return NULL;
}

struct error *measure_setup__add_probe(void *value, const char *text)
{
	struct measure_setup *setup = value;

	setup->probe_is_last = true;
	return probe_request__add(&setup->request, text);
}

struct error *measure_setup__add_filter(void *value, const char *text)
{
	struct measure_setup *setup = value;

	if (!setup->probe_is_last && !setup->events.len)
		return error__usage("--filter must follow the -e of a tracepoint, or a --probe");

	const char **filter = setup->probe_is_last ? &vec__last(&setup->request.probes)->filter :
						     &vec__last(&setup->events)->filter;

	*filter = *filter ? arena__printf(&setup->arena, "(%s) && (%s)", *filter, text) : text;
	return NULL;
}

struct error *measure_setup__exclude_self(void *value, const char *text UNUSED)
{
	struct measure_setup *setup = value;

	if (setup->probe_is_last || !setup->events.len)
		return error__usage("--exclude-perf must follow a -e");
	vec__last(&setup->events)->excludes_self = true;
	return NULL;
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

static struct error *add_object(struct measure_setup *setup, const char *path)
{
	struct object *object =
		*vec__push(&setup->objects, arena__alloc(&setup->arena, sizeof(*object)));

	TRY(object__load(object, path, &setup->clang, &setup->request, &setup->cache,
			 &setup->probes.defs));
	vec__for_each(attachment, &object->attachments) {
		size_t first = setup->selection.options.len;

		TRY(attachment->tracepoint ?
			    selection__parse(&setup->selection, attachment->tracepoint) :
			    NULL);
		while (first < setup->selection.options.len)
			setup->selection.options.items[first++].program = &attachment->fd;
	}
	return NULL;
}

static const int *program_of(const struct measure_setup *setup, const struct probe_def *def)
{
	vec__for_each(object, &setup->objects)
		vec__for_each(attachment, &(*object)->attachments)
			if (!attachment->tracepoint &&
			    &setup->probes.defs.all.items[attachment->def] == def)
				return &attachment->fd;
	return NULL;
}

/* --inexact does not count: it applies to runs without probes too. */
static bool has_site_options(const struct measure_setup *setup)
{
	struct probe_request request = setup->request;

	request.options.inexact = false;
	return probe_request__has_options(&request);
}

static struct error *add_marker(struct measure_setup *setup, const char *text,
				const struct event_request *event)
{
	TRY(probe_request__add(&setup->request, text));
	*vec__last(&setup->request.probes) =
		(struct requested_probe){ text, event->scopes_before, .filter = event->filter };
	return NULL;
}

static struct error *add_events(struct measure_setup *setup, const struct event_request *event)
{
	AUTO_VEC string_vec texts = {};

	/* A file's own name may hold a comma. */
	if (object__is_named_by(event->text) && file__exists(event->text))
		return add_object(setup, event->text);
	TRY(selection__split(&setup->arena, event->text, &texts));
	if (setup->selection.only_counts)
		topdown__group_items(&setup->selection, &setup->arena, &texts);
	vec__for_each(text, &texts) {
		if (object__is_named_by(*text))
			TRY(add_object(setup, *text));
		else if (is_unplaced_marker(*text))
			TRY(add_marker(setup, *text, event));
		else
			TRY(selection__parse(&setup->selection, *text));
	}
	return NULL;
}

/* The filter goes to the tracepoints of the -e, and to the probes that are placed for it. */
static struct error *add_filtered_events(struct measure_setup *setup,
					 const struct event_request *event)
{
	struct selection *selection = &setup->selection;
	size_t first = selection->options.len, probes = setup->request.probes.len;
	u32 spec = setup->probes.defs.spec_count;

	TRY(add_events(setup, event));
	if (event->excludes_self &&
	    (setup->request.probes.len > probes || setup->probes.defs.spec_count > spec))
		return error__usage(
			"--exclude-perf does not apply to probes that are placed for the run");
	for (size_t i = first; i < selection->options.len; i++)
		selection->options.items[i].excludes_self = event->excludes_self;
	if (!event->filter)
		return NULL;

	bool any = setup->request.probes.len > probes || setup->probes.defs.spec_count > spec;

	while (spec < setup->probes.defs.spec_count)
		hashmap__set_pointer(&setup->filters, ++spec, (char *)event->filter);
	for (size_t i = first; i < selection->options.len; i++) {
		struct event_options *options = &selection->options.items[i];

		options->filter = options->tracepoint ? event->filter : NULL;
		any |= options->tracepoint != NULL;
	}
	return any ? NULL :
		     error__usage("--filter must follow the -e of a tracepoint, or a --probe");
}

static bool is_selected(const struct selection *selection, const char *tracepoint)
{
	vec__for_each(options, &selection->options)
		if (streq(options->tracepoint ?: "", tracepoint))
			return true;
	return false;
}

static void set_labels(struct selection *selection, const char *tracepoint, const char *labels)
{
	vec__for_each(options, &selection->options)
		if (streq(options->tracepoint ?: "", tracepoint))
			options->labels = labels;
}

static struct error *check_persistent_events(struct measure_setup *setup)
{
	AUTO_REGISTRY struct registry registry = {};
	struct probe_defs *defs = &setup->probes.defs;

	if (!setup->selection.tracefs.root || failed(registry__open(&registry)))
		return NULL;
	setup->stale =
		(struct stale_events){ &setup->cache, setup->request.pids,
				       .sees_any_process = !setup->request.pids &&
							   !target__is_workload(&setup->target) };
	vec__for_each(probe, &registry.probes) {
		if (!is_selected(&setup->selection, probe->name) ||
		    !registry__is_first_site(&registry, probe))
			continue;

		const char *name = arena__strdup(&setup->arena, probe->name);
		size_t before = defs->all.len;
		struct probe_metadata metadata;
		struct probe_build build;

		if (probe_metadata__load(&metadata, &registry, probe, &setup->arena))
			set_labels(&setup->selection, name, metadata.labels);
		TRY(stale_events__check(&setup->stale, &registry, probe, defs, &build));
		build_watch__add(&setup->watch, name, &build);
		if (defs->all.len > before)
			vec__push(&setup->replaced, { name, defs->event_count });
	}
	return NULL;
}

static const char *replaced_name(const struct measure_setup *setup, const struct probe_def *def)
{
	vec__for_each(event, &setup->replaced)
		if (event->event_number == def->event_number)
			return event->name;
	return NULL;
}

/* The specs of BPF objects come before those of the request. */
static void watch_temporary_probes(struct measure_setup *setup, u32 first_spec)
{
	const struct probe_request *request = &setup->request;
	const struct probe_def *last = NULL;

	vec__for_each(def, &setup->probes.defs.all) {
		if (def->skipped || replaced_name(setup, def) ||
		    (last && probe_def__shares_target(def, last)))
			continue;

		struct probe_scope scope =
			def->spec < first_spec ?
				(struct probe_scope){} :
				probe_request__scope_of(
					request, &request->probes.items[def->spec - first_spec]);
		struct probe_build build = probe_build__of(def, &scope, &setup->arena);

		build_watch__add(&setup->watch,
				 arena__printf(&setup->arena, "%s:%s", def->group, def->event),
				 &build);
		last = def;
	}
}

static struct error *select_added(struct measure_setup *setup, const struct added_event *added)
{
	AUTO_FREE char *tracepoint = xasprintf("%s:%s", added->group, added->event);
	AUTO_FREE char *name = xasprintf("%s:%s", added->def->group, added->def->event);
	const char *stale_name = replaced_name(setup, added->def);

	if (stale_name)
		return selection__redirect(&setup->selection, stale_name, tracepoint);
	TRY(selection__parse(&setup->selection, tracepoint));
	event__set_name(*vec__last(&setup->selection.events.all), name);
	vec__last(&setup->selection.options)->program = program_of(setup, added->def);
	vec__last(&setup->selection.options)->filter =
		added->def->step ? NULL : hashmap__get_pointer(&setup->filters, added->def->spec);
	return NULL;
}

static bool names_module(const struct probe_request *request, const char *path)
{
	vec__for_each(scope, &request->scopes)
		if (scope->module && file__is_same(scope->module, path))
			return true;
	return false;
}

static struct error *add_probes(struct measure_setup *setup)
{
	struct probe_request *request = &setup->request;
	u32 first_spec = setup->probes.defs.spec_count + 1;
	bool has_options =
		((request->vmlinux || request->debuginfod) && !setup->caches_debug_files) ||
		request->namespace_pid || has_site_options(setup);

	if (!request->probes.len && (request->scopes.len || (has_options && !setup->objects.len)))
		return error__usage(
			"--exec, --module and the other options of probes go with --probe");
	if (!setup->objects.len && setup->clang_given)
		return error__usage("--clang-path and --clang-opt go with -e FILE.c");
	if (request->has_cached_name && !request->scopes.len)
		target_binaries__list(&setup->target, &setup->arena, &request->programs);
	request->options.missing = MISSING_IS_LEFT_OUT;
	request->may_defer = true;
	if (request->probes.len)
		TRY(probe_request__resolve(request, &setup->cache, true, &setup->probes.defs));
	for (size_t i = 0; i < request->probes.len; i++)
		if (request->probes.items[i].filter)
			hashmap__set_pointer(&setup->filters, first_spec + i,
					     (char *)request->probes.items[i].filter);
	TRY(check_persistent_events(setup));
	TRY(temporary_probes__place(&setup->probes));
	vec__for_each(added, &setup->probes.batch.added) {
		TRY(select_added(setup, added));
		set_labels(&setup->selection,
			   arena__printf(&setup->arena, "%s:%s", added->group, added->event),
			   probe_defs__labels(&setup->probes.defs, added->def, &setup->arena));
	}
	watch_temporary_probes(setup, first_spec);
	/* The module file that an event was defined from is used as if --module named it. */
	vec__for_each(watched, &setup->watch.all)
		if (watched->build.module && watched->build.path &&
		    !names_module(request, watched->build.path))
			TRY(probe_request__set_module(request, watched->build.path));
	setup->watch.stops_run = !*setup->target.command;
	setup->watch.files_are_held = request->pids;
	return build_watch__start(&setup->watch);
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
		vec__for_each(probe, &registry.probes) {
			if (!probe->is_uprobe || !streq(probe->name, options->tracepoint ?: ""))
				continue;
			options->is_uprobe = true;
			options->is_uretprobe |= probe->is_return;
		}
}

static struct error *translate_filter(struct measure_setup *setup, const struct event *event)
{
	struct event_options *options = &setup->selection.options.items[event->index];
	const struct tracefs *tracefs = &setup->selection.tracefs;

	if (!options->filter)
		return NULL;
	if (is_function_event(options->tracepoint))
		return function_event__filter(tracefs, &setup->target, &setup->arena,
					      &options->filter, &options->terms);
	return field_filter__translate(tracefs, options, event->name, &setup->arena,
				       &options->filter);
}

static struct error *select_events(struct measure_setup *setup, const char *const *command)
{
	log__set_level(setup->verbose, setup->quiet);
	setup->target.command = command;
	TRY(target__resolve(&setup->target));
	setup->selection.cpus = setup->target.cpu_list ? &setup->target.cpus : NULL;
	if (setup->target.pid_list || setup->target.tid_list)
		setup->request.pids = &setup->target.pids;
	TRY(cache__open(&setup->cache, setup->globals, setup->request.debuginfod));
	vec__for_each(event, &setup->events) {
		TRY(add_filtered_events(setup, event));
		event->end = setup->selection.events.all.len;
	}
	TRY(add_probes(setup));
	/* Filters are translated last, when stale events have been replaced. */
	vec__for_each(event, &setup->selection.events.all)
		TRY(translate_filter(setup, *event));
	note_uprobes(&setup->selection);
	return NULL;
}

/* Values are not fetched for a count, so without @has_samples this only checks the filters. */
static struct error *add_fetch_programs(struct measure_setup *setup, bool has_samples)
{
	const struct probe_defs *defs = &setup->probes.defs;

	/* An entry's event follows that of its return, which needs its map. */
	for (size_t i = setup->probes.batch.added.len; i--;) {
		const struct added_event *added = &setup->probes.batch.added.items[i];
		AUTO_FREE char *tracepoint = xasprintf("%s:%s", added->group, added->event);
		size_t count = probe_defs__count_in_event(defs, added->def);

		vec__for_each(options, &setup->selection.options)
			if (streq(options->tracepoint ?: "", tracepoint))
				TRY(has_samples ? deferred_values__add(&setup->deferred,
								       &setup->selection, options,
								       added->def, count) :
						  deferred_values__check_filter(options, added->def,
										count));
	}
	return deferred_values__adapt(&setup->deferred, &setup->sampling);
}

struct error *measure_setup__select(struct measure_setup *setup, const char *const *command)
{
	return select_events(setup, command) ?: add_fetch_programs(setup, false);
}

struct error *measure_setup__configure(struct measure_setup *setup)
{
	TRY(add_fetch_programs(setup, true));
	TRY(setup->sampling.one_group ? event_group__join_all(&setup->selection) : NULL);

	const struct extension *extension = setup->selection.extension;

	if (extension)
		return extension->configure(extension->context, setup);
	return selection__configure(&setup->selection, &setup->sampling, &setup->target);
}

struct error *measure_setup__prepare(struct measure_setup *setup, const char *const *command)
{
	setup->request.options.keeps_parameters = true;
	return select_events(setup, command) ?: measure_setup__configure(setup);
}

struct error *measure_setup__finish(struct measure_setup *setup, struct error *outcome)
{
	struct error *err = build_watch__finish(&setup->watch);

	if (err)
		log__error(outcome);
	return err ?: outcome;
}

void measure_setup__free(struct measure_setup *setup)
{
	build_watch__free(&setup->watch);
	vec__for_each(object, &setup->objects)
		object__close(*object);
	vec__free(&setup->objects);
	vec__free(&setup->clang.flags);
	deferred_values__close(&setup->deferred);
	temporary_probes__close(&setup->probes);
	stale_events__free(&setup->stale);
	vec__free(&setup->replaced);
	hashmap__free(&setup->filters);
	selection__free(&setup->selection);
	cache__close(&setup->cache);
	target__free(&setup->target);
	probe_request__free(&setup->request);
	vec__free(&setup->events);
	arena__free(&setup->arena);
}
