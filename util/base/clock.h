/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The time. */
#pragma once

#include <time.h>

#include "base/common.h"

static inline u64 clock__read(int clock)
{
	struct timespec now = {};

	clock_gettime(clock, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

/* Nanoseconds, for measuring intervals. */
static inline u64 clock__now(void)
{
	return clock__read(CLOCK_MONOTONIC);
}

/* The local time as YYYYmmddHHMMSShh, in which perf names things. The caller frees it. */
char *clock__stamp(void);
