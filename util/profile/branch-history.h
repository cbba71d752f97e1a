/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Stacks that start with the branches taken before a sample, and what the CPU said of those
 * branches. It starts zeroed.
 */
#pragma once

#include "replay/consumer.h"

/* Sums over the samples that pass through one frame. */
struct branch_stats {
	u64 targets, mispredicted, aborted; /* of the branches that led to it */
	u64 timed_sources, cycles;	    /* of those that left it */
	u64 calls;			    /* the times that it was from the call chain */
};

typedef VEC(struct branch_stats) branch_stats_vec;

struct branch_history {
	u32_vec frames;		 /* of the latest sample, innermost first */
	branch_stats_vec latest; /* for each of those */
	branch_stats_vec sums;	 /* for each frame of each bucket */
	VEC(size_t) first_sum;	 /* by bucket */
};

/* Sets ->frames: the target and the source of each branch, and then the callers. */
void branch_history__read(struct branch_history *history, const struct hit *hit, size_t max_stack);
/* Adds the latest sample to its bucket, which is a known one or the next. */
void branch_history__add(struct branch_history *history, u32 bucket);
void branch_history__free(struct branch_history *history);

void branch_stats__add(struct branch_stats *sum, const struct branch_stats *more);
/* Appends a text such as " (predicted:75.0%)", or nothing. */
void branch_stats__describe(const struct branch_stats *stats, struct buf *out);
