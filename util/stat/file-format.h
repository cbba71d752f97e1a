/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The records of perf stat record. Documentation/formats.md has their layouts. */
#pragma once

#include "stat/topology.h"

#define STAT_RECORD_THREAD_MAP 73
#define STAT_RECORD_CPU_MAP 74
#define STAT_RECORD_CONFIG 75
#define STAT_RECORD_COUNT 76
#define STAT_RECORD_ROUND 77
#define STAT_FEATURE 19

#define STAT_THREAD_NAME_SIZE 16
/* The attr of duration_time and its like in perf 7. Its config is as enum tool_event. */
#define STAT_TYPE_TOOL 0xfffffffe

enum {
	STAT_UPDATE_UNIT,
	STAT_UPDATE_SCALE
};

enum {
	STAT_CONFIG_AGGREGATION,
	STAT_CONFIG_INTERVAL,
	STAT_CONFIG_SCALE,
	STAT_CONFIG_COUNT
};

enum {
	STAT_ROUND_INTERVAL,
	STAT_ROUND_FINAL
};

/* The value of STAT_CONFIG_AGGREGATION. */
static inline u64 aggregation__code(enum aggregation aggregation)
{
	static const u8 codes[] = {
		[PER_CPU] = 0,	[AGGREGATE_ALL] = 1, [PER_SOCKET] = 2, [PER_DIE] = 3,
		[PER_CORE] = 4, [PER_THREAD] = 5,    [PER_NODE] = 7
	};

	return codes[aggregation];
}
