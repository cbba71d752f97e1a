/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The files that -m and --module name. The kernel does not say which file a module came from, so
 * these are the only way to the lines and the __init symbols of one that is not installed.
 */
#pragma once

#include "probe/definition/request.h"

struct module_file {
	const char *path; /* absolute */
	struct build_id id;
};

typedef VEC(struct module_file) module_file_vec;

/* Appends those that have a build-id, with their paths in @arena. */
void module_files__list(const struct probe_request *request, struct arena *arena,
			module_file_vec *files);
/* Copies them to the cache, where the next build cannot replace them. A failure is a warning. */
void module_files__cache(const struct probe_request *request, const struct cache *cache);
