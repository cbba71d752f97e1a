// SPDX-License-Identifier: GPL-2.0-or-later
#include "chains/events.h"

#include "data/unwound-chain.h"

bool chain_events__are_wanted(const struct selection *selection)
{
	vec__for_each(event, &selection->events.all)
		if (selection->options.items[(*event)->index].unwinds && event__is_unwound(*event))
			return true;
	return false;
}

static struct error *refuse(const char *what, const char *reason)
{
	return error__usage(
		"--call-graph unwind cannot be used with %s: %s; use --call-graph dwarf", what,
		reason);
}

struct error *chain_events__check(const struct measure_setup *setup)
{
	const struct selection *selection = &setup->selection;

	if (!chain_events__are_wanted(selection))
		return NULL;
	if (setup->synthesis.skips_mappings && !target__is_workload(&setup->target))
		return error__usage(
			"--call-graph unwind needs the mappings of running processes, which this --synth leaves out");
	vec__for_each(event, &selection->events.all) {
		const struct event_options *options = &selection->options.items[(*event)->index];

		if (options->is_uretprobe)
			return refuse(
				"a uretprobe",
				"the caller that it hides is known only once the call returns");
		if (!options->unwinds || !event__is_unwound(*event))
			continue;
		if ((*event)->attr.write_backward)
			return refuse("--overwrite",
				      "its samples are read after their mappings may be gone");
		if (!event__has(*event, PERF_SAMPLE_TIME))
			return refuse("--no-timestamp",
				      "it must put samples and mappings in time order");
	}
	return NULL;
}

static bool is_converted(const struct event *event, const struct selection *selection)
{
	const struct event *opened =
		event->ids.len ? event_list__find(&selection->events, *event->ids.items) : NULL;

	return opened && selection->options.items[opened->index].unwinds &&
	       event__is_unwound(event);
}

static void drop_dump(struct perf_event_attr *attr, u64 wanted_registers)
{
	attr->sample_type &= ~(u64)PERF_SAMPLE_STACK_USER;
	attr->sample_stack_user = UNWOUND_CHAINS_MARK;
	attr->sample_regs_user = wanted_registers;
	if (!wanted_registers)
		attr->sample_type &= ~(u64)PERF_SAMPLE_REGS_USER;
	attr->exclude_callchain_user = 0;
}

void chain_events__describe(struct event_list *written, const struct event_list *sampled,
			    const struct measure_setup *setup)
{
	vec__for_each(each, &sampled->all) {
		const struct event *event = *each, *leader = sampled->all.items[event->leader];
		/* With :S, readers give a member the samples of its leader. */
		const struct event *taker = event__has(leader, PERF_SAMPLE_READ) ? leader : event;
		struct event *copy = event_list__add_copy(written, event);

		event__copy_names(copy, event);
		copy->leader = event->leader;
		if (is_converted(taker, &setup->selection))
			drop_dump(&copy->attr, setup->sampling.user_registers);
	}
}
