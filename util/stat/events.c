// SPDX-License-Identifier: GPL-2.0-or-later
#include "stat/events.h"

#include "event/group.h"
#include "event/pmu-instances.h"
#include "io/log.h"
#include "metrics/groups.h"
#include "sys/pmu.h"

enum metric_span aggregation__span(enum aggregation aggregation)
{
	static const enum metric_span spans[] = {
		[AGGREGATE_ALL] = SPAN_ALL, [PER_CPU] = SPAN_CPU,   [PER_THREAD] = SPAN_TASKS,
		[PER_CORE] = SPAN_CORES,    [PER_DIE] = SPAN_CORES, [PER_SOCKET] = SPAN_PACKAGE,
		[PER_NODE] = SPAN_PACKAGE,
	};

	return spans[aggregation];
}

struct error *count_events__start(struct selection *selection, const char *core_type)
{
	selection->only_counts = true;
	return core_type ? pmu_instances__choose_core(selection, core_type) : NULL;
}

static struct error *add_if_cpu_has(struct selection *selection, const char *name)
{
	AUTO_FREE char *terms = pmu__event("cpu", name);

	return terms ? selection__parse(selection, name) : NULL;
}

static struct error *add_defaults(struct selection *selection, const struct target *target)
{
	TRY(selection__parse(selection, target__has_cpus(target) ? "cpu-clock" : "task-clock"));
	TRY(selection__parse(selection, "context-switches,cpu-migrations,page-faults,cycles"));
	TRY(add_if_cpu_has(selection, "stalled-cycles-frontend"));
	TRY(add_if_cpu_has(selection, "stalled-cycles-backend"));
	return selection__parse(selection, "instructions,branches,branch-misses");
}

static struct error *add_details(struct selection *selection, unsigned int detail)
{
	static const char *const details[COUNT_DETAIL_MAX] = {
		"L1-dcache-loads,L1-dcache-load-misses,LLC-loads,LLC-load-misses",
		("L1-icache-loads,L1-icache-load-misses,dTLB-loads,dTLB-load-misses,iTLB-loads,"
		 "iTLB-load-misses"),
		"L1-dcache-prefetches,L1-dcache-prefetch-misses",
	};

	for (unsigned int level = 0; level < min(detail, COUNT_DETAIL_MAX); level++)
		TRY(selection__parse(selection, details[level]));
	return NULL;
}

struct error *count_events__add(struct selection *selection, const struct target *target,
				const struct count_event_options *options,
				struct metric_set *metrics)
{
	bool has_metrics = metric_options__any(&options->metrics);

	TRY(has_metrics || selection->events.all.len ? NULL : add_defaults(selection, target));
	TRY(add_details(selection, options->detail));
	if (!has_metrics)
		return NULL;
	TRY(metric_set__choose(metrics, selection, target, &options->metrics));
	return metric_groups__add(metrics, &options->metrics);
}

/* An event with :u or :k keeps them, since its name says so. */
static void set_levels(struct event *event, struct event_options *own,
		       const struct count_event_options *options)
{
	if (own->levels_given || own->tool || own->is_uncore ||
	    !(options->all_user || options->all_kernel))
		return;
	event->attr.exclude_kernel = options->all_user;
	event->attr.exclude_user = options->all_kernel;
	own->levels_given = true;
}

bool count_events__are_uncore(const struct selection *selection)
{
	bool any = false;

	vec__for_each(options, &selection->options) {
		if (!options->is_uncore && options->tool != TOOL_DURATION)
			return false;
		any |= options->is_uncore;
	}
	return any;
}

/* Beside the counters of some tasks, uncore events count for all. */
static struct error *set_uncore_apart(struct selection *selection)
{
	struct event_options *options = selection->options.items;
	const char *named = NULL;

	vec__for_each(event, &selection->events.all) {
		struct event_options *own = &options[(*event)->index];

		if (own->is_uncore != options[(*event)->leader].is_uncore)
			return error__usage(
				"a group with an uncore event and others needs -a or -C");
		own->system_wide = own->is_uncore;
		if (own->is_uncore && !named)
			named = own->merged_name ?: (*event)->name;
	}
	if (named)
		log__warn(
			"uncore events such as %s count for the whole machine, whichever task runs",
			named);
	return NULL;
}

struct error *count_events__configure(struct selection *selection, const struct target *target,
				      const struct count_event_options *options)
{
	TRY(options->group ? event_group__join_all(selection) : NULL);
	TRY(target__has_cpus(target) ? NULL : set_uncore_apart(selection));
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
		attr->enable_on_exec = attr->disabled && target__is_workload(target) &&
				       !options->starts_late && !own->system_wide;
		attr->inherit =
			own->terms.inherit ? own->terms.inherit == CHOICE_YES : !target->no_inherit;
		attr->read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
		set_levels(event, own, options);
		if (own->is_hybrid ? !options->hybrid_merge && !own->stays_merged :
				     options->no_merge)
			own->merged_name = NULL;
		if (event__is_clock(event) && !own->scale) {
			own->unit = "msec";
			own->scale = 1e-6;
		}
	}
	return NULL;
}
