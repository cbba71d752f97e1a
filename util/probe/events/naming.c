// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/events/naming.h"

#include <errno.h>

#include "probe/definition/build.h"
#include "probe/spec/spec.h"

enum holder {
	NOBODY,
	SAME_SPEC,
	SAME_PLACE,
	OTHER_TARGET, /* a temporary probe in another program or module */
	OTHER,
	KERNEL
};

static bool same_place(const struct probe_def *def, const char *path, const char *location)
{
	if (def->is_uprobe)
		return path && streq(path, def->path) &&
		       strtoull(location, NULL, 16) == strtoull(def->location, NULL, 16);
	return !path && streq(location, def->location);
}

static enum holder holder_of(const struct namer *namer, const struct probe_def *def,
			     const char *event)
{
	AUTO_FREE char *name = xasprintf("%s:%s", def->group, event);
	u32 id;

	if (intern__find(&namer->names, name, strlen(name), &id)) {
		const struct probe_def *owner = namer->owners.items[id];

		if (namer->is_private && !def->has_program && !probe_def__shares_binary(def, owner))
			return OTHER_TARGET;
		return owner->spec == def->spec			     ? SAME_SPEC :
		       same_place(def, owner->path, owner->location) ? SAME_PLACE :
								       OTHER;
	}
	if (!namer->registry || (namer->is_private && !def->has_program) ||
	    intern__find(&namer->freed, name, strlen(name), &id))
		return NOBODY;
	vec__for_each(probe, &namer->registry->probes)
		if (streq(probe->name, name))
			return same_place(def, probe->path, probe->location) ? SAME_PLACE : OTHER;
	return tracefs__has_event(&namer->registry->tracefs, def->group, event) ? KERNEL : NOBODY;
}

struct error *namer__propose(struct namer *namer, struct probe_defs *defs, struct probe_def *def)
{
	def->event = hashmap__get_pointer(&namer->by_event_number, def->event_number);
	if (def->event)
		return NULL;
	bool force = namer->force || def->force;

	def->event = def->wanted_name;
	for (u32 number = 1;; number++) {
		enum holder holder = holder_of(namer, def, def->event);

		if (!holder)
			return NULL;
		if (!force && holder == KERNEL)
			return error__coded(
				EEXIST,
				"event \"%s\" already exists in the group %s: it is a tracepoint of the "
				"kernel. Choose another name.",
				def->event, def->group);

		bool clashes = !force && (holder == SAME_PLACE ||
					  (holder == OTHER && number == 1 && def->name_is_fixed));

		if (clashes && namer->is_private && !def->has_program)
			return error__coded(
				EEXIST,
				"two probes are called %s:%s. Give one another name, as in 'NAME=SPEC'.",
				def->group, def->event);
		if (clashes)
			return error__coded(
				EEXIST,
				"event \"%s\" already exists in the group %s. Delete it with 'kperf probe "
				"-d', or add another with 'kperf probe -f'%s.",
				def->event, def->group,
				def->has_program ?
					", or with 'force=yes;' at the start of the section's name in the BPF source" :
					"");

		AUTO_FREE char *suffix = xasprintf("_%u", number);

		def->event = arena__printf(&defs->arena, "%.*s%s",
					   (int)(PROBE_NAME_MAX - strlen(suffix)), def->wanted_name,
					   suffix);
	}
}

bool namer__confirm(struct namer *namer, const struct probe_def *def)
{
	AUTO_FREE char *name = xasprintf("%s:%s", def->group, def->event);
	u32 id;

	if (hashmap__get(&namer->by_event_number, def->event_number))
		return false;
	hashmap__set_pointer(&namer->by_event_number, def->event_number, (char *)def->event);
	if (intern__insert(&namer->names, name, strlen(name), &id))
		vec__push(&namer->owners, def);
	return true;
}

void namer__free(struct namer *namer)
{
	intern__free(&namer->names);
	intern__free(&namer->freed);
	vec__free(&namer->owners);
	hashmap__free(&namer->by_event_number);
}
