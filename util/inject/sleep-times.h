/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * inject --sched-stat: replaces each sample of a sched_stat event by the last switch away from its
 * task, with the delay for a period. It starts zeroed.
 */
#pragma once

#include "inject/rewrite.h"

struct sleep_times {
	const struct recording *recording;
	VEC(struct sleep_event) events; /* by the index of the event */
	struct hashmap switches;	/* by tid: a struct record, which it owns */
	u64 unmatched;			/* delays whose switch was not recorded */
};

/* Fails if the recording lacks the events. */
struct error *sleep_times__init(struct sleep_times *times, const struct recording *recording);
struct record_editor sleep_times__editor(struct sleep_times *times);
void sleep_times__warn(const struct sleep_times *times);
void sleep_times__free(struct sleep_times *times);
