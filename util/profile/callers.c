// SPDX-License-Identifier: GPL-2.0-or-later
#include "profile/callers.h"

/* The row that a location last counted in. */
struct caller_row {
	u32 sample_tuple; /* plus one */
	u32 row;
};

static u32 look_up_row(struct callers *callers, u32 event, u32 sample_tuple, u32 location)
{
	u64 key = (u64)sample_tuple << 32 | location, number = hashmap__get(&callers->rows, key);

	if (!number) {
		number = callers->find_row(callers->context, event, sample_tuple, location) + 1ULL;
		hashmap__set(&callers->rows, key, number);
	}
	if (location >= callers->by_location.len)
		vec__resize(&callers->by_location, location + 1ULL);
	callers->by_location.items[location] = (struct caller_row){ sample_tuple + 1, number - 1 };
	return number - 1;
}

/* Returns NULL if the location has no row. */
static inline struct row_credit *find_credit(struct callers *callers, const struct bucket *bucket,
					     u32 sample_tuple, u32 member, u32 location)
{
	const struct caller_row *known = callers->by_location.items;
	u32 row = location < callers->by_location.len &&
				  known[location].sample_tuple == sample_tuple + 1 ?
			  known[location].row :
			  look_up_row(callers, *bucket->key, sample_tuple, location);

	if (unlikely(row == NO_ROW))
		return NULL;
	row += member;
	while (unlikely(row >= callers->credits.len))
		vec__push(&callers->credits, {});
	return &callers->credits.items[row];
}

void callers__add(struct callers *callers, u32 id, u32 sample_tuple, u32 member)
{
	struct bucket bucket = counts__bucket(callers->counts, id);
	struct row_credit *own =
		find_credit(callers, &bucket, sample_tuple, member, bucket.location);

	if (own)
		own->last_bucket = id + 1;
	for (u32 i = 0; i < bucket.depth; i++) {
		u32 location = bucket.frames[callers->callee_first ? i : bucket.depth - 1 - i];
		struct row_credit *credit =
			find_credit(callers, &bucket, sample_tuple, member, location);

		if (!credit || credit->last_bucket == id + 1)
			continue;
		credit->last_bucket = id + 1;
		weight__add(&credit->weight, bucket.weight);
		credit->max_depth = max(credit->max_depth, bucket.depth - i);
	}
}

void callers__free(struct callers *callers)
{
	vec__free(&callers->credits);
	vec__free(&callers->by_location);
	hashmap__free(&callers->rows);
}
