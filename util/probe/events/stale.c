// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/events/stale.h"

#include <errno.h>

#include "elf/fingerprint.h"
#include "io/file.h"
#include "io/log.h"
#include "probe/definition/generate.h"
#include "probe/search/address.h"
#include "probe/sites/site-check.h"
#include "probe/target/running-file.h"

/* Of endbr64 or bti, after which the return address is still where the call left it. */
#define LANDING_PAD_SIZE 4

/* A spec, resolved again. The events of a glob all need the same one. */
struct resolution {
	const char *key;
	struct probe_defs defs;
};

static struct error *check_entry(const struct probe_target *target, u64 offset)
{
	u64 address = 0;
	const struct raw_symbol *function =
		elf_file__offset_to_address(target->binary, offset, &address) ?
			probe_target__function_at(target, address) :
			NULL;

	return function && function->size && address - function->address > LANDING_PAD_SIZE ?
		       error__new("is inside %s, and a return probe needs its entry",
				  function->name) :
		       NULL;
}

const char *stale__check_site(struct probe_target *target, const struct registered_probe *probe,
			      struct arena *arena)
{
	u64 offset = strtoull(probe->location, NULL, 16);
	AUTO_ERROR struct error *err = target->arch ? site_check__offset(target, offset) : NULL;

	/* Where kperf cannot tell, whoever added the probe may have known. */
	if (err && err->code == ENODATA)
		return NULL;
	if (!err && probe->is_return)
		err = check_entry(target, offset);
	return err ? arena__printf(arena, "offset %#" PRIx64 " of %s %s", offset, target->path,
				   err->message) :
		     NULL;
}

static struct error *check_foreign(struct stale_events *stale, const struct registry *registry,
				   const struct registered_probe *first)
{
	AUTO_PROBE_TARGET struct probe_target target = {};
	const char *opened = "";
	bool usable = false;

	vec__for_each(probe, &registry->probes) {
		/* The kernel does not say where a relative path started from. */
		if (!streq(probe->name, first->name) || !probe->path || *probe->path != '/')
			continue;
		if (!streq(opened, probe->path)) {
			probe_target__close(&target);
			target = (struct probe_target){};
			opened = probe->path;
			usable = !failed(probe_target__open(
				&target,
				&(struct probe_scope){ .executable = opened, .pids = stale->pids },
				stale->cache));
		}

		const char *reason =
			usable ? stale__check_site(&target, probe, &stale->arena) : NULL;

		if (reason)
			return error__new(
				"%s is stale or misplaced, and could damage the program: %s. Delete it with 'kperf probe -d %s', and add it again.",
				probe->name, reason, probe->name);
	}
	return NULL;
}

static struct error *resolve(const struct probe_metadata *metadata, const struct probe_scope *scope,
			     const struct cache *cache, struct probe_defs *defs)
{
	AUTO_PROBE_TARGET struct probe_target target = {};
	AUTO_SPEC struct probe_spec spec = {};
	struct probe_scope rooted = *scope;

	rooted.root = metadata->options.symfs;
	TRY(probe_spec__parse(&spec, metadata->spec));
	TRY(probe_target__open(&target, &rooted, cache));
	TRY(probe_target__check_running(&target));
	if ((spec.offset || address__is_in_spec(&spec)) &&
	    (!target.binary || elf_file__fingerprint(target.binary) != metadata->build.fingerprint))
		return error__new("an address or an offset holds for one build only");
	defs->spec_count++;
	return probe_defs__generate(defs, &target, &spec, &metadata->options);
}

static struct error *get_resolution(struct stale_events *stale,
				    const struct probe_metadata *metadata,
				    const struct probe_scope *scope, const struct probe_defs **defs)
{
	const char *key = arena__printf(&stale->arena, "%s %" PRIx64 " %s",
					scope->executable ?: scope->module,
					probe_metadata__hash_options(metadata), metadata->spec);

	vec__for_each(known, &stale->resolutions) {
		*defs = &known->defs;
		if (streq(known->key, key))
			return NULL;
	}

	struct resolution *resolution = vec__push(&stale->resolutions, { .key = key });

	*defs = &resolution->defs;
	return resolve(metadata, scope, stale->cache, &resolution->defs);
}

/* Finds the event among those that its spec makes now. */
static struct error *choose_event(const struct probe_metadata *metadata,
				  const struct probe_defs *defs, u32 *event_number)
{
	bool found = false;

	vec__for_each(def, &defs->all) {
		if (!streq(def->wanted_name, metadata->wanted_name) ||
		    (metadata->function && !streq(def->function, metadata->function)))
			continue;
		if (metadata->is_ambiguous || (found && def->event_number != *event_number))
			return error__new("it makes several events, and none is surely this one");
		*event_number = def->event_number;
		found = true;
	}
	return found ? NULL :
		       error__new("it no longer covers '%s'",
				  metadata->function ?: metadata->wanted_name);
}

static struct error *add_sites(struct stale_events *stale, const struct probe_metadata *metadata,
			       const struct probe_scope *scope, struct probe_defs *defs)
{
	const struct probe_defs *resolved;
	u32 event_number = 0;

	TRY(get_resolution(stale, metadata, scope, &resolved));
	TRY(choose_event(metadata, resolved, &event_number));
	vec__for_each(def, &resolved->all) {
		if (def->event_number != event_number)
			continue;

		struct probe_def *copy = vec__push(&defs->all, *def);

		copy->spec = defs->spec_count;
		copy->event_number = defs->event_count;
		copy->force = true;
	}
	return NULL;
}

static struct error *resolve_again(struct stale_events *stale,
				   const struct probe_metadata *metadata,
				   const struct probe_scope *current, struct probe_defs *defs)
{
	const struct probe_build *build = &metadata->build;
	const char *earlier =
		stale->sees_any_process && build->inode ?
			running_file__find_inode(build->device, build->inode, &stale->arena) :
			NULL;

	defs->spec_count++;
	defs->event_count++;
	if (earlier && !file__is_same(earlier, current->executable)) {
		TRY(add_sites(stale, metadata, &(struct probe_scope){ .executable = earlier },
			      defs));
		if (!file__exists(current->executable))
			return NULL;
	}
	return add_sites(stale, metadata, current, defs);
}

struct error *stale_events__check(struct stale_events *stale, const struct registry *registry,
				  const struct registered_probe *probe, struct probe_defs *defs,
				  struct probe_build *build)
{
	struct arena *arena = &stale->arena;
	struct probe_metadata metadata;
	struct probe_scope current;
	const char *reason;

	*build = (struct probe_build){};
	if (!probe_metadata__load(&metadata, registry, probe, arena))
		return check_foreign(stale, registry, probe);
	TRY(error__prefix(
		probe_build__check(&metadata.build, stale->pids, arena, &reason, &current), "%s",
		probe->name));
	*build = metadata.build;
	if (!reason)
		return NULL;

	AUTO_ERROR struct error *err = resolve_again(stale, &metadata, &current, defs);

	if (err)
		return error__new(
			"%s is stale: %s, and '%s' cannot be resolved again: %s\nDelete the event with 'kperf probe -d %s', or add it anew.",
			probe->name, reason, metadata.spec, err->message, probe->name);
	log__info("%s is stale (%s); this run resolves '%s' again", probe->name, reason,
		  metadata.spec);
	*build = probe_build__of(vec__last(&defs->all), &current, arena);
	return NULL;
}

void stale_events__free(struct stale_events *stale)
{
	vec__for_each(resolution, &stale->resolutions)
		probe_defs__free(&resolution->defs);
	vec__free(&stale->resolutions);
	arena__free(&stale->arena);
}
