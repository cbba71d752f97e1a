/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The command to measure: a child that waits, before its exec, until it is told to go. */
#pragma once

#include "base/error.h"

struct workload {
	const char *name;
	int pid;     /* 0 if there is none, or once it has been reaped */
	int channel; /* a byte sent starts it; it answers with an errno if the exec fails */
	int wait_status;
};

/* With @keep_stdout_free its output goes to standard error. */
struct error *workload__prepare(struct workload *workload, const char *const *argv,
				bool keep_stdout_free);
/* Returns once the exec has happened, or has failed. */
struct error *workload__start(struct workload *workload);
/* Reaps it if it has ended. */
bool workload__has_ended(struct workload *workload);
/* Ends it with SIGTERM, and with SIGKILL if that is not obeyed. Accepts a zeroed workload. */
void workload__stop(struct workload *workload);
/* What a shell would put in $?. */
int workload__exit_status(const struct workload *workload);
