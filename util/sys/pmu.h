/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The event sources that the kernel describes in sysfs. $SYSFS_PATH stands for /sys, as in perf. */
#pragma once

#include <linux/perf_event.h>

#include "base/error.h"
#include "base/text.h"

const char *sysfs__root(void);

/* These append sorted names, copied into @arena. */
void pmu__list(struct arena *arena, string_vec *pmus);
void pmu__list_events(const char *pmu, struct arena *arena, string_vec *events);
void pmu__list_terms(const char *pmu, struct arena *arena, string_vec *terms);
void pmu__list_capabilities(const char *pmu, struct arena *arena, string_vec *names);

/* A file of its caps directory, or NULL. The caller frees it. */
char *pmu__capability(const char *pmu, const char *name);
bool pmu__type(const char *pmu, u32 *type);
/* The terms that a named event stands for, or NULL. The caller frees them. */
char *pmu__event(const char *pmu, const char *event);
bool pmu__has_event(const char *pmu, const char *event);
/* A named event's "unit" or "scale", or NULL. The caller frees it. */
char *pmu__event_property(const char *pmu, const char *event, const char *property);
/* Puts a term's value in its bits of the attr. The error's code is ENOENT for an unknown term. */
struct error *pmu__set_term(const char *pmu, const char *term, u64 value,
			    struct perf_event_attr *attr);
/* The CPUs that its events belong on, or NULL for any. The caller frees the list. */
char *pmu__cpus(const char *pmu);

/* Whether it is that of a CPU's cores, and so counts the generic hardware events. */
bool pmu__is_core(const char *pmu);
/* Whether it is one of several kinds of core, even if Intel's others are offline. */
bool pmu__is_hybrid(const char *pmu);
/* Whether it counts for a package or a device, whichever task runs. */
bool pmu__is_uncore(const char *pmu);
/* Appends those with a CPU online: several on a hybrid CPU or big.LITTLE, none without counters. */
void pmu__list_cores(struct arena *arena, string_vec *pmus);
