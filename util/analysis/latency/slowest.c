// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/latency/slowest.h"

bool slowest_calls__count(struct slowest_calls *calls, u64 duration)
{
	calls->count++;
	return duration >= calls->shortest;
}

void slowest_calls__add(struct slowest_calls *calls, struct slow_call call)
{
	vec__push(&calls->kept, call);
	if (calls->kept.len / 2 >= SLOWEST_CALLS_MAX)
		slowest_calls__trim(calls);
}

static int compare_calls(const void *left, const void *right)
{
	const struct slow_call *a = left, *b = right;

	return compare(b->duration, a->duration) ?: compare(a->time, b->time);
}

void slowest_calls__trim(struct slowest_calls *calls)
{
	vec__sort(&calls->kept, compare_calls);
	if (calls->kept.len <= SLOWEST_CALLS_MAX)
		return;
	for (size_t i = SLOWEST_CALLS_MAX; i < calls->kept.len; i++)
		free(calls->kept.items[i].json);
	calls->kept.len = SLOWEST_CALLS_MAX;
	calls->shortest = vec__last(&calls->kept)->duration + 1;
}

void slowest_calls__free(struct slowest_calls *calls)
{
	vec__for_each(call, &calls->kept)
		free(call->json);
	vec__free(&calls->kept);
}
