/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The kernel takes a task's counters away when it runs a set-user-ID or set-group-ID program, or
 * one that it may not read. Its records then show an exec and an exit with no mapping between them.
 * This finds such tasks. It starts zeroed.
 */
#pragma once

#include "data/records.h"
#include "event/target.h"
#include "sys/ring-set.h"

struct setuid_watch {
	struct hashmap mapped; /* by task: the time of its latest mapping */
	struct hashmap execs;  /* by task: its struct bare_exec, if no mapping has followed */
	bool records_were_lost;

	/* Only for a run that takes no samples, and so has no such records of its own. */
	struct event_list events;
	struct ring_set rings;
};

/* Takes any record, in any order. */
void setuid_watch__note(struct setuid_watch *watch, const struct record *record);
/* Has the kernel make the records, for a command before its exec. It is best effort. */
void setuid_watch__attach(struct setuid_watch *watch, const struct target *target, int pid);
/* Takes those that it has made. Call it when any of ->rings is readable, and at the end. */
void setuid_watch__drain(struct setuid_watch *watch);
bool setuid_watch__has_lost_task(const struct setuid_watch *watch);
/* An error if any task was lost, or with @inexact a warning. */
struct error *setuid_watch__enforce(const struct setuid_watch *watch, bool inexact);
void setuid_watch__close(struct setuid_watch *watch);
