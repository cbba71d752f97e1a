// SPDX-License-Identifier: GPL-2.0-or-later
#include "event/named.h"

#include "sys/pmu.h"
#include "vendor/tables.h"

bool named_event__is_on_pmu(struct selection *selection, const char *pmu, const char *name)
{
	return pmu__has_event(pmu, name) ||
	       vendor_tables__find_event(selection__tables(selection), pmu, name);
}

static bool add_from_sysfs(const string_vec *candidates, const char *name, string_vec *pmus)
{
	size_t before = pmus->len;

	vec__for_each(pmu, candidates)
		if (pmu__has_event(*pmu, name))
			vec__push(pmus, *pmu);
	return pmus->len > before;
}

/* The cores come first: Arm's shared caches have events of the same names. */
void named_event__list_pmus(struct selection *selection, const char *name, struct arena *arena,
			    string_vec *pmus)
{
	AUTO_VEC string_vec all = {}, cores = {};

	pmu__list_cores(arena, &cores);
	pmu__list(arena, &all);
	if (add_from_sysfs(&cores, name, pmus) || add_from_sysfs(&all, name, pmus))
		return;
	vec__for_each(pmu, &all)
		if (vendor_tables__find_event(selection__tables(selection), *pmu, name))
			vec__push(pmus, *pmu);
}

static struct error *lacks_pmu(const struct vendor_event *event)
{
	if (!event->unit)
		return error__new("it needs hardware counters, and this machine has none");
	return error__new(
		"it is counted by the PMU '%s', which this machine's kernel does not offer",
		event->unit);
}

struct error *named_event__not_found(struct selection *selection, struct suggestions *near)
{
	struct vendor_tables *tables = selection__tables(selection);
	const struct vendor_event *known = vendor_tables__find_event(tables, NULL, near->typed);

	vec__for_each(event, &tables->events)
		if (event == tables->events.items || !streq(event->name, event[-1].name))
			suggestions__consider(near, event->name);

	bool is_misspelled = near->count && !tables->failure;
	AUTO_ERROR struct error *err = suggestions__offer(near, "", error__new("no such event"));

	if (known)
		return lacks_pmu(known);
	return is_misspelled ? take(err) : vendor_tables__explain(tables, take(err));
}
