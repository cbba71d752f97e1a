/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The kernel takes a task's counters away when it runs a set-user-ID or set-group-ID program, or
 * one that it may not read, and reports that as the task's exit. This finds such tasks. It starts
 * zeroed.
 */
#pragma once

#include "data/event.h"
#include "sys/ring.h"
#include "sys/workload.h"

struct setuid_watch {
	struct ring ring; /* has the names that the command's process takes while it is measured */
	int fd;
	char lost[16]; /* the name of a task that was lost, or empty */
};

/* It comes before the command's exec. Without memory to spare it watches nothing. */
void setuid_watch__open(struct setuid_watch *watch, int pid);
/* For an EXIT record, as soon as it has come: a process that is still at work has not ended. */
void setuid_watch__check_exit(struct setuid_watch *watch, const struct record *record);
/* For a command that has been reaped. It closes the watch but keeps its findings. */
void setuid_watch__check_command(struct setuid_watch *watch, const struct workload *workload);
/* An error if any task was lost, or with @inexact a warning. */
struct error *setuid_watch__enforce(const struct setuid_watch *watch, bool inexact);
void setuid_watch__close(struct setuid_watch *watch);
