// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/plan.h"

#include "base/file.h"
#include "base/log.h"
#include "record/programs.h"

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

	for (struct event_wishes *wishes = selection->wishes.items + first;
	     first++ < selection->wishes.len; wishes++) {
		wishes->filter = wishes->tracepoint ? filter : NULL;
		any |= wishes->tracepoint != NULL;
	}
	return any ? NULL : error__usage("--filter must follow the -e of a tracepoint that exists");
}

/* A marker that kperf probe has already added is an event like any other. */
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
		size_t first = plan->selection.wishes.len;

		TRY(attachment->tracepoint ?
			    selection__parse(&plan->selection, attachment->tracepoint) :
			    NULL);
		while (first < plan->selection.wishes.len)
			plan->selection.wishes.items[first++].program = &attachment->fd;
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

static struct error *add_probes(struct plan *plan)
{
	struct probe_request *request = &plan->request;

	bool has_options = request->vmlinux || request->debuginfod || request->namespace_pid ||
			   probe_request__has_options(request);

	if (!request->probes.len && (request->scopes.len || (has_options && !plan->objects.len)))
		return error__usage(
			"--exec, --module and the other options of probes go with --probe");
	if (!plan->objects.len && (plan->clang.path || plan->clang.flags.len))
		return error__usage("--clang-path and --clang-opt go with -e FILE.c");
	if (request->has_canned && !request->scopes.len)
		programs__of_target(&plan->target, &plan->arena, &request->programs);
	request->options.missing = MISSING_IS_LEFT_OUT;
	if (request->probes.len)
		TRY(probe_request__resolve(request, &plan->cache, true, &plan->probes.defs));
	TRY(temporary_probes__place(&plan->probes));
	vec__for_each(added, &plan->probes.batch.added) {
		AUTO_FREE char *tracepoint = xasprintf("%s:%s", added->group, added->event);
		AUTO_FREE char *name = xasprintf("%s:%s", added->def->group, added->def->event);

		TRY(selection__parse(&plan->selection, tracepoint));
		event__set_name(*vec__last(&plan->selection.events.all), name);
		vec__last(&plan->selection.wishes)->program = program_of(plan, added->def);
	}
	return NULL;
}

static void note_uprobes(struct selection *selection)
{
	AUTO_REGISTRY struct registry registry = {};
	bool any = false;

	vec__for_each(wishes, &selection->wishes)
		any |= wishes->tracepoint != NULL;
	if (!any || failed(registry__open(&registry)))
		return;
	vec__for_each(wishes, &selection->wishes)
		vec__for_each(probe, &registry.probes)
			wishes->is_uprobe |=
				probe->is_uprobe && streq(probe->name, wishes->tracepoint ?: "");
}

struct error *plan__select(struct plan *plan, const char *const *command)
{
	log__set_level(plan->verbose, plan->quiet);
	plan->target.command = command;
	TRY(target__resolve(&plan->target));
	TRY(cache__open(&plan->cache, plan->request.debuginfod));
	vec__for_each(request, &plan->events) {
		size_t first = plan->selection.wishes.len;

		TRY(add_events(plan, request->text));
		TRY(request->filter ? apply_filter(&plan->selection, first, request->filter) :
				      NULL);
	}
	return add_probes(plan);
}

struct error *plan__prepare(struct plan *plan, const char *const *command)
{
	TRY(plan__select(plan, command));
	if (plan->sampling.callchains)
		note_uprobes(&plan->selection);
	return selection__configure(&plan->selection, &plan->sampling, &plan->target);
}

void plan__free(struct plan *plan)
{
	vec__for_each(object, &plan->objects)
		object__close(*object);
	vec__free(&plan->objects);
	vec__free(&plan->clang.flags);
	temporary_probes__close(&plan->probes);
	selection__free(&plan->selection);
	cache__close(&plan->cache);
	target__free(&plan->target);
	probe_request__free(&plan->request);
	vec__free(&plan->events);
	arena__free(&plan->arena);
}
