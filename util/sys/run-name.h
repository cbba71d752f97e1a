/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The name of what a run puts into tracefs: kperf_PID_STARTTIME. It clashes with no other, and
 * tells a later run whether its owner is gone.
 */
#pragma once

#include "base/common.h"

/* The caller frees it. NULL if no such process is running. */
char *run_name__of(long pid);
/* Whether it is such a name, and its process has ended. */
bool run_name__is_left_over(const char *name);
