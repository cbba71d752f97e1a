/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A look-ahead over COMM, FORK and EXIT records, for a --comms filter that must decide on a sample
 * before its thread's COMM arrives. It starts zeroed, and its names point into the records.
 */
#pragma once

#include "data/recording.h"
#include "machine/thread.h"

struct task_change {
	s32 pid, tid;
	u32 next;	  /* of the same tid, plus one */
	const char *comm; /* NULL for a fork or an exit */
};

struct future_comms {
	VEC(struct task_change) all; /* in time order */
	size_t passed;
	struct hashmap next_of; /* by tid: the first that has not been passed, plus one */
};

/* Reads them anew from the records of a pass that is about to start. */
void future_comms__read(struct future_comms *future, struct recording *recording);
/* Call it for each replayed record other than a sample. */
void future_comms__advance(struct future_comms *future, const struct record *record);
/* The next name that the thread takes, or with @last its last. NULL if it takes no more. */
const char *future_comms__find(const struct future_comms *future, const struct thread *thread,
			       bool last);
void future_comms__free(struct future_comms *future);
