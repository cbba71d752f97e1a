/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The processes that a command leaves running when it exits. With PR_SET_CHILD_SUBREAPER they
 * become our children, which tells them from all others. It starts zeroed.
 */
#pragma once

#include "base/vec.h"

/* How often to ask whether they have ended. */
#define BACKGROUND_CHECK_MS 100

/* What the command itself did. */
struct foreground {
	const char *name;
	char comm[16]; /* at its end */
	u64 time, cpu_time;
	bool has_failed;
	bool only_forked; /* it ran no other program, in its own place or as a child to wait for */
};

struct background {
	bool is_adopting;
	int_vec earlier_children; /* which are not the command's */
	bool is_daemon;
	u64 checked;	/* when /proc was last scanned; 0 if never */
	u64 idle_since; /* they have hardly run since this time */
	u64 cpu_time;	/* theirs, at that time */
	bool is_over;
	bool ended_idle; /* the time since ->idle_since is not part of the run */
};

/* Call it before the command is forked. */
void background__adopt(struct background *background);
/*
 * For a command that has exited: whether its background processes have exited too, or have been
 * idle for a second. If the command only launched a daemon, being idle does not end the wait.
 */
bool background__is_over(struct background *background, const struct foreground *command);
void background__close(struct background *background);
