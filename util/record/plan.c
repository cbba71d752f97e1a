// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/plan.h"

#include "base/log.h"

static struct error *add_probes(struct plan *plan)
{
	const struct probe_request *request = &plan->request;

	if (!request->probes.len &&
	    (request->scopes.len || request->vmlinux || probe_request__has_options(request)))
		return error__usage("-x, --module and the other options of probes go with --probe");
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
	TRY(cache__open(&plan->cache));
	vec__for_each(text, &plan->event_texts)
		TRY(selection__parse(&plan->selection, *text));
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
}
