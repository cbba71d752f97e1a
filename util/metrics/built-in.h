/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The metrics that need no tables, since the kernel names their events in sysfs. */
#pragma once

#include "base/vec.h"
#include "metrics/literals.h"
#include "vendor/entry.h"

typedef VEC(const struct vendor_metric *) metric_vec;

/* These append metrics that are in @arena. This one adds none if the PMU lacks the level. */
struct error *built_in_metrics__topdown(const char *pmu, u64 level, struct literals *literals,
					struct arena *arena, metric_vec *metrics);
struct error *built_in_metrics__transactions(struct arena *arena, metric_vec *metrics);
struct error *built_in_metrics__smi(struct arena *arena, metric_vec *metrics);
