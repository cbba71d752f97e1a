/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * kperf buildid-cache --remove, --purge, --purge-all and --prune. The first two also remove the
 * indexes and dwz files that nothing else needs. They print each failure and go on, and return
 * false if there was any.
 */
#pragma once

#include "buildid-cache/operands.h"

/* @lists has the values of the option. */
bool buildid_cache__remove(const struct path_view *view, const string_vec *lists);
bool buildid_cache__purge(const struct path_view *view, const string_vec *lists);

struct error *buildid_cache__purge_all(const struct cache *cache);
/* UINT64_MAX is no limit. Appends a line with the total to @out. */
struct error *buildid_cache__prune(const struct cache *cache, u64 max_size, u64 max_age,
				   struct buf *out);
