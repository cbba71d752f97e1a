// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/events/stale.h"

#include <errno.h>

#include "base/file.h"
#include "base/log.h"
#include "elf/fingerprint.h"
#include "probe/definition/generate.h"
#include "probe/search/address.h"
#include "probe/sites/site-check.h"
#include "probe/target/mapped-file.h"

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

static struct error *check_foreign(struct renewals *renewals, const struct registry *registry,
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
			usable = !failed(
				probe_target__open(&target,
						   &(struct probe_scope){ .executable = opened,
									  .pids = renewals->pids },
						   renewals->cache));
		}

		const char *reason =
			usable ? stale__check_site(&target, probe, &renewals->arena) : NULL;

		if (reason)
			return error__new(
				"%s is stale or misplaced, and could damage the program: %s. Delete it with 'kperf probe -d %s', and add it again.",
				probe->name, reason, probe->name);
	}
	return NULL;
}

static struct error *resolve(const struct probe_origin *origin, const struct probe_scope *scope,
			     const struct cache *cache, struct probe_defs *defs)
{
	AUTO_PROBE_TARGET struct probe_target target = {};
	AUTO_SPEC struct probe_spec spec = {};

	TRY(probe_spec__parse(&spec, origin->spec));
	TRY(probe_target__open(&target, scope, cache));
	TRY(probe_target__check_running(&target));
	if ((spec.offset || address__is_place(&spec)) &&
	    (!target.binary || elf_file__fingerprint(target.binary) != origin->build.fingerprint))
		return error__new("an address or an offset holds for one build only");
	defs->spec_count++;
	return probe_defs__add(defs, &target, &spec, &origin->options);
}

static struct error *get_resolution(struct renewals *renewals, const struct probe_origin *origin,
				    const struct probe_scope *scope, const struct probe_defs **defs)
{
	const char *key = arena__printf(&renewals->arena, "%s %" PRIx64 " %s",
					scope->executable ?: scope->module,
					probe_origin__hash_options(origin), origin->spec);

	vec__for_each(known, &renewals->resolutions) {
		*defs = &known->defs;
		if (streq(known->key, key))
			return NULL;
	}

	struct resolution *resolution = vec__push(&renewals->resolutions, { .key = key });

	*defs = &resolution->defs;
	return resolve(origin, scope, renewals->cache, &resolution->defs);
}

/* Finds the event among those that its spec makes now. */
static struct error *choose_family(const struct probe_origin *origin, const struct probe_defs *defs,
				   u32 *family)
{
	bool found = false;

	vec__for_each(def, &defs->all) {
		if (!streq(def->wanted_name, origin->wanted_name) ||
		    (origin->function && !streq(def->function, origin->function)))
			continue;
		if (origin->is_ambiguous || (found && def->family != *family))
			return error__new("it makes several events, and none is surely this one");
		*family = def->family;
		found = true;
	}
	return found ? NULL :
		       error__new("it no longer covers '%s'",
				  origin->function ?: origin->wanted_name);
}

static struct error *add_sites(struct renewals *renewals, const struct probe_origin *origin,
			       const struct probe_scope *scope, struct probe_defs *defs)
{
	const struct probe_defs *resolved;
	u32 family = 0;

	TRY(get_resolution(renewals, origin, scope, &resolved));
	TRY(choose_family(origin, resolved, &family));
	vec__for_each(def, &resolved->all) {
		if (def->family != family)
			continue;

		struct probe_def *copy = vec__push(&defs->all, *def);

		copy->spec = defs->spec_count;
		copy->family = defs->family_count;
		copy->force = true;
	}
	return NULL;
}

static struct error *renew(struct renewals *renewals, const struct probe_origin *origin,
			   const struct probe_scope *current, struct probe_defs *defs)
{
	const struct probe_build *build = &origin->build;
	const char *earlier =
		renewals->sees_any_process && build->inode ?
			mapped__find_inode(build->device, build->inode, &renewals->arena) :
			NULL;

	defs->spec_count++;
	defs->family_count++;
	if (earlier && !file__is_same(earlier, current->executable)) {
		TRY(add_sites(renewals, origin, &(struct probe_scope){ .executable = earlier },
			      defs));
		if (!file__exists(current->executable))
			return NULL;
	}
	return add_sites(renewals, origin, current, defs);
}

struct error *renewals__check(struct renewals *renewals, const struct registry *registry,
			      const struct registered_probe *probe, struct probe_defs *defs,
			      struct probe_build *build)
{
	struct arena *arena = &renewals->arena;
	struct probe_origin origin;
	struct probe_scope current;
	const char *reason;

	*build = (struct probe_build){};
	if (!probe_origin__load(&origin, registry, probe, arena))
		return check_foreign(renewals, registry, probe);
	TRY(error__prefix(
		probe_build__check(&origin.build, renewals->pids, arena, &reason, &current), "%s",
		probe->name));
	*build = origin.build;
	if (!reason)
		return NULL;

	AUTO_ERROR struct error *err = renew(renewals, &origin, &current, defs);

	if (err)
		return error__new(
			"%s is stale: %s, and '%s' cannot be resolved again: %s\nDelete the event with 'kperf probe -d %s', or add it anew.",
			probe->name, reason, origin.spec, err->message, probe->name);
	log__info("%s is stale (%s); this run resolves '%s' again", probe->name, reason,
		  origin.spec);
	*build = probe_build__of(vec__last(&defs->all), &current, arena);
	return NULL;
}

void renewals__free(struct renewals *renewals)
{
	vec__for_each(resolution, &renewals->resolutions)
		probe_defs__free(&resolution->defs);
	vec__free(&renewals->resolutions);
	arena__free(&renewals->arena);
}
