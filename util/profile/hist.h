/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The consumer that counts samples for a report, by their event, their sort keys and their stack.
 * table.h makes rows of that. It starts zeroed except for its first group of members, and owns the
 * rest.
 */
#pragma once

#include "data/thread-state.h"
#include "profile/columns.h"
#include "profile/counts.h"

struct hist {
	struct session *session;
	const struct columns *columns;
	bool has_stacks;
	bool children;	 /* a sample counts for its callers too */
	bool by_address; /* call graphs tell apart the addresses in a function */
	size_t max_stack;

	VEC(const struct column *) sample_keys;
	struct sample_values values;
	struct counts counts; /* a key is the event, and then the value of each sample key */
	u32_vec key;
	u64 time_in[THREAD_STATE_COUNT]; /* of the event that has states */
};

/* It also sets ->by_last_name and ->depth of the session's filter. */
void hist__init(struct hist *hist);
struct consumer hist__consumer(struct hist *hist);
void hist__free(struct hist *hist);
