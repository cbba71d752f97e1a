/* SPDX-License-Identifier: GPL-2.0-or-later */
/* sched timehist: a line for each context switch, and a summary of each task's runs. */
#pragma once

#include "analysis/sched/timehist-lines.h"

struct error *sched_timehist__run(struct analysis *analysis,
				  const struct timehist_options *options);
