// SPDX-License-Identifier: GPL-2.0-or-later
#include "event/fallback.h"

#include <errno.h>

#include "data/attr.h"
#include "event/group.h"
#include "io/log.h"
#include "sys/pmu.h"
#include "sys/ring.h"

static struct event_options *options_of(const struct selection *selection,
					const struct event *event)
{
	return &selection->options.items[event->index];
}

static bool use_clock_for_cycles(struct event *event, struct event_options *options)
{
	struct perf_event_attr *attr = &event->attr;

	if (attr->type != PERF_TYPE_HARDWARE || attr->config != PERF_COUNT_HW_CPU_CYCLES ||
	    !event__is_sampled(event) || options->is_hybrid || attr->branch_sample_type)
		return false;
	if (!options->is_default)
		log__warn("this machine cannot sample cycles; using cpu-clock");
	attr->type = PERF_TYPE_SOFTWARE;
	attr->config = PERF_COUNT_SW_CPU_CLOCK;
	attr->precise_ip = options->precision = 0;
	options->most_precise = false;

	AUTO_FREE char *name = attr__name(attr);

	event__set_name(event, name);
	return true;
}

static const char *name_for_user_space(struct arena *arena, const char *name)
{
	return arena__printf(arena, "%s%su", name, strpbrk(name, ":/") ? "" : ":");
}

/* The first of an event's copies does it for all. */
static void rename_sum(struct selection *selection, struct event_options *own)
{
	const char *old = own->merged_name;

	if (!old || !selection->only_counts)
		return;
	for (const struct event_options *other = selection->options.items; other < own; other++)
		if (other->merged_name == old)
			return;

	const char *name = name_for_user_space(&selection->arena, old);

	vec__for_each(other, &selection->options)
		if (other->merged_name == old)
			other->merged_name = name;
}

static bool exclude_kernel(struct selection *selection, struct event *event)
{
	struct event_options *options = options_of(selection, event);

	if (options->levels_given || event->attr.exclude_kernel || options->is_uncore ||
	    event->attr.type == PERF_TYPE_TRACEPOINT)
		return false;
	log__debug("Measuring only user space for %s: the kernel is off limits", event->name);
	event->attr.exclude_kernel = event->attr.exclude_hv = 1;
	event->attr.exclude_callchain_kernel = event__has(event, PERF_SAMPLE_CALLCHAIN);
	event__set_name(event, name_for_user_space(&selection->arena, event->name));
	rename_sum(selection, options);
	return true;
}

/* A PMU answers EINVAL for reasons of its own, so the kernel is asked with a software event. */
static bool is_unknown_to_kernel(struct perf_event_attr feature)
{
	feature.type = PERF_TYPE_SOFTWARE;
	feature.config = PERF_COUNT_SW_DUMMY;
	feature.disabled = feature.exclude_kernel = feature.exclude_hv = 1;

	AUTO_CLOSE int fd = perf_event__open(&feature, 0, -1, -1, 0);

	return fd < 0 && errno == EINVAL;
}

#define IS_UNKNOWN(...) is_unknown_to_kernel((struct perf_event_attr){ __VA_ARGS__ })

static bool drop_unknown_feature(struct perf_event_attr *attr)
{
	if (attr->read_format & PERF_FORMAT_LOST && IS_UNKNOWN(.read_format = PERF_FORMAT_LOST))
		attr->read_format &= ~(u64)PERF_FORMAT_LOST;
	else if (attr->sample_type & PERF_SAMPLE_WEIGHT_STRUCT &&
		 IS_UNKNOWN(.sample_type = PERF_SAMPLE_WEIGHT_STRUCT))
		attr->sample_type ^= PERF_SAMPLE_WEIGHT_STRUCT | PERF_SAMPLE_WEIGHT;
	else if (attr->branch_sample_type & PERF_SAMPLE_BRANCH_HW_INDEX &&
		 IS_UNKNOWN(.sample_type = PERF_SAMPLE_BRANCH_STACK,
			    .branch_sample_type =
				    PERF_SAMPLE_BRANCH_ANY | PERF_SAMPLE_BRANCH_HW_INDEX))
		attr->branch_sample_type &= ~(u64)PERF_SAMPLE_BRANCH_HW_INDEX;
	else if (attr->ksymbol && IS_UNKNOWN(.ksymbol = 1))
		attr->ksymbol = 0;
	else
		return false;
	return true;
}

static bool stop_inheriting_counts(struct selection *selection, const struct event *event)
{
	if (!event->attr.inherit || !event__has(event, PERF_SAMPLE_READ) ||
	    !IS_UNKNOWN(.inherit = 1, .sample_type = PERF_SAMPLE_READ | PERF_SAMPLE_TID))
		return false;
	log__warn(
		"before Linux 6.12, :S leaves out the threads and processes that the target starts");
	vec__for_each(other, &selection->events.all)
		if (event__has(*other, PERF_SAMPLE_READ))
			(*other)->attr.inherit = 0;
	return true;
}

/* Uncore PMUs, AMD's IBS and some of Arm's cannot tell a guest from the host. */
static bool try_with_guests(struct fallback *fallback)
{
	struct perf_event_attr *attr = &fallback->event->attr;

	if ((!attr->exclude_guest && !fallback->includes_guests) ||
	    options_of(fallback->selection, fallback->event)->sides_given)
		return false;
	fallback->includes_guests = attr->exclude_guest;
	attr->exclude_guest = !fallback->includes_guests;
	return fallback->includes_guests;
}

/* IBS samples at every level, but from Linux 6.14 on the kernel can drop what was not asked for. */
static bool filter_ibs_samples(struct event *event, const struct event_options *options)
{
	struct perf_event_attr *attr = &event->attr, before = *attr;

	return !options->most_precise && event__is_sampled(event) &&
	       (attr->exclude_kernel || attr->exclude_user || attr->exclude_hv) &&
	       (attr->precise_ip || starts_with(event->name, "ibs_")) &&
	       !failed(pmu__set_term("ibs_op", "swfilt", 1, attr)) &&
	       memcmp(&before, attr, sizeof(before)) != 0;
}

/* Only precise samples tell what was accessed, so those who ask for that get it or an error. */
static bool lower_precision(struct event *event, const struct event_options *options)
{
	bool must_be_precise = options->precision && event__has(event, PERF_SAMPLE_DATA_SRC);

	if (event->attr.precise_ip <= must_be_precise)
		return false;
	event->attr.precise_ip--;
	return true;
}

/*
 * Before Linux 6.6, Arm's PMUs take no generic event that names one of them. Without the name it
 * goes to the PMU of its CPU; a counter that follows a task needs the event's own number.
 */
static bool avoid_extended_type(const struct fallback *fallback, const char *pmu)
{
	static const char *const arm_names[PERF_COUNT_HW_MAX] = {
		[PERF_COUNT_HW_CPU_CYCLES] = "cpu_cycles",
		[PERF_COUNT_HW_INSTRUCTIONS] = "inst_retired",
		[PERF_COUNT_HW_CACHE_REFERENCES] = "l1d_cache",
		[PERF_COUNT_HW_CACHE_MISSES] = "l1d_cache_refill",
		[PERF_COUNT_HW_BRANCH_INSTRUCTIONS] = "br_retired",
		[PERF_COUNT_HW_BRANCH_MISSES] = "br_mis_pred",
		[PERF_COUNT_HW_BUS_CYCLES] = "bus_cycles",
		[PERF_COUNT_HW_STALLED_CYCLES_FRONTEND] = "stall_frontend",
		[PERF_COUNT_HW_STALLED_CYCLES_BACKEND] = "stall_backend",
	};
	struct perf_event_attr *attr = &fallback->event->attr;
	u32 type = attr__extended_type(attr), id = attr->config;

	if (!type || !pmu || starts_with(pmu, "cpu_"))
		return false;
	if (fallback->cpu >= 0) {
		attr->config = id;
		return true;
	}

	const char *name =
		attr->type == PERF_TYPE_HARDWARE && id < PERF_COUNT_HW_MAX ? arm_names[id] : NULL;
	AUTO_FREE char *terms = name ? pmu__event(pmu, name) : NULL;
	const char *number;
	u64 config;

	if (!terms || !skip_prefix(terms, "event=", &number) || !text__to_u64(number, &config))
		return false;
	attr->type = type;
	attr->config = config;
	return true;
}

/* Before Linux 5.13, Arm's PMUs take a cache event whichever PMU it names, even none there is. */
bool fallback__goes_to_any_pmu(const struct fallback *fallback)
{
	const struct event *event = fallback->event;

	if (fallback->cpu >= 0 || event->ids.len || event->attr.type != PERF_TYPE_HW_CACHE ||
	    !attr__extended_type(&event->attr))
		return false;

	struct perf_event_attr attr = { .type = PERF_TYPE_HW_CACHE,
					.config = (u64)INT32_MAX << 32 | (u32)event->attr.config,
					.disabled = 1,
					.exclude_kernel = 1,
					.exclude_hv = 1 };
	AUTO_CLOSE int fd = perf_event__open(&attr, 0, -1, -1, 0);

	return fd >= 0;
}

static bool is_unsupported_error(int code)
{
	return code == ENOENT || code == ENODEV || code == ENXIO || code == EOPNOTSUPP;
}

bool fallback__adjust_event(struct fallback *fallback, int code)
{
	struct event *event = fallback->event;
	struct event_options *options = options_of(fallback->selection, event);

	if (code == EACCES || code == EPERM)
		return exclude_kernel(fallback->selection, event);
	if (code == ESRCH || code == EMFILE)
		return false;
	if (code == EINVAL && (drop_unknown_feature(&event->attr) ||
			       stop_inheriting_counts(fallback->selection, event)))
		return true;
	if ((code == ENOENT || code == EINVAL) && avoid_extended_type(fallback, options->pmu))
		return true;
	if ((code == EINVAL || code == EOPNOTSUPP || fallback->includes_guests) &&
	    try_with_guests(fallback))
		return true;
	return (code == EINVAL && filter_ibs_samples(event, options)) ||
	       lower_precision(event, options) ||
	       (is_unsupported_error(code) && use_clock_for_cycles(event, options));
}

/* Takes as many p's off the modifiers in its name. */
static void rename_less_precise(struct event *event, unsigned int lost)
{
	AUTO_FREE char *name = xstrdup(event->name);
	char *end = name + strlen(name);

	for (char *letter = end; strpbrk(name, ":/") && lost && !strchr(":/", *--letter);) {
		if (*letter != 'p')
			continue;
		memmove(letter, letter + 1, end-- - letter);
		lost--;
	}
	if (end > name && end[-1] == ':')
		end[-1] = '\0';
	event__set_name(event, name);
}

void fallback__finish(const struct fallback *fallback)
{
	struct event *event = fallback->event;
	struct event_options *options = options_of(fallback->selection, event);
	int precision = event->attr.precise_ip;

	if (options->precision <= precision || !event__is_sampled(event))
		return;
	if (precision)
		log__warn("'%s' cannot be sampled that precisely here; using :%.*s", event->name,
			  precision, "ppp");
	else
		log__warn(
			"'%s' cannot be sampled precisely here, so its samples may lie some instructions too late",
			event->name);
	rename_less_precise(event, options->precision - precision);
	options->precision = precision;
}

/* On AMD a precise event goes to IBS, which is in no group. */
static bool avoid_ibs(struct selection *selection, u32 leader)
{
	bool changed = false;
	u32 type;

	if (!pmu__type("ibs_op", &type))
		return false;
	vec__for_each(event, &selection->events.all) {
		if ((*event)->leader != leader || !(*event)->attr.precise_ip)
			continue;
		(*event)->attr.precise_ip = 0;
		changed = true;
	}
	return changed;
}

/* Intel has the highest precision on only one or two of its counters. */
static bool avoid_highest_precision(struct event *member)
{
	if (member->attr.precise_ip < 3)
		return false;
	member->attr.precise_ip--;
	return true;
}

bool fallback__adjust_group(struct selection *selection, struct event *member)
{
	const struct event *leader = selection->events.all.items[member->leader];
	bool is_weak = options_of(selection, leader)->in_weak_group ||
		       options_of(selection, member)->in_weak_group;

	/* With :S, the members take no samples of their own. */
	return avoid_ibs(selection, leader->index) || avoid_highest_precision(member) ||
	       (is_weak && !event__has(leader, PERF_SAMPLE_READ) &&
		event_group__split(selection, leader));
}

bool fallback__drop_event(struct selection *selection, const struct event *event, int code)
{
	bool is_user_error = event->attr.type == PERF_TYPE_TRACEPOINT ||
			     (event->attr.type == PERF_TYPE_BREAKPOINT && code == EINVAL);

	if (!selection->only_counts || event->ids.len || is_user_error ||
	    !(is_unsupported_error(code) || code == EINVAL))
		return false;
	options_of(selection, event)->unsupported = true;
	event_group__replace_leader(selection, event);
	return true;
}
