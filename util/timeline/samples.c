// SPDX-License-Identifier: GPL-2.0-or-later
#include "timeline/samples.h"

#include "base/radix.h"

#define FIRST_STEP 1000000
#define FEWEST_STEPS 50
#define LOOK_AHEAD 8

static void sort_by_time(struct timeline_samples *samples)
{
	AUTO_VEC radix_item_vec order = {};
	AUTO_VEC typeof(samples->all) unsorted = samples->all;

	samples->all = (typeof(samples->all)){};
	vec__reserve(&order, unsorted.len);
	vec__reserve(&samples->all, unsorted.len);
	for (size_t i = 0; i < unsorted.len; i++)
		vec__push(&order, { unsorted.items[i].time - samples->first, i });
	radix__sort(&order);
	vec__for_each(item, &order)
		vec__push(&samples->all, unsorted.items[item->index]);
}

/* A span of a step or more stays as it is, so that a range of time can still cut it. */
static void sum_within_steps(struct timeline_samples *samples)
{
	AUTO_HASHMAP struct hashmap latest = {}; /* by stack: the index of its sum, plus one */
	struct timeline_sample *all = samples->all.items;
	size_t kept = 0;

	vec__for_each(sample, &samples->all) {
		bool is_long = sample->is_span && sample->period >= samples->step;
		u64 number = is_long ? 0 : hashmap__get(&latest, sample->stack);

		if (number &&
		    all[number - 1].time / samples->step == sample->time / samples->step) {
			all[number - 1].period += sample->period;
			all[number - 1].samples += sample->samples;
			all[number - 1].is_span = false;
			continue;
		}
		all[kept++] = *sample;
		if (!is_long)
			hashmap__set(&latest, all[kept - 1].stack, kept);
	}
	samples->all.len = kept;
}

/* A part of the samples never needs a longer step than all of them do. */
void timeline_samples__thin(struct timeline_samples *samples)
{
	u64 longest = (samples->last - samples->first) / FEWEST_STEPS;

	sort_by_time(samples);
	if (samples->step)
		sum_within_steps(samples);
	while (samples->limit && samples->all.len > samples->limit &&
	       (samples->step * 10 ?: FIRST_STEP) <= longest) {
		samples->step = samples->step * 10 ?: FIRST_STEP;
		sum_within_steps(samples);
	}
	/* Where the limit cannot be kept, the next attempt waits for twice as many. */
	samples->thinned_len = samples->all.len * (samples->all.len > samples->limit ? 2 : 1);
}

void timeline_samples__join(struct timeline_samples *samples, struct timeline_samples *fork)
{
	if (fork->all.len) {
		samples->first = samples->all.len ? min(samples->first, fork->first) : fork->first;
		samples->last = max(samples->last, fork->last);
		samples->step = max(samples->step, fork->step);
	}
	vec__reserve(&samples->all, samples->all.len + fork->all.len);
	vec__for_each(sample, &fork->all)
		vec__push(&samples->all, *sample);
	vec__free(&fork->all);
	if (samples->limit && samples->all.len > samples->thinned_len + samples->limit)
		timeline_samples__thin(samples);
}

static int compare_at_one_time(const void *left, const void *right)
{
	const struct timeline_sample *a = left, *b = right;

	return compare(a->stack, b->stack) ?: compare(a->period, b->period);
}

void timeline_samples__finish(struct timeline_samples *samples, const struct hashmap *stacks)
{
	timeline_samples__thin(samples);

	struct timeline_sample *all = samples->all.items;
	size_t count = samples->all.len;

	for (size_t i = 0; i < count; i++) {
		hashmap__prefetch(stacks, all[min(i + LOOK_AHEAD, count - 1)].stack);
		all[i].stack = hashmap__get(stacks, all[i].stack) - 1;
	}
	for (size_t first = 0, end = 0; first < count; first = end) {
		while (end < count && all[end].time == all[first].time)
			end++;
		if (end - first > 1)
			qsort(all + first, end - first, sizeof(*all), compare_at_one_time);
	}
}
