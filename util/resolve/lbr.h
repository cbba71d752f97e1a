/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Call stacks from Intel's Last Branch Records. The CPU keeps the innermost calls in a small ring,
 * so a deep stack loses its outer ones. Stitching takes those from the thread's previous sample, if
 * that has the same calls in the same slots of the ring. A stitcher starts zeroed, and is then off.
 */
#pragma once

#include "data/branch.h"
#include "data/recording.h"
#include "data/sample.h"

typedef VEC(struct branch) branch_vec;

struct lbr_stitcher {
	u64 ring_size;
	struct hashmap by_tid; /* the previous sample's calls */
	branch_vec calls;
};

static inline bool event__has_lbr_stack(const struct event *event)
{
	return event__has(event, PERF_SAMPLE_BRANCH_STACK) &&
	       event->attr.branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK;
}

/* Turns stitching on. */
struct error *lbr_stitcher__init(struct lbr_stitcher *stitcher, const struct recording *recording);
/* The calls on a sample's stack, innermost first. They hold until the next sample. */
const branch_vec *lbr_stitcher__calls(struct lbr_stitcher *stitcher, const struct sample *sample);
/* Call it when a thread has ended. */
void lbr_stitcher__forget(struct lbr_stitcher *stitcher, s32 tid);
void lbr_stitcher__free(struct lbr_stitcher *stitcher);
