// SPDX-License-Identifier: GPL-2.0-or-later
#include "list/tables.h"

#include "io/log.h"
#include "sys/pmu.h"
#include "vendor/tables.h"
#include "vendor/units.h"

static bool is_chosen_core(const struct lister *lister, const char *pmu)
{
	return !lister->core_pmu || !pmu__is_core(pmu) || streq(pmu, lister->core_pmu);
}

/* The names by which -e takes a unit's PMUs: each core's own, or one for all that are numbered. */
static void name_pmus(struct lister *lister, const string_vec *all, const char *unit,
		      string_vec *names)
{
	vec__for_each(pmu, all) {
		if (!vendor_unit__has_pmu(unit, *pmu) || !is_chosen_core(lister, *pmu))
			continue;
		if (vendor_unit__is_core(unit) || streq(*pmu, lister->unit ?: "") ||
		    (unit && strchr(unit, ',')))
			vec__push(names, *pmu);
		else if (!names->len && !lister->unit)
			vec__push(names,
				  arena__printf(&lister->arena, "%s%s",
						starts_with(*pmu, "uncore_") ? "uncore_" : "",
						unit));
	}
}

static struct description describe(const char *brief, const char *whole)
{
	return (struct description){ brief ?: whole, whole };
}

static void add_event(struct lister *lister, const struct vendor_event *event, const char *pmu)
{
	if (event->problem) {
		log__warn("%s is left out: %s", event->name, event->problem);
		return;
	}

	const char *period =
		event->period ? arena__printf(&lister->arena, "%" PRIu64, event->period) : NULL;

	lister__add(lister, &(struct listed_event){
				    KIND_VENDOR, event->name, NULL, pmu,
				    arena__printf(&lister->arena, "%s/%s/", pmu, event->terms),
				    event->scale_unit, describe(event->brief, event->description),
				    event->is_deprecated, .period = period });
}

static void add_events(struct lister *lister, const struct vendor_tables *tables)
{
	AUTO_VEC string_vec all = {}, names = {};
	const char *unit = "?";

	pmu__list(&lister->arena, &all);
	vec__for_each(event, &tables->events) {
		if ((event->is_deprecated && !lister->deprecated) ||
		    !lister__wants(lister, KIND_VENDOR, event->name))
			continue;
		if (!streq(unit ?: "", event->unit ?: "")) {
			unit = event->unit;
			names.len = 0;
			name_pmus(lister, &all, unit, &names);
		}
		if (!names.len)
			log__debug("Leaving out %s: no PMU '%s'", event->name, unit ?: "cpu");
		vec__for_each(pmu, &names)
			add_event(lister, event, *pmu);
	}
}

static bool is_listed(const struct lister *lister, const struct vendor_metric *metric)
{
	return !metric->core_pmu || is_chosen_core(lister, metric->core_pmu);
}

static void add_metrics(struct lister *lister, const struct vendor_tables *tables)
{
	vec__for_each(metric, &tables->metrics)
		if (is_listed(lister, metric))
			lister__add(lister,
				    &(struct listed_event){
					    KIND_METRIC, metric->name, NULL, metric->core_pmu,
					    metric->expression, metric->scale_unit,
					    describe(metric->brief, metric->description),
					    .groups = *metric->groups ? metric->groups : NULL,
					    .threshold = metric->threshold });
}

static void add_group(struct lister *lister, const struct vendor_tables *tables, const char *name)
{
	struct listed_event group = { KIND_METRIC_GROUP, .name = name };
	AUTO_INTERN struct intern_table seen = {};
	AUTO_BUF struct buf members = {};
	u32 id;

	vec__for_each(described, &tables->described_groups)
		if (streq(described->name, name))
			group.description.brief = described->description;
	vec__for_each(metric, &tables->metrics)
		if (is_listed(lister, metric) && vendor_metric__is_in_group(metric, name) &&
		    intern__insert(&seen, metric->name, strlen(metric->name), &id))
			buf__printf(&members, "%s%s", members.len ? "," : "", metric->name);
	group.encoding = buf__string(&members);
	lister__add(lister, &group);
}

static void add_groups(struct lister *lister, const struct vendor_tables *tables)
{
	AUTO_VEC string_vec names = {};

	vec__for_each(metric, &tables->metrics)
		if (is_listed(lister, metric))
			vendor_metric__list_groups(metric, &lister->arena, &names);
	vec__sort(&names, text__compare_pointers);
	vec__for_each(name, &names)
		if ((name == names.items || !streq(*name, name[-1])) &&
		    lister__wants(lister, KIND_METRIC_GROUP, *name))
			add_group(lister, tables, *name);
}

struct error *lister__add_tables(struct lister *lister)
{
	GUARD(vendor_tables__free) struct vendor_tables tables = {};
	bool is_wanted = false, is_named = false;

	for (enum event_kind kind = KIND_VENDOR; kind <= KIND_METRIC_GROUP; kind++) {
		is_wanted |= lister__wants(lister, kind, NULL);
		is_named |= lister__names_kind(lister, kind);
	}
	if (!is_wanted)
		return NULL;
	TRY(vendor_tables__load(&tables));
	if (is_named && !tables.root)
		log__warn_error(vendor_tables__explain(
			&tables, error__new("no vendor events or metrics are listed")));
	add_events(lister, &tables);
	add_metrics(lister, &tables);
	add_groups(lister, &tables);
	return NULL;
}
