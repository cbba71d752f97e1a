// SPDX-License-Identifier: GPL-2.0-or-later
#include "data/hybrid.h"

#include "base/text.h"
#include "data/attr.h"

bool hybrid__names_core(const char *event)
{
	return glob__matches("cpu_*/*", event) || glob__matches("armv*/*", event) ||
	       glob__matches("apple_*/*", event);
}

/* What follows the PMU in its name, or NULL if it is not of a kind of core. */
static const char *after_core_pmu(const struct event *event)
{
	const char *slash = strchr(event->name, '/');

	if (attr__extended_type(&event->attr))
		return slash ?: event->name;
	return hybrid__names_core(event->name) ? slash : NULL;
}

/* Samples are parsed by the attr of the event that they end up in. */
static bool have_same_fields(const struct perf_event_attr *a, const struct perf_event_attr *b)
{
	return a->sample_type == b->sample_type && a->read_format == b->read_format &&
	       a->branch_sample_type == b->branch_sample_type &&
	       a->sample_regs_user == b->sample_regs_user &&
	       a->sample_regs_intr == b->sample_regs_intr &&
	       (a->sample_type & PERF_SAMPLE_PERIOD || a->sample_period == b->sample_period);
}

static bool is_copy(const struct event *first, const struct event *other)
{
	const char *rest = after_core_pmu(first), *other_rest = after_core_pmu(other);

	return rest && other_rest && streq(rest, other_rest) &&
	       (!streq(first->name, other->name) ||
		attr__extended_type(&first->attr) != attr__extended_type(&other->attr));
}

/* cpu_core/cycles/u becomes cycles:u, and cpu_core/cycles,period=9/u becomes cycles/period=9/u. */
static void remove_pmu(struct event *event)
{
	AUTO_FREE char *copy = xstrdup(event->name);
	char *modifiers = copy;

	if (attr__extended_type(&event->attr))
		event->attr.config = (u32)event->attr.config;
	strsep(&modifiers, "/");

	char *terms = strsep(&modifiers, "/");
	const char *base = strsep(&terms, ",");

	if (!modifiers)
		return;

	AUTO_FREE char *name = terms ? xasprintf("%s/%s/%s", base, terms, modifiers) :
				       xasprintf("%s%s%s", base, *modifiers ? ":" : "", modifiers);

	event__set_name(event, name);
}

static void merge(struct event_list *events, struct event *into, struct event *from)
{
	vec__for_each(id, &from->ids)
		event_list__add_id(events, into, *id);
	into->samples += from->samples;
	into->lost_samples += from->lost_samples;
	from->samples = from->lost_samples = from->ids.len = 0;
	from->attr.type = PERF_TYPE_SOFTWARE;
	from->attr.config = PERF_COUNT_SW_DUMMY;
	event__set_name(from, "dummy:u");
}

/* A software event in a group has a copy in the group of each kind of core. */
static bool is_copy_in_group(const struct event *first, const struct event *other,
			     const u32 *merged_into)
{
	return other->leader != other->index && first->leader == merged_into[other->leader] &&
	       first->leader != other->leader && streq(first->name, other->name);
}

void hybrid__merge_events(struct event_list *events)
{
	AUTO_FREE u32 *merged_into = xcalloc(events->all.len + 1, sizeof(*merged_into));
	AUTO_VEC u32_vec kept = {};
	bool any = false;

	vec__for_each(event, &events->all)
		any |= after_core_pmu(*event) != NULL;
	if (!any)
		return;
	vec__for_each(event, &events->all) {
		u32 *into = &merged_into[(*event)->index];

		*into = (*event)->index;
		vec__for_each(index, &kept) {
			struct event *first = events->all.items[*index];

			if (*into == (*event)->index &&
			    have_same_fields(&first->attr, &(*event)->attr) &&
			    (is_copy(first, *event) ||
			     is_copy_in_group(first, *event, merged_into)))
				*into = *index;
		}
		if (*into == (*event)->index)
			vec__push(&kept, *into);
	}
	vec__for_each(event, &events->all) {
		struct event *first = events->all.items[merged_into[(*event)->index]];

		if (first != *event || merged_into[(*event)->leader] != (*event)->leader)
			(*event)->leader = (*event)->index;
		if (first == *event)
			continue;
		if (after_core_pmu(first))
			remove_pmu(first);
		merge(events, first, *event);
	}
}
