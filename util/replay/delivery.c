// SPDX-License-Identifier: GPL-2.0-or-later
#include "replay/delivery.h"

static bool has_wanted_code(struct delivery *delivery, const struct hit *hit)
{
	struct filter *filter = delivery->filter;
	struct locations *locations = stack_walker__locations(hit->stacks);

	if (filter__match_location(filter, locations, hit->location) == FILTER_SHOWN ||
	    (filter->addresses.len &&
	     filter__has_address(filter, locations, hit->location, hit->sample.ip)))
		return true;
	if (!filter->depth)
		return false;

	const u32_vec *stack = hit__stack(hit);

	for (size_t i = 0; i < min(stack->len, filter->depth); i++)
		if (filter__match_location(filter, locations, stack->items[i]) == FILTER_SHOWN)
			return true;
	return false;
}

/* Also moves the sample from a frame that is left out to the caller. */
static enum filter_result filter_code(struct delivery *delivery, struct hit *hit)
{
	struct filter *filter = delivery->filter;
	struct locations *locations = stack_walker__locations(hit->stacks);
	struct stack_walker *stacks = hit->stacks;

	if (stacks->hidden.hides_unresolved && !locations__resolve(locations, hit->location)->name)
		return FILTER_OUT_OF_RANGE;
	if (filter->by_branch)
		return FILTER_SHOWN;
	if (filter->has_stack_filter &&
	    !filter__has_stack(filter, locations, hit->location,
			       stack_walker__all_frames(stacks, &hit->sample)))
		return FILTER_HIDDEN;
	if (stacks->hidden.is_active &&
	    !stack_walker__move_to_kept_frame(stacks, &hit->sample, &hit->location))
		return FILTER_HIDDEN;
	if (filter->requires_parent &&
	    !filter__find_parent(filter, locations, hit__stack(hit), true))
		return FILTER_HIDDEN;
	return !filter->has_location_filter || has_wanted_code(delivery, hit) ? FILTER_SHOWN :
										FILTER_HIDDEN;
}

bool delivery__passes_filter(struct delivery *delivery, struct hit *hit)
{
	struct filter *filter = delivery->filter;
	const struct consumer *consumer = delivery->consumer;

	time_ranges__cut_span(&filter->times, &hit->sample);

	enum filter_result result =
		filter__match_task(filter, hit->threads, hit->thread, &hit->sample);

	if (result == FILTER_SHOWN)
		result = !delivery->hides_comm &&
					 filter__has_side(filter, sample__cpumode(&hit->sample)) &&
					 filter__has_state(filter, &hit->sample) ?
				 filter_code(delivery, hit) :
				 FILTER_HIDDEN;
	if (result == FILTER_HIDDEN)
		weight__add(&delivery->hidden->items[hit->sample.event->index],
			    consumer->weigh ? consumer->weigh(delivery->state, &hit->sample) :
					      (struct weight){ hit->sample.period, 1 });
	return result == FILTER_SHOWN;
}
