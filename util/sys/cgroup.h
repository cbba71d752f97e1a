/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Control groups, by their names in the hierarchy that has the perf_event controller. */
#pragma once

#include "base/error.h"

/* Its directory, which may not exist. The caller frees it. */
char *cgroup__path(const char *name);
/* Moves the calling thread there, or with @whole_process all threads. */
struct error *cgroup__enter(const char *name, bool whole_process);
