// SPDX-License-Identifier: GPL-2.0-or-later
#include "script/order-check.h"

#include <stdio.h>

#include "replay/replay.h"

struct order_check {
	u64 previous, misordered;
};

static struct error *check_sample(void *state, const struct hit *hit)
{
	struct order_check *check = state;

	if (hit->sample.time < check->previous) {
		fprintf(stderr, "A sample of %" PRIu64 " ns follows one of %" PRIu64 " ns\n",
			hit->sample.time, check->previous);
		check->misordered++;
	}
	check->previous = hit->sample.time;
	return NULL;
}

struct error *order_check__run(struct session *session)
{
	static const struct handler handlers[] = { { ANY_SAMPLE, .handle = check_sample }, {} };
	struct order_check check = {};

	TRY(replay__run(session, (struct consumer){ &check, handlers, .needs = NEEDS_TIME }));
	fprintf(stderr, "Misordered timestamps: %" PRIu64 "\nLost records: %" PRIu64 "\n",
		check.misordered, recording__lost(&session->recording));
	return NULL;
}
