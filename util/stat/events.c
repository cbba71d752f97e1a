// SPDX-License-Identifier: GPL-2.0-or-later
#include "stat/events.h"

#include "sys/pmu.h"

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

struct error *count_events__configure(struct selection *selection, const struct target *target)
{
	selection->only_counts = true;
	vec__for_each(each, &selection->events.all) {
		struct event *event = *each;
		struct event_options *options = &selection->options.items[event->index];
		struct perf_event_attr *attr = &event->attr;

		if (attr->sample_period || attr->sample_type)
			return error__usage("event '%s': period, freq and :S are for sampling",
					    event->name);
		attr->disabled = event->leader == event->index;
		attr->enable_on_exec = attr->disabled && target__is_workload(target);
		attr->inherit = !target->no_inherit;
		attr->read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
		if (event__is_clock(event) && !options->scale) {
			options->unit = "msec";
			options->scale = 1e-6;
		}
	}
	return NULL;
}
