/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The changes that kperf buildid-cache makes. Each says what it did in verbose lines. */
#pragma once

#include "base/buf.h"
#include "cache/list.h"

struct manager {
	const struct cache *cache;
	int namespace_pid; /* paths are as this process sees them; 0 for our own view */
	bool dry_run;
	struct cache_list list; /* read by the first removal; see manager__release() */
};

/* Works on several files at once. Reports each failure, and returns false if there was any. */
bool manager__add_all(struct manager *manager, const string_vec *paths);
struct error *manager__update(struct manager *manager, const char *path);
struct error *manager__remove(struct manager *manager, const char *path);
struct error *manager__purge(struct manager *manager, const char *path);
/* UINT64_MAX is no limit. Appends a line for each entry that goes in a dry run, and a total. */
struct error *manager__prune(struct manager *manager, u64 max_size, u64 max_age, struct buf *out);
struct error *manager__purge_all(struct manager *manager, struct buf *out);
/* Frees the list and releases its lock. */
void manager__release(struct manager *manager);
