// SPDX-License-Identifier: GPL-2.0-or-later
/* Counting samples in the buckets of a histogram. */
#include "profile/hist.h"

void hist__add_bucket(struct hist *hist, const u32 *key, size_t length, struct weight weight)
{
	u32 id;

	if (intern__insert(&hist->buckets, key, length * sizeof(*key), &id))
		vec__push(&hist->weights, {});
	weight__add(&hist->weights.items[id], weight);
}

/* A bucket that is not looked up may be there twice, and the rows then add both. */
static void empty_tally(struct hist *hist, u32 location, bool looks_up)
{
	struct tally *tally = &hist->tallies.items[location];
	struct weight weight = { tally->period, tally->samples };
	size_t length = hist->sample_keys.len + 1;
	u32 *key = hist->key.items;

	memcpy(key, intern__get(&hist->heads, tally->head), length * sizeof(*key));
	key[length++] = location;
	*tally = (struct tally){};
	if (looks_up) {
		hist__add_bucket(hist, key, length, weight);
	} else {
		intern__append(&hist->buckets, key, length * sizeof(*key));
		vec__push(&hist->weights, weight);
	}
}

static void count_arrivals(struct hist *hist)
{
	const struct arrival *end = hist->arrivals + hist->arrival_count;

	if (hist->tallies.len < hist->cells.session->locations.all.len)
		vec__resize(&hist->tallies, hist->cells.session->locations.all.len);
	for (const struct arrival *arrival = hist->arrivals; arrival < end; arrival++)
		prefetch(&hist->tallies.items[arrival->location]);
	for (const struct arrival *arrival = hist->arrivals; arrival < end; arrival++) {
		struct tally *tally = &hist->tallies.items[arrival->location];

		if (unlikely((tally->head != arrival->head && tally->samples) ||
			     tally->samples == UINT32_MAX))
			empty_tally(hist, arrival->location, true);
		*tally = (struct tally){ arrival->head, tally->samples + 1,
					 tally->period + arrival->period };
	}
	hist->arrival_count = 0;
}

static inline bool is_head(const struct hist *hist, u32 head, const u32 *key, size_t length)
{
	const u32 *last = intern__get(&hist->heads, head);
	u32 difference = 0;

	for (size_t i = 0; i < length; i++)
		difference |= key[i] ^ last[i];
	return !difference;
}

/* They are counted in batches, so that their tallies are fetched from memory all at once. */
static void add_without_stack(struct hist *hist, const u32 *key, size_t length,
			      const struct hit *hit)
{
	struct arrival *arrival = &hist->arrivals[hist->arrival_count];
	u32 head = hist->arrival_count && is_head(hist, arrival[-1].head, key, length) ?
			   arrival[-1].head :
			   intern__add(&hist->heads, key, length * sizeof(*key));

	*arrival = (struct arrival){ head, hit->location, hit->sample.period };
	if (++hist->arrival_count == ARRAY_SIZE(hist->arrivals))
		count_arrivals(hist);
}

void hist__add(struct hist *hist, const struct hit *hit)
{
	const u32_vec *stack = hist->stacks ? session__shown_stack(hist->cells.session, hit) : NULL;
	size_t depth = stack ? min(stack->len, hist->max_stack) : 0, length = 0;

	vec__reserve(&hist->key, hist->sample_keys.len + 2 + depth);

	u32 *key = hist->key.items;

	key[length++] = hit->sample.event->index;
	vec__for_each(column, &hist->sample_keys)
		key[length++] = (*column)->type->of_sample(&hist->cells, *column, hit);
	if (!depth) {
		add_without_stack(hist, key, length, hit);
		return;
	}
	key[length++] = hit->location;
	memcpy(key + length, stack->items, depth * sizeof(*key));
	hist__add_bucket(hist, key, length + depth, (struct weight){ hit->sample.period, 1 });
}

void hist__finish_buckets(struct hist *hist)
{
	count_arrivals(hist);
	for (u32 location = 0; location < hist->tallies.len; location++)
		if (hist->tallies.items[location].samples)
			empty_tally(hist, location, false);
	vec__free(&hist->tallies);
	intern__free(&hist->heads);
}
