// SPDX-License-Identifier: GPL-2.0-or-later
#include "event/fallback.h"

#include <errno.h>

#include "data/attr.h"
#include "io/log.h"

static void rename_from_attr(struct event *event)
{
	AUTO_FREE char *name = attr__name(&event->attr);

	event__set_name(event, name);
}

static bool use_clock_for_cycles(struct event *event, struct event_options *options)
{
	struct perf_event_attr *attr = &event->attr;

	if (attr->type != PERF_TYPE_HARDWARE || attr->config != PERF_COUNT_HW_CPU_CYCLES ||
	    !event__is_sampled(event))
		return false;
	if (!options->is_default)
		log__warn("this machine cannot count cycles; using cpu-clock");
	attr->type = PERF_TYPE_SOFTWARE;
	attr->config = PERF_COUNT_SW_CPU_CLOCK;
	attr->precise_ip = options->most_precise = 0;
	rename_from_attr(event);
	return true;
}

static bool exclude_kernel(struct event *event, const struct event_options *options)
{
	if (options->levels_given || event->attr.exclude_kernel ||
	    event->attr.type == PERF_TYPE_TRACEPOINT)
		return false;

	AUTO_FREE char *name =
		xasprintf("%s%su", event->name, strpbrk(event->name, ":/") ? "" : ":");

	log__debug("Measuring only user space for %s: the kernel is off limits", event->name);
	event->attr.exclude_kernel = event->attr.exclude_hv = 1;
	event->attr.exclude_callchain_kernel = event__has(event, PERF_SAMPLE_CALLCHAIN);
	event__set_name(event, name);
	return true;
}

/* Clears the newest attr bit that an older kernel, or this PMU, may reject with EINVAL. */
static bool drop_optional_feature(struct perf_event_attr *attr)
{
	if (attr->read_format & PERF_FORMAT_LOST)
		attr->read_format &= ~(u64)PERF_FORMAT_LOST;
	else if (attr->sample_type & PERF_SAMPLE_WEIGHT_STRUCT)
		attr->sample_type ^= PERF_SAMPLE_WEIGHT_STRUCT | PERF_SAMPLE_WEIGHT;
	else if (attr->branch_sample_type & PERF_SAMPLE_BRANCH_HW_INDEX)
		attr->branch_sample_type &= ~(u64)PERF_SAMPLE_BRANCH_HW_INDEX;
	else if (attr->ksymbol)
		attr->ksymbol = 0;
	else if (attr->exclude_guest)
		attr->exclude_guest = 0;
	else
		return false;
	return true;
}

static bool is_unsupported_error(int code)
{
	return code == ENOENT || code == ENODEV || code == ENXIO || code == EOPNOTSUPP;
}

bool fallback__adjust_event(struct selection *selection, struct event *event, int code)
{
	struct event_options *options = &selection->options.items[event->index];

	if (code == EACCES || code == EPERM)
		return exclude_kernel(event, options);
	if (code == ESRCH || code == EMFILE)
		return false;
	if (options->most_precise && event->attr.precise_ip) {
		event->attr.precise_ip--;
		return true;
	}
	if (is_unsupported_error(code))
		return use_clock_for_cycles(event, options);
	return code == EINVAL && drop_optional_feature(&event->attr);
}

bool fallback__drop_event(struct selection *selection, const struct event *event, int code)
{
	bool is_user_error = event->attr.type == PERF_TYPE_TRACEPOINT ||
			     (event->attr.type == PERF_TYPE_BREAKPOINT && code == EINVAL);

	if (!selection->only_counts || event->ids.len || is_user_error ||
	    !(is_unsupported_error(code) || code == EINVAL))
		return false;
	selection->options.items[event->index].unsupported = true;
	vec__for_each(other, &selection->events.all) {
		struct event *member = *other;

		if (member == event || member->leader != event->index)
			continue;
		member->leader = event->index + 1;
		if (member->leader != member->index)
			continue;
		member->attr.disabled = event->attr.disabled;
		member->attr.enable_on_exec = event->attr.enable_on_exec;
		member->attr.pinned = event->attr.pinned;
		member->attr.exclusive = event->attr.exclusive;
	}
	return true;
}
