/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Finds the tasks that lost their perf events: the kernel removes those when a task executes a
 * set-user-ID, set-group-ID or unreadable program. Its PERF_RECORD_COMM for the exec is then
 * followed by PERF_RECORD_EXIT with no PERF_RECORD_MMAP between. It starts zeroed.
 */
#pragma once

#include "data/records.h"
#include "event/target.h"
#include "sys/ring-set.h"

struct setuid_watch {
	struct hashmap mapped; /* by task: the time of its latest mapping */
	struct hashmap execs;  /* by task: its struct pending_exec, if no mapping has followed */
	bool records_were_lost;

	/* Only for a run that takes no samples, and so has no such records of its own. */
	struct event_list events;
	struct ring_set rings;
};

/* Takes any record, in any order. */
void setuid_watch__note(struct setuid_watch *watch, const struct record *record);
/* Opens a dummy event for those records on a workload before its exec. It is best effort. */
void setuid_watch__attach(struct setuid_watch *watch, const struct target *target, int pid);
/* Reads that event's records. Call it when any of ->rings is readable, and at the end. */
void setuid_watch__drain(struct setuid_watch *watch);
bool setuid_watch__has_lost_task(const struct setuid_watch *watch);
/* An error if any task was lost, or with @inexact a warning. */
struct error *setuid_watch__enforce(const struct setuid_watch *watch, bool inexact);
void setuid_watch__close(struct setuid_watch *watch);
