// SPDX-License-Identifier: GPL-2.0-or-later
#include "event/group.h"

#include "io/log.h"
#include "sys/pmu.h"

/* "" for the only kind of core, and NULL for an event that can join any group. */
static const char *hardware_pmu(const struct selection *selection, const struct event *event)
{
	const struct event_options *options = &selection->options.items[event->index];
	u32 type = event->attr.type;

	if (options->is_uncore)
		return options->pmu;
	if (options->pmu && pmu__is_core(options->pmu))
		return pmu__is_hybrid(options->pmu) ? options->pmu : "";
	return type == PERF_TYPE_HARDWARE || type == PERF_TYPE_HW_CACHE || type == PERF_TYPE_RAW ?
		       "" :
		       NULL;
}

static void share_cpus(struct selection *selection, u32 first, u32 end)
{
	struct event_options *options = selection->options.items;
	const char *cpus = NULL;

	for (u32 i = first; i < end; i++)
		cpus = cpus ?: options[i].cpus;
	for (u32 i = first; i < end; i++)
		options[i].cpus = cpus;
}

struct error *event_group__fit_to_pmus(struct selection *selection, u32 first)
{
	struct event **events = selection->events.all.items;
	const char *pmu = NULL;
	u32 leader = first;

	for (u32 i = first; i < selection->events.all.len; i++) {
		const char *own = hardware_pmu(selection, events[i]);

		if (pmu && own && !streq(pmu, own)) {
			if (event__has(events[first], PERF_SAMPLE_READ))
				return error__new(
					"with :S, the events of a group must be on one PMU");
			log__warn("'%s' is on another PMU than its group, so it starts a new one",
				  events[i]->name);
			share_cpus(selection, leader, i);
			leader = i;
		}
		pmu = own ?: pmu;
		events[i]->leader = leader;
	}
	share_cpus(selection, leader, selection->events.all.len);
	return NULL;
}

struct error *event_group__join_all(struct selection *selection)
{
	const struct event_options *options = selection->options.items;
	const char *pmu = NULL;

	vec__for_each(event, &selection->events.all) {
		const char *own = hardware_pmu(selection, *event);

		if (!streq(options[(*event)->index].cgroup_name ?: "", options->cgroup_name ?: ""))
			return error__usage("--group needs all events to be in one cgroup");
		if (pmu && own && !streq(pmu, own))
			return error__usage(
				"--group cannot span the kinds of core of a hybrid CPU, or other PMUs; use -e '{...}'%s",
				selection->only_counts ? " or --cputype" : "");
		pmu = own ?: pmu;
		(*event)->leader = 0;
	}
	share_cpus(selection, 0, selection->events.all.len);
	return NULL;
}

static void make_leader(struct event *event, const struct event *old)
{
	event->leader = event->index;
	event->attr.disabled = old->attr.disabled;
	event->attr.enable_on_exec = old->attr.enable_on_exec;
	event->attr.pinned = old->attr.pinned;
	event->attr.exclusive = old->attr.exclusive;
}

/* A software event takes no counter, and Intel's top-down events exist only behind slots. */
static bool stays_in_group(const struct selection *selection, const struct event *event,
			   const struct event *leader)
{
	return !hardware_pmu(selection, event) ||
	       (strstr(event->name, "topdown-") && strstr(leader->name, "slots"));
}

bool event_group__split(struct selection *selection, const struct event *leader)
{
	u32 latest = leader->index;

	vec__for_each(event, &selection->events.all) {
		if (*event == leader || (*event)->leader != leader->index)
			continue;
		if (!stays_in_group(selection, *event, leader)) {
			log__debug("Taking %s out of its weak group", (*event)->name);
			make_leader(*event, leader);
			latest = (*event)->index;
		}
		(*event)->leader = latest;
	}
	return latest != leader->index;
}

void event_group__replace_leader(struct selection *selection, const struct event *event)
{
	const struct event *next = NULL;

	vec__for_each(member, &selection->events.all) {
		if (*member == event || (*member)->leader != event->index)
			continue;
		if (!next) {
			make_leader(*member, event);
			next = *member;
		}
		(*member)->leader = next->index;
	}
}
