/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The last step of a replay: filters a sample that has its thread and location, gives it to its
 * handler, and counts it for the note. Each thread has a delivery of its own, which borrows all.
 */
#pragma once

#include "replay/dispatch.h"
#include "replay/quality.h"
#include "sample-filter/filter.h"

struct delivery {
	const struct recording *recording;
	const struct consumer *consumer;
	const struct dispatch *dispatch;
	void *state; /* the consumer's, or a fork of it */
	struct filter *filter;
	weight_vec *hidden;
	struct quality *quality; /* NULL if no note is wanted */
	bool hides_comm; /* the current sample's, if the filter does not match comms itself */
};

/* It also adds the weight of a hidden sample to ->hidden. */
bool delivery__passes_filter(struct delivery *delivery, struct hit *hit);

static ALWAYS_INLINE struct error *delivery__sample(struct delivery *delivery, struct hit *hit)
{
	const struct binding *binding =
		&delivery->dispatch->by_event.items[hit->sample.event->index];

	hit->stacks->is_walked = false;
	if (unlikely(delivery->filter->is_active) &&
	    !(event_switch__passes(&delivery->filter->switches, hit->sample.event) &&
	      binding->handler && delivery__passes_filter(delivery, hit)))
		return NULL;
	if (!binding->handler)
		return NULL;
	if (unlikely(!binding__fits(binding, &hit->sample.raw)))
		return recording__short_record_error(delivery->recording, &hit->record);
	hit->fields = binding->fields;
	TRY(binding->handler->handle(delivery->state, hit));
	if (!delivery->quality || hit->location == NO_LOCATION)
		return NULL;
	quality__add_sample(delivery->quality, &hit->sample, hit->location);
	if (hit->stacks->is_walked)
		quality__add_stack(delivery->quality, hit->stacks, hit->thread);
	return NULL;
}
