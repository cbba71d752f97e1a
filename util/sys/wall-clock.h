/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Converts perf timestamps to CLOCK_REALTIME, for comparison with file times. It starts zeroed. */
#pragma once

#include <linux/perf_event.h>

#include "base/common.h"

struct wall_clock {
	u64 offset;   /* from the records' clock */
	u64 measured; /* when; 0 if never */
};

u64 wall_clock__at(struct wall_clock *clock, const struct perf_event_attr *attr, u64 time);
