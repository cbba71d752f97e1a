/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The names that tasks are going to get, for a filter that must judge a sample before they come.
 * It starts zeroed, and its names point into the records.
 */
#pragma once

#include "data/recording.h"
#include "machine/thread.h"

struct task_change {
	s32 pid, tid;
	u32 next;	  /* of the same tid, plus one */
	const char *comm; /* NULL for a fork or an exit */
};

struct names_ahead {
	VEC(struct task_change) all; /* in time order */
	size_t passed;
	struct hashmap next_of; /* by tid: the first that has not been passed, plus one */
};

/* Reads them anew from the records of a pass that is about to start. */
void names_ahead__read(struct names_ahead *ahead, struct recording *recording);
/* The pass tells of each record but samples. */
void names_ahead__pass(struct names_ahead *ahead, const struct record *record);
/* The next name that the thread takes, or with @last its last. NULL if it takes no more. */
const char *names_ahead__find(const struct names_ahead *ahead, const struct thread *thread,
			      bool last);
void names_ahead__free(struct names_ahead *ahead);
