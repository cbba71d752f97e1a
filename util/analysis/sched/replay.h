/* SPDX-License-Identifier: GPL-2.0-or-later */
/* sched replay: turns the recorded tasks into a simulation, runs that and prints its times. */
#pragma once

#include "analysis/analysis.h"

#define REPEAT_FOREVER UINT64_MAX

struct error *sched_replay__run(struct analysis *analysis, u64 repeats);
