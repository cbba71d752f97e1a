// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/plan.h"

#include "base/log.h"
#include "record/programs.h"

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

static struct error *add_events(struct plan *plan, const char *list)
{
	AUTO_VEC string_vec texts = {};

	TRY(selection__split(&plan->arena, list, &texts));
	vec__for_each(text, &texts)
		TRY(is_unplaced_marker(*text) ? probe_request__add(&plan->request, *text) :
						selection__parse(&plan->selection, *text));
	return NULL;
}

static struct error *add_probes(struct plan *plan)
{
	struct probe_request *request = &plan->request;

	if (!request->probes.len &&
	    (request->scopes.len || request->vmlinux || probe_request__has_options(request)))
		return error__usage("-x, --module and the other options of probes go with --probe");
	if (request->has_canned && !request->scopes.len)
		programs__of_target(&plan->target, &plan->arena, &request->programs);
	TRY(probe_request__resolve(request, &plan->cache, true, &plan->probes.defs));
	TRY(temporary_probes__place(&plan->probes));
	vec__for_each(added, &plan->probes.batch.added) {
		AUTO_FREE char *tracepoint = xasprintf("%s:%s", added->group, added->event);
		AUTO_FREE char *name = xasprintf("%s:%s", added->def->group, added->def->event);

		TRY(selection__parse(&plan->selection, tracepoint));
		event__set_name(*vec__last(&plan->selection.events.all), name);
	}
	return NULL;
}

struct error *plan__prepare(struct plan *plan, const char *const *command)
{
	log__set_level(plan->verbose, plan->quiet);
	plan->target.command = command;
	TRY(target__resolve(&plan->target));
	TRY(cache__open(&plan->cache, plan->request.debuginfod));
	vec__for_each(text, &plan->event_texts)
		TRY(add_events(plan, *text));
	TRY(add_probes(plan));
	return selection__configure(&plan->selection, &plan->sampling, &plan->target);
}

void plan__free(struct plan *plan)
{
	temporary_probes__close(&plan->probes);
	selection__free(&plan->selection);
	cache__close(&plan->cache);
	target__free(&plan->target);
	probe_request__free(&plan->request);
	vec__free(&plan->event_texts);
	arena__free(&plan->arena);
}
