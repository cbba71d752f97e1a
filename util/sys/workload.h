/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The command to measure: a forked child that waits before its exec until workload__start(). */
#pragma once

#include "base/error.h"
#include "sys/background.h"
#include "sys/signals.h"

struct workload_options {
	bool keep_stdout_free; /* its output goes to standard error */
	bool follow_children;  /* it is not over while its background processes are busy */
};

/* It starts zeroed. */
struct workload {
	const char *name;
	int pid;     /* 0 if there is none, or once it has been reaped */
	int channel; /* a byte sent starts it; it answers with an errno if the exec fails */
	u64 started; /* 0 until its exec */
	int wait_status;
	bool was_signalled; /* it has had a signal that asks it to end */
	struct background background;
	struct foreground foreground; /* known once it has ended */
};

struct error *workload__prepare(struct workload *workload, const char *const *argv,
				struct workload_options options);
/* Returns once the exec has happened, or has failed. */
struct error *workload__start(struct workload *workload);
/* Reaps all that has ended, and says whether the command has. */
bool workload__has_ended(struct workload *workload);
/* Whether it has ended, and so has what it left running; see background.h. */
bool workload__is_over(struct workload *workload);
/* For each signal that asks us to end. One from the terminal has reached the command too. */
void workload__note_signal(struct workload *workload, int number, bool from_terminal);
/*
 * Asks it to end, unless it has been asked, and waits. A further SIGINT kills it, and another
 * signal ends the wait. Accepts a zeroed workload.
 */
void workload__stop(struct workload *workload, const struct signals *signals);
/* Whether it has failed within a short time, before doing any real work. */
bool workload__failed_at_start(const struct workload *workload);
/* What a shell would put in $?. */
int workload__exit_status(const struct workload *workload);
