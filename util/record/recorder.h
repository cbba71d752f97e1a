/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Writes what a source gives to a perf.data, and caches the binaries that it needs. */
#pragma once

#include "record/plan.h"

struct recorder_options {
	const char *output;
	bool skip_cache;
	const char *const *command_line; /* ours, for the header */
};

/* Prints the totals. A command's failure comes back as an error with just its status. */
struct error *recorder__run(struct plan *plan, const struct recorder_options *options);
