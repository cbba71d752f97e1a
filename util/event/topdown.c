// SPDX-License-Identifier: GPL-2.0-or-later
#include "event/topdown.h"

#include "base/buf.h"
#include "event/pmu-instances.h"
#include "sys/pmu.h"

/* NAME:MODIFIERS or PMU/NAME/MODIFIERS */
struct spelling {
	const char *pmu; /* may be NULL */
	const char *name, *modifiers;
};

static struct spelling split(struct arena *arena, const char *text)
{
	char *rest = arena__strdup(arena, text);
	const char *pmu = strchr(text, '/') ? strsep(&rest, "/") : NULL;
	const char *name = strsep(&rest, pmu ? "/" : ":");

	return (struct spelling){ pmu, name, rest ?: "" };
}

static bool is_on(const char *pmu, struct spelling event)
{
	return streq(event.pmu ?: pmu, pmu) && pmu__has_event(pmu, event.name);
}

static void add_copy(struct arena *arena, const char *pmu, struct spelling event, string_vec *to)
{
	vec__push(to, arena__printf(arena, "%s/%s/%s", pmu, event.name, event.modifiers));
}

/* The other kinds of core have ordinary events of these names. */
static void add_other_cores(struct arena *arena, const string_vec *cores, const char *pmu,
			    struct spelling event, string_vec *items)
{
	vec__for_each(other, cores)
		if (!streq(*other, pmu) && is_on(*other, event))
			add_copy(arena, *other, event, items);
}

static void gather(struct arena *arena, const string_vec *cores, const char *pmu, string_vec *items)
{
	AUTO_VEC string_vec kept = {};
	AUTO_BUF struct buf members = {};
	const char *slots = NULL;
	size_t place = SIZE_MAX;

	vec__for_each(item, items) {
		struct spelling event = split(arena, *item);
		bool is_slots = !slots && streq(event.name, "slots");

		if (strpbrk(*item, "{}") || !(is_slots || starts_with(event.name, "topdown-")) ||
		    !is_on(pmu, event)) {
			vec__push(&kept, *item);
			continue;
		}
		if (place == SIZE_MAX) {
			place = kept.len;
			vec__push(&kept, NULL);
		}
		if (is_slots)
			slots = *item;
		else
			buf__printf(&members, ",%s", *item);
		add_other_cores(arena, cores, pmu, event, &kept);
	}
	if (!members.len)
		return;
	kept.items[place] = arena__printf(arena, "{%s%s}", slots ?: "slots", buf__string(&members));
	items->len = 0;
	vec__for_each(item, &kept)
		vec__push(items, *item);
}

void topdown__group_items(const struct selection *selection, struct arena *arena, string_vec *items)
{
	AUTO_VEC string_vec all = {}, cores = {};
	bool any = false;

	vec__for_each(item, items)
		any |= strstr(*item, "topdown-") != NULL;
	if (any)
		pmu__list_cores(arena, &all);
	vec__for_each(pmu, &all)
		if (pmu_instances__is_chosen_core(selection, *pmu))
			vec__push(&cores, *pmu);
	vec__for_each(pmu, &cores)
		if (pmu__has_event(*pmu, "slots"))
			gather(arena, &cores, *pmu, items);
}
