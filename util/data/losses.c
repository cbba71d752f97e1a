// SPDX-License-Identifier: GPL-2.0-or-later
#include "data/losses.h"

#include "io/log.h"

#define UNRECORDED_CPU \
	"CPU %d came online during the run, and nothing was measured on it from then on"

void losses__add(struct losses *losses, const struct record *record)
{
	struct cursor body = record->body;

	if (record->type == PERF_RECORD_LOST) {
		cursor__u64(&body);
		losses->in_rings += cursor__u64(&body);
	} else if (record->type == PERF_RECORD_LOST_SAMPLES) {
		losses->by_counters += cursor__u64(&body);
	} else if (record->type == PERF_RECORD_THROTTLE) {
		losses->throttles++;
	}
}

void losses__warn(const struct losses *losses)
{
	u64 lost = max(losses->in_rings, losses->by_counters);

	if (losses->in_rings)
		log__warn("the kernel lost %" PRIu64
			  " records because a ring buffer was full. Use a larger -m, "
			  "or sample less often.",
			  lost);
	else if (lost)
		log__warn("the kernel lost %" PRIu64
			  " records. Sample less often; a larger -m may help too.",
			  lost);
	if (losses->unrecorded_cpu)
		log__warn(UNRECORDED_CPU, losses->unrecorded_cpu - 1);
	if (losses->throttles)
		log__warn("the kernel paused sampling %" PRIu64
			  " times because samples came too fast. Sample less "
			  "often, or raise kernel.perf_event_max_sample_rate.",
			  losses->throttles);
}

struct error *losses__enforce(const struct losses *losses, bool inexact)
{
	u64 hits = max(losses->hits, losses->hits_are_uncounted ? losses->in_rings : 0);

	if (hits && !inexact)
		return error__new(
			"the kernel lost %" PRIu64
			" hits because they came faster than they could be taken. Use a larger -m, "
			"a --filter or a smaller copy of the stack, or accept it with --inexact.",
			hits);
	if (losses->unrecorded_cpu && losses->has_hits && !inexact)
		return error__new(UNRECORDED_CPU ". Accept that with --inexact.",
				  losses->unrecorded_cpu - 1);
	losses__warn(losses);
	return NULL;
}
