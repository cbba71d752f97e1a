/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The values that counters had at their last sample with PERF_SAMPLE_READ. The copies that threads
 * inherit of a counter share its id, but each counts from 0. It starts zeroed.
 */
#pragma once

#include "data/sample.h"

struct counter_values {
	struct hashmap by_id;  /* those that are not inherited */
	struct hashmap by_tid; /* of struct thread_values, for the others */
};

/* How much the counter @id of @sample has gained, now that it has @value. */
u64 counter_values__advance(struct counter_values *values, const struct sample *sample, u64 id,
			    u64 value);
/* Follows the threads as they end or change their id. */
void counter_values__apply(struct counter_values *values, const struct record *record);
void counter_values__free(struct counter_values *values);
