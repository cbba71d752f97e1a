/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Unpacks a tar file, which may be compressed, with libarchive. */
#pragma once

#include "cache/cache.h"
#include "io/progress.h"

/*
 * Unpacks into the root of @into. A member that could lead out of it is refused. Messages call the
 * file @name. @progress may be NULL.
 */
struct error *tarball__unpack(const char *path, const char *name, const struct cache *into,
			      struct progress *progress);
