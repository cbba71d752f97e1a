/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Runs lock contention, lock report and lock info, on a recording or live. */
#pragma once

#include "analysis/analysis.h"
#include "analysis/lock/table.h"
#include "measure/preset.h"

struct lock_options {
	struct lock_stats_options stats;
	struct lock_table_options table;
	u64 holder_entries; /* of the BPF ring buffer */
};

/* What lock record measures on the running kernel. */
struct preset lock__preset(void);
/* It opens and finishes the analysis. */
struct error *lock__read(struct analysis *analysis, const struct lock_options *options);
/* Measures until the @command or the target ends, and then prints. */
struct error *lock__measure(struct analysis *analysis, const struct lock_options *options,
			    struct measure_setup *setup, const char *const *command);
