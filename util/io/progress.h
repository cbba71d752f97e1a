/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A progress bar on standard error, if that is a terminal, after a delay. It starts zeroed. */
#pragma once

#include "base/common.h"

#define PROGRESS_UNKNOWN_TOTAL UINT64_MAX /* the amounts are then bytes */

struct progress {
	const char *label; /* NULL while there is nothing to show */
	u64 done, total;
	u64 due; /* when it is next drawn */
	bool is_drawn;
};

/* Starts a step. The wait before the first drawing is counted from the first step. */
void progress__start(struct progress *progress, const char *label, u64 total);
void progress__add(struct progress *progress, u64 amount);
/* Erases the bar. */
void progress__end(struct progress *progress);
