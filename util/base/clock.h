/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Clocks and conversions of time, in nanoseconds. */
#pragma once

#include <sys/time.h>
#include <time.h>

#include "base/common.h"

#define NSEC_PER_MSEC 1000000ULL

static inline u64 clock__read(int clock)
{
	struct timespec now = {};

	clock_gettime(clock, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

/* For measuring intervals. */
static inline u64 clock__now(void)
{
	return clock__read(CLOCK_MONOTONIC);
}

static inline u64 clock__from_timespec(struct timespec time)
{
	return time.tv_sec * 1000000000ULL + time.tv_nsec;
}

static inline u64 clock__from_timeval(struct timeval time)
{
	return time.tv_sec * 1000000000ULL + time.tv_usec * 1000ULL;
}

/* The local time as YYYYmmddHHMMSShh, as perf uses it in file names. The caller frees it. */
char *clock__timestamp(void);

/* An mtime comes from the coarse clock, so it may be this much earlier than the write. */
static inline u64 clock__file_time_lag(void)
{
	struct timespec tick = {};

	clock_getres(CLOCK_REALTIME_COARSE, &tick);
	return 2 * clock__from_timespec(tick);
}
