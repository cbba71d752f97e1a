/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The processes that a command leaves running when it ends. We adopt them, so that they can be told
 * from all others. It starts zeroed.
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
	int_vec strangers; /* the children that we had before */
	bool is_daemon;
	u64 checked;	/* when they were last looked at; 0 if never */
	u64 idle_since; /* they have hardly run since this time */
	u64 cpu_time;	/* theirs, at that time */
	bool is_over;
	bool ended_idle; /* the run has gone on since then for nothing */
};

/* It comes before the command's fork. */
void background__adopt(struct background *background);
/*
 * For a command that has ended: whether these have ended too, or have been idle for a second. If
 * the command did nothing but start them, they are its work, and being idle does not count.
 */
bool background__is_over(struct background *background, const struct foreground *command);
void background__close(struct background *background);
