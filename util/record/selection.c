// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/selection.h"

#include "base/log.h"
#include "sys/kernel.h"

#define DEFAULT_FREQUENCY 4000

struct event *selection__add(struct selection *selection, const char *name,
			     const struct perf_event_attr *attr)
{
	struct event *event = event_list__add(&selection->events, attr);

	event->attr.exclude_guest = 1;
	event__set_name(event, name);
	vec__push(&selection->wishes, {});
	return event;
}

static u64 allowed_frequency(u64 asked)
{
	u64 limit = kernel__setting("perf_event_max_sample_rate", DEFAULT_FREQUENCY);

	if (asked > limit && asked != FREQUENCY_MAX)
		log__warn("sampling at %" PRIu64 " Hz, not %" PRIu64
			  ": that is the limit in kernel.perf_event_max_sample_rate",
			  limit, asked);
	return min(asked ?: DEFAULT_FREQUENCY, limit);
}

static void set_rate(struct perf_event_attr *attr, const struct sampling *sampling, u64 frequency)
{
	bool counts_each = attr->type == PERF_TYPE_TRACEPOINT || attr->type == PERF_TYPE_BREAKPOINT;

	if (!attr->sample_period) {
		attr->freq = !sampling->period && (sampling->frequency || !counts_each);
		attr->sample_period = attr->freq ? frequency : sampling->period ?: 1;
	}
	/* Asked for the period, a software event ignores a fixed one and reports every hit. */
	if (attr->freq || (attr->type == PERF_TYPE_TRACEPOINT && attr->sample_period == 1))
		attr->sample_type |= PERF_SAMPLE_PERIOD;
}

static u64 common_fields(const struct selection *selection, const struct sampling *sampling,
			 const struct target *target)
{
	return PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
	       (selection->events.all.len > 1 ? PERF_SAMPLE_IDENTIFIER : 0) |
	       (target__has_cpus(target) ? PERF_SAMPLE_CPU : 0) |
	       (sampling->raw ? PERF_SAMPLE_RAW | PERF_SAMPLE_CPU : 0) |
	       (sampling->callchains ? PERF_SAMPLE_CALLCHAIN : 0);
}

/* One event also reports mappings, names and tasks. */
static struct event *choose_tracker(struct selection *selection, const struct target *target)
{
	struct perf_event_attr dummy = { .type = PERF_TYPE_SOFTWARE,
					 .config = PERF_COUNT_SW_DUMMY,
					 .sample_period = 1,
					 .exclude_kernel = 1,
					 .exclude_hv = 1 };

	/* A task that runs on the chosen CPUs may have mapped its code on any other. */
	return target->cpu_list ? selection__add(selection, "dummy:u", &dummy) :
				  selection->events.all.items[0];
}

struct error *selection__configure(struct selection *selection, const struct sampling *sampling,
				   const struct target *target)
{
	if (sampling->frequency && sampling->period)
		return error__usage(
			"-F and -c cannot be used together: give a frequency or a period");
	if (!selection->events.all.len) {
		TRY(selection__parse(selection, "cycles:P"));
		selection->wishes.items[0].is_default = true;
	}

	struct perf_event_attr *tracker = &choose_tracker(selection, target)->attr;
	u64 frequency = allowed_frequency(sampling->frequency);

	tracker->mmap = tracker->mmap2 = tracker->comm = tracker->comm_exec = tracker->task = 1;
	tracker->ksymbol = 1;
	vec__for_each(event, &selection->events.all) {
		struct perf_event_attr *attr = &(*event)->attr;

		attr->sample_type |= common_fields(selection, sampling, target);
		if (attr->type == PERF_TYPE_TRACEPOINT)
			attr->sample_type |= PERF_SAMPLE_RAW | PERF_SAMPLE_CPU;
		set_rate(attr, sampling, frequency);
		attr->read_format |= PERF_FORMAT_ID | PERF_FORMAT_LOST;
		/* Newer kernels refuse an ordinary user even the kernel's part of a stack. */
		attr->exclude_callchain_kernel = attr->exclude_kernel && sampling->callchains;
		attr->sample_id_all = attr->disabled = 1;
		attr->inherit = target__inherits(target);
		attr->enable_on_exec = target__is_workload(target);
	}
	event_list__locate_fields(&selection->events);
	return NULL;
}

bool selection__samples_kernel(const struct selection *selection)
{
	vec__for_each(event, &selection->events.all)
		if (!(*event)->attr.exclude_kernel)
			return true;
	return false;
}

void selection__free(struct selection *selection)
{
	event_list__free(&selection->events);
	vec__free(&selection->wishes);
	arena__free(&selection->arena);
}
