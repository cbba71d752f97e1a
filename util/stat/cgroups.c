// SPDX-License-Identifier: GPL-2.0-or-later
#include "stat/cgroups.h"

#include <regex.h>

#include "sys/cgroup.h"

struct error *cgroup_requests__add(void *value, const char *names)
{
	struct cgroup_requests *requests = value;

	vec__push(&requests->uses, { names, requests->setup->events.len });
	return NULL;
}

struct error *cgroup_requests__apply(const struct cgroup_requests *requests)
{
	struct measure_setup *setup = requests->setup;
	size_t first = 0;

	vec__for_each(use, &requests->uses) {
		bool takes_rest = use == vec__last(&requests->uses) &&
				  (!use->events_before || use->events_before == setup->events.len);
		size_t end = takes_rest		? setup->selection.events.all.len :
			     use->events_before ? setup->events.items[use->events_before - 1].end :
						  0;

		TRY(selection__assign_cgroups(&setup->selection, use->names, first, end,
					      &setup->target));
		first = end;
	}
	return NULL;
}

static void add_name(string_vec *names, const char *name)
{
	vec__for_each(known, names)
		if (streq(*known, name))
			return;
	vec__push(names, name);
}

/* It must match from the start of a name, which has no leading slash. */
static struct error *add_matches(struct arena *arena, const char *pattern, string_vec *names)
{
	GUARD(cgroup_names__free) struct cgroup_names cgroups = {};
	AUTO_VEC string_vec all = {};
	size_t matches = 0;
	regex_t regex;

	if (regcomp(&regex, arena__printf(arena, "^(%s)", pattern), REG_EXTENDED | REG_NOSUB))
		return error__usage("--for-each-cgroup: '%s' is not a regular expression", pattern);
	cgroup_names__list(&cgroups, &all);
	vec__for_each(path, &all) {
		const char *name = streq(*path, "/") ? *path : *path + 1;

		if (regexec(&regex, name, 0, NULL, 0))
			continue;
		add_name(names, arena__strdup(arena, name));
		matches++;
	}
	regfree(&regex);
	return matches ? NULL : error__new("no cgroup matches '%s'", pattern);
}

static void copy_event(struct selection *selection, size_t index, size_t offset)
{
	const struct event *original = selection->events.all.items[index];
	struct event_options options = selection->options.items[index];
	struct event *copy = selection__add(selection, original->name, &original->attr);

	copy->attr = original->attr;
	copy->leader = original->leader + offset;
	/* The kernel runs the original's programs for every event of the tracepoint. */
	options.program = NULL;
	options.prefault_program = options.cgroup = 0;
	*vec__last(&selection->options) = options;
}

struct error *count_cgroups__expand(struct selection *selection, const struct target *target,
				    const char *list)
{
	AUTO_VEC string_vec items = {}, names = {};
	size_t count = selection->events.all.len;

	text__split_list(&selection->arena, list, &items);
	vec__for_each(item, &items) {
		if (strpbrk(*item, "{}[]()|*+?^$"))
			TRY(add_matches(&selection->arena, *item, &names));
		else
			add_name(&names, *item);
	}
	if (!names.len)
		return error__usage("--for-each-cgroup names no cgroup");
	for (size_t cgroup = 0; cgroup < names.len; cgroup++) {
		for (size_t i = 0, first = cgroup * count; i < count; i++) {
			if (first)
				copy_event(selection, i, first);
			TRY(event_options__set_cgroup(&selection->options.items[first + i],
						      names.items[cgroup], target));
		}
	}
	return NULL;
}
