// SPDX-License-Identifier: GPL-2.0-or-later
#include "stat/events.h"

#include "event/pmu-instances.h"
#include "sys/pmu.h"

struct error *count_events__start(struct selection *selection, const char *core_type)
{
	AUTO_VEC string_vec cores = {};

	selection->only_counts = true;
	if (!core_type)
		return NULL;
	pmu_instances__list_cores(&selection->arena, &cores);
	vec__for_each(pmu, &cores)
		if (streq(*pmu + strlen("cpu_"), core_type) || streq(*pmu, core_type))
			selection->core_pmu = *pmu;
	if (selection->core_pmu)
		return NULL;

	struct error *err = error__usage("--cputype %s: this CPU %s", core_type,
					 cores.len ? "has only" : "is not hybrid");

	vec__for_each(pmu, &cores)
		error__append(err, "%s %s", pmu == cores.items ? "" : " and",
			      *pmu + strlen("cpu_"));
	return err;
}

static struct error *add_if_cpu_has(struct selection *selection, const char *name)
{
	AUTO_FREE char *terms = pmu__event("cpu", name);

	return terms ? selection__parse(selection, name) : NULL;
}

struct error *count_events__add_defaults(struct selection *selection, const struct target *target,
					 unsigned int detail)
{
	static const char *const details[COUNT_DETAIL_MAX] = {
		"L1-dcache-loads,L1-dcache-load-misses,LLC-loads,LLC-load-misses",
		("L1-icache-loads,L1-icache-load-misses,dTLB-loads,dTLB-load-misses,iTLB-loads,"
		 "iTLB-load-misses"),
		"L1-dcache-prefetches,L1-dcache-prefetch-misses",
	};

	if (!selection->events.all.len) {
		TRY(selection__parse(selection,
				     target__has_cpus(target) ? "cpu-clock" : "task-clock"));
		TRY(selection__parse(selection,
				     "context-switches,cpu-migrations,page-faults,cycles"));
		TRY(add_if_cpu_has(selection, "stalled-cycles-frontend"));
		TRY(add_if_cpu_has(selection, "stalled-cycles-backend"));
		TRY(selection__parse(selection, "instructions,branches,branch-misses"));
	}
	for (unsigned int level = 0; level < min(detail, COUNT_DETAIL_MAX); level++)
		TRY(selection__parse(selection, details[level]));
	return NULL;
}

static struct error *make_one_group(struct selection *selection)
{
	const struct event_options *first = selection->options.items;

	vec__for_each(event, &selection->events.all) {
		const struct event_options *options = &first[(*event)->index];

		if (!streq(options->cgroup_name ?: "", first->cgroup_name ?: ""))
			return error__usage("--group needs all events to be in one cgroup");
		if (options->is_hybrid && !selection->core_pmu)
			return error__usage(
				"--group cannot span the kinds of core of a hybrid CPU; use --cputype, or -e '{...}'");
		(*event)->leader = 0;
	}
	return NULL;
}

/* An event with :u or :k keeps them, since its name says so. */
static void set_levels(struct event *event, struct event_options *own,
		       const struct count_event_options *options)
{
	if (own->levels_given || own->tool || !(options->all_user || options->all_kernel))
		return;
	event->attr.exclude_kernel = options->all_user;
	event->attr.exclude_user = options->all_kernel;
	own->levels_given = true;
}

struct error *count_events__configure(struct selection *selection, const struct target *target,
				      const struct count_event_options *options)
{
	TRY(options->group ? make_one_group(selection) : NULL);
	vec__for_each(each, &selection->events.all) {
		struct event *event = *each;
		struct event_options *own = &selection->options.items[event->index];
		struct perf_event_attr *attr = &event->attr;

		if (attr->sample_period || attr->sample_type ||
		    sampling_terms__need_samples(&own->terms))
			return error__usage(
				"event '%s': period, freq and :S are for sampling, like the terms for stacks, branches, time and overwriting",
				event->name);
		attr->disabled = event->leader == event->index;
		attr->enable_on_exec =
			attr->disabled && target__is_workload(target) && !options->starts_late;
		attr->inherit =
			own->terms.inherit ? own->terms.inherit == CHOICE_YES : !target->no_inherit;
		attr->read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
		set_levels(event, own, options);
		if (own->is_hybrid ? !options->hybrid_merge : options->no_merge)
			own->merged_name = NULL;
		if (event__is_clock(event) && !own->scale) {
			own->unit = "msec";
			own->scale = 1e-6;
		}
	}
	return NULL;
}
