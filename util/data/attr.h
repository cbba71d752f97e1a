/* SPDX-License-Identifier: GPL-2.0-or-later */
/* struct perf_event_attr: reading it from a file, naming its event, and printing it. */
#pragma once

#include "base/buf.h"
#include "base/cursor.h"
#include "data/format.h"

/* An event that the kernel defines the same way on every machine. */
struct generic_event {
	u32 type;
	u64 config;
	const char *name, *alias;
};

/* Ends with a NULL name. */
extern const struct generic_event generic_events[];

/* Reads an attr of any size; fields that kperf does not know are dropped. */
void attr__read(struct cursor stored, struct perf_event_attr *attr);
/* The smallest PERF_ATTR_SIZE_VER* that holds the fields in use: old readers refuse larger ones. */
u32 attr__smallest_size(const struct perf_event_attr *attr);

/* With several kinds of core, the high half of a generic event's config is its PMU's type; else 0.
 */
static inline u32 attr__extended_type(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE ?
		       attr->config >> 32 :
		       0;
}

/* A name for an event that was stored without one. The caller frees it. */
char *attr__name(const struct perf_event_attr *attr);
/* Appends "FIELD<equals>VALUE" for each field that is set, joined by commas. */
void attr__describe(const struct perf_event_attr *attr, const char *equals, struct buf *out);

/* Enumerates the PERF_TYPE_HW_CACHE configs (cache, operation, result) from 0. */
#define CACHE_EVENT_COUNT (PERF_COUNT_HW_CACHE_MAX * 6)

static inline u64 attr__cache_event_config(u32 number)
{
	return number / 6 | number / 2 % 3 << 8 | number % 2 << 16;
}

/* The name of a cache event such as L1-dcache-load-misses, or NULL. The caller frees it. */
char *attr__cache_event_name(u64 config);
