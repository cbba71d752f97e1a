/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the events mean that have the same name on every machine. */
#pragma once

#include "base/arena.h"

struct description {
	const char *brief, *more; /* either may be NULL */
};

/* Of a hardware, software or tool event. */
struct description description__of_name(const char *name);
/* Of a PERF_TYPE_HW_CACHE config that has a name. */
struct description description__of_cache_event(u64 config, struct arena *arena);
