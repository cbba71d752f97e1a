/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The metrics of stat for a group that is read at each sample. The members come one by one, and
 * one that has not grown does not come at all, so the lines wait for the next record. It starts
 * zeroed.
 */
#pragma once

#include "replay/consumer.h"
#include "stat/metrics.h"

struct sample_metrics {
	member_count_vec members;
	const u8 *record; /* that they are from */
	u64 time;
	struct buf prefix; /* what each line starts with */
};

/* The last member that waits, if @hit is of another record or is NULL; else NULL. */
const struct event *sample_metrics__due(const struct sample_metrics *metrics,
					const struct hit *hit);
void sample_metrics__add(struct sample_metrics *metrics, const struct hit *hit, const char *prefix,
			 size_t prefix_size);
/* Appends a line for each metric, and forgets the members. */
void sample_metrics__print(struct sample_metrics *metrics, struct buf *out);
void sample_metrics__free(struct sample_metrics *metrics);
