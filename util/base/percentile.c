// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/percentile.h"

#include "base/hashmap.h"

/* Moves the values below @limit to the front, with no branch to mispredict, and counts them. */
static size_t partition(u64 *items, size_t count, u64 limit)
{
	size_t below = 0;

	for (size_t i = 0; i < count; i++) {
		u64 value = items[i];

		items[i] = items[below];
		items[below] = value;
		below += value < limit;
	}
	return below;
}

/* Quickselect. The pivots are taken from scattered places, so that no order of the values is slow.
 */
static u64 select_rank(u64 *items, size_t count, size_t rank)
{
	while (count) {
		u64 pivot = items[hash__u64(count + rank) % count];
		size_t below = partition(items, count, pivot);

		if (rank < below) {
			count = below;
			continue;
		}
		if (pivot == UINT64_MAX)
			return pivot;
		below += partition(items + below, count - below, pivot + 1);
		if (rank < below)
			return pivot;
		items += below;
		count -= below;
		rank -= below;
	}
	return 0;
}

/* A selection leaves the smaller values in front, so the next needs only the rest. */
void percentiles(u64_vec *values, const unsigned int *percents, u64 *found, size_t count)
{
	for (size_t i = 0, done = 0; i < count; i++) {
		size_t rank = max((values->len * percents[i] + 99) / 100, 1) - 1;

		found[i] = values->len ? select_rank(values->items + done, values->len - done,
						     rank - done) :
					 0;
		done = rank;
	}
}
