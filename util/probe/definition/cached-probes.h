/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Probes whose definitions already exist: SDT markers, and those in the probe cache. */
#pragma once

#include "cache/probe-file.h"
#include "probe/definition/definition.h"
#include "probe/spec/spec.h"
#include "probe/target/target.h"

/* These append to the current spec of @defs. The error's code is ENOENT for an unknown probe. */
struct error *cached_probes__add_named(struct probe_defs *defs, struct probe_target *target,
				       const struct probe_spec *spec);
struct error *cached_probes__add_by_spec(struct probe_defs *defs, struct probe_target *target,
					 const struct probe_spec *spec);

/* Appends the cached binaries that have a marker matching the spec, and are still in place. */
void cached_probes__find_binaries(const struct cache *cache, const struct probe_spec *spec,
				  struct arena *arena, string_vec *paths);

/* Stores the definitions of a spec, from number @first on, with the target's entry. */
struct error *cached_probes__store(struct probe_target *target, const struct probe_spec *spec,
				   const struct probe_defs *defs, size_t first);
/* @only may be NULL, or limits these to one build. */
struct error *cached_probes__list(const struct cache *cache, const char *filter,
				  const struct probe_target *only, struct buf *out);
struct error *cached_probes__drop(const struct cache *cache, const char *filter,
				  const struct probe_target *only);
