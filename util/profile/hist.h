/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The consumer that counts samples for a report, by their event, their sort keys and their stack.
 * table.h makes rows of that. It starts zeroed except for its first group of members, and owns the
 * rest.
 */
#pragma once

#include "columns/columns.h"
#include "data/thread-state.h"
#include "profile/address-counts.h"
#include "profile/branch-history.h"
#include "replay/thread-counts.h"

/* What the rows count. */
enum hist_unit {
	UNIT_SAMPLE,
	UNIT_BRANCH,  /* each entry of a branch stack, with a period of 1 */
	UNIT_LATENCY, /* samples, with their weight in place of their period */
};

/* The less that is asked of the counts, the faster they are made. */
enum hist_use {
	HIST_IN_ORDER, /* buckets, and so rows, come in the order of their first samples */
	HIST_SORTED,   /* the rows will be sorted by all their columns */
	HIST_PRINTED,  /* and nothing will look at the addresses within a row */
};

struct hist {
	struct session *session;
	const struct columns *columns;
	bool has_stacks;
	bool children; /* a sample counts for its callers too */
	enum frame_key frame_key;
	bool has_history;   /* a stack starts with the sample's branches */
	bool shares_stacks; /* with the events that have none */
	bool reads_thread_counts;
	enum hist_unit unit;
	u8 operations;	   /* with UNIT_LATENCY: the PERF_MEM_OP_ bits to count; 0 for all */
	bool callee_first; /* the order of call graphs */
	size_t max_stack;
	enum hist_use use;

	enum granularity granularity;
	VEC(const struct column *) sample_keys;
	struct sample_values values;
	struct counts counts; /* a key is the event, and then the value of each sample key */
	u32_vec key;
	u64 time_in[THREAD_STATE_COUNT]; /* of the event that has states */
	struct branch_history history;
	struct hashmap last_stacks; /* by tid */
	struct thread_counts thread_counts;
	struct handler handlers[3];
	struct consumer_forks forks;
	struct address_counts addresses; /* of a fork */
	u32_vec function_of;		 /* by location: locations__of_function(), plus one */
	u32_vec functions;		 /* of the current stack */
};

/* It also sets ->by_last_name and the depths of the session's filter. */
void hist__init(struct hist *hist);
struct consumer hist__consumer(struct hist *hist);
/* Call it before each recording of a series. */
void hist__forget_threads(struct hist *hist);
void hist__free(struct hist *hist);
