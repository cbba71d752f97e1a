/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Runs one check, by default in a child, so that a crash or a hang fails only that check. */
#pragma once

#include "selftest/check.h"

enum verdict {
	VERDICT_FAILED,
	VERDICT_OK,
	VERDICT_SKIPPED
};

struct outcome {
	enum verdict verdict;
	char reason[1024]; /* for a check that has passed, what it found */
	int signal;	   /* that interrupted it, or 0 */
};

struct runner_options {
	unsigned int verbose;
	bool dont_fork;
};

/* The error is for a signal, with the status to exit with, or for a child that cannot be made. */
struct error *selftest__run(const struct selftest *check, const struct runner_options *options,
			    struct outcome *outcome);
