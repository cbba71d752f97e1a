/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Prints the counts that stat record, kperf's or perf's, has stored. */
#pragma once

#include "data/recording.h"
#include "stat/lines.h"

/* @aggregation is NULL for the one that was recorded. The counts go to standard error. */
struct error *stat_report__print(struct recording *recording, const enum aggregation *aggregation,
				 const struct count_layout *layout);
