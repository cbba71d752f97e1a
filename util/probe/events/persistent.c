// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/events/persistent.h"

#include "io/log.h"
#include "probe/events/metadata.h"

struct known_event {
	const char *name;
	struct probe_metadata metadata;
};

struct change {
	struct batch *batch;
	const struct probe_request *request;
	struct probe_defs *defs;
	VEC(struct known_event) known;	/* before the change */
	VEC(struct probe_build) builds; /* by definition */
	struct arena arena;
};

static void change__free(struct change *change)
{
	vec__free(&change->known);
	vec__free(&change->builds);
	arena__free(&change->arena);
}

static void load_metadata(struct change *change)
{
	const struct registry *registry = &change->batch->registry;
	struct probe_metadata metadata;

	vec__for_each(probe, &registry->probes)
		if (registry__is_first_site(registry, probe) &&
		    probe_metadata__load(&metadata, registry, probe, &change->arena))
			vec__push(&change->known,
				  { arena__strdup(&change->arena, probe->name), metadata });
}

static const struct requested_probe *request_of(const struct change *change,
						const struct probe_def *def)
{
	return &change->request->probes.items[def->spec - 1];
}

static void find_builds(struct change *change)
{
	vec__for_each(def, &change->defs->all) {
		struct probe_scope scope =
			probe_request__scope_of(change->request, request_of(change, def));
		struct probe_build build =
			def != change->defs->all.items && probe_def__shares_target(def, def - 1) ?
				*vec__last(&change->builds) :
				probe_build__of(def, &scope, &change->arena);

		vec__push(&change->builds, build);
	}
}

static bool is_stale(const struct probe_build *build, struct arena *arena)
{
	struct probe_scope current;
	const char *reason;

	return !failed(probe_build__check(build, NULL, arena, &reason, &current)) && reason;
}

static bool supersedes(const struct probe_build *build, const struct probe_build *old,
		       struct arena *arena)
{
	if (build->module && old->module)
		return streq(build->module, old->module) &&
		       (!streq(build->id, old->id) || is_stale(old, arena));
	if (build->link && old->link && streq(build->link, old->link))
		return is_stale(old, arena);
	return build->name && old->name && streq(build->name, old->name) && is_stale(old, arena);
}

static bool is_replaced(struct change *change, const struct known_event *event)
{
	vec__for_each(def, &change->defs->all) {
		AUTO_FREE char *name = xasprintf("%s:%s", def->group, def->wanted_name);

		if ((streq(name, event->name) ||
		     streq(request_of(change, def)->text, event->metadata.spec)) &&
		    supersedes(&change->builds.items[def - change->defs->all.items],
			       &event->metadata.build, &change->arena))
			return true;
	}
	return false;
}

static struct error *apply(struct change *change, const string_vec *deletions)
{
	struct batch *batch = change->batch;

	vec__for_each(filter, deletions)
		TRY(batch__delete(batch, *filter));
	vec__for_each(event, &change->known)
		if (!batch->force && is_replaced(change, event))
			TRY(batch__delete(batch, event->name));
	return batch__add(batch, change->defs);
}

static const char *absolute(const char *dir, struct arena *arena)
{
	AUTO_FREE char *real = dir ? realpath(dir, NULL) : NULL;

	return real ? arena__strdup(arena, real) : dir;
}

static struct probe_metadata metadata_of(struct change *change, const struct probe_def *def)
{
	const struct probe_def *first = change->defs->all.items;
	struct probe_metadata metadata = { request_of(change, def)->text, change->request->options,
					   change->builds.items[def - first],
					   .wanted_name = def->wanted_name };

	metadata.labels = probe_defs__labels(change->defs, def, &change->arena);
	metadata.options.source_root = absolute(metadata.options.source_root, &change->arena);
	metadata.options.symfs = absolute(metadata.options.symfs, &change->arena);
	vec__for_each(other, &change->defs->all) {
		if (other->event_number == def->event_number ||
		    !probe_def__shares_target(other, def) ||
		    !streq(other->wanted_name, def->wanted_name))
			continue;
		metadata.function = def->function;
		metadata.is_ambiguous |= streq(other->function, def->function);
	}
	return metadata;
}

static struct error *save_added(struct change *change)
{
	AUTO_REGISTRY struct registry now = {};

	TRY(registry__open(&now));
	vec__for_each(added, &change->batch->added) {
		struct probe_metadata metadata = metadata_of(change, added->def);
		AUTO_FREE char *name = xasprintf("%s:%s", added->group, added->event);

		TRY(probe_metadata__save(&metadata, &now, name));
	}
	probe_metadata__remove_unused(&now.tracefs);
	return NULL;
}

/*
 * A restored event is a new one to the kernel, on the file that has the path now, so its metadata
 * is saved again.
 */
static void undo(struct change *change)
{
	AUTO_REGISTRY struct registry now = {};
	AUTO_INTERN struct intern_table deleted = {};
	u32 id;

	vec__for_each(probe, &change->batch->deleted)
		intern__add_string(&deleted, (*probe)->name);
	batch__close(change->batch);
	*change->batch = (struct batch){};
	if (!intern__count(&deleted) || failed(registry__open(&now)))
		return;
	vec__for_each(event, &change->known) {
		if (!intern__find(&deleted, event->name, strlen(event->name), &id))
			continue;
		if (is_stale(&event->metadata.build, &change->arena))
			event->metadata.build.inode = 0;
		log__warn_error(probe_metadata__save(&event->metadata, &now, event->name));
	}
}

struct error *persistent_probes__change(struct batch *batch, const string_vec *deletions,
					const struct probe_request *request,
					struct probe_defs *defs)
{
	GUARD(change__free) struct change change = { batch, request, .defs = defs };

	load_metadata(&change);
	find_builds(&change);

	struct error *err = apply(&change, deletions);

	batch->committed = !err;
	if (batch->dry_run)
		return err;
	if (err)
		undo(&change);
	else
		log__warn_error(error__append(
			save_added(&change),
			". After a rebuild, delete these events yourself: kperf will not know that they are stale."));
	return err;
}
