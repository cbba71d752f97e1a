/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The spans of time in which a CPU's records were lost. The kernel reports a loss only once it is
 * over, when other CPUs' records of that time have been replayed, so gaps are found in a pass of
 * their own. The list starts zeroed.
 */
#pragma once

#include "data/recording.h"

#define ANY_CPU (-1)

/* From the last record before a loss to the first after it. */
struct gap_span {
	u64 start, end;
};

/* In order, with none that overlap. */
typedef VEC(struct gap_span) gap_vec;

struct gaps {
	gap_vec all;
	struct hashmap by_cpu;	  /* struct cpu_losses, with ANY_CPU for losses of an unknown one */
	struct hashmap cpu_by_id; /* of a counter, plus one */
	u64 lost;		  /* records */
};

/* Adds those of the records that are in the recording's order now, before a merge has sorted it. */
void gaps__find(struct gaps *gaps, struct recording *recording);
/* For a live run: adds those of a batch, as it was drained. */
void gaps__find_in_batch(struct gaps *gaps, const struct event_list *events, struct cursor batch);
/* After that: @cpu has lost records since its last one, and no LOST record says so yet. */
void gaps__add_unreported(struct gaps *gaps, s32 cpu, u64 end);
bool gaps__search(const struct gaps *gaps, s32 cpu, u64 start, u64 end);
void gaps__free(struct gaps *gaps);

/* Whether a record of @cpu, or of ANY_CPU, may be missing between two times. */
static inline bool gaps__overlap(const struct gaps *gaps, s32 cpu, u64 start, u64 end)
{
	return unlikely(gaps->all.len) && gaps__search(gaps, cpu, start, end);
}
