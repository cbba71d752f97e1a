/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What each thread counted, from the READ records of record -s. It starts zeroed. */
#pragma once

#include "base/intern.h"
#include "data/recording.h"

struct thread_id {
	s32 pid, tid;
};

struct thread_counts {
	struct intern_table threads; /* of struct thread_id, in the order of their first records */
	VEC(u64) values;	     /* by thread, and then by event */
};

struct error *thread_counts__add(struct thread_counts *counts, const struct recording *recording,
				 const struct record *record);
void thread_counts__free(struct thread_counts *counts);
