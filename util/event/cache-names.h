/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The older spellings of hardware cache events, such as l1d-read-miss for L1-dcache-load-misses. */
#pragma once

#include "base/text.h"

/* Appends those of a PERF_TYPE_HW_CACHE config, in @arena. Its usual name may be among them. */
void cache_event__spellings(u64 config, struct arena *arena, string_vec *names);
/* Whether @name is one of them, in any case. */
bool cache_event__is_spelled(u64 config, const char *name);
