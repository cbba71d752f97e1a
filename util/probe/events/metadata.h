/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The spec, options and build of each persistent probe, in a file under /run/kperf/events. */
#pragma once

#include "probe/definition/build.h"
#include "probe/events/registry.h"
#include "probe/spec/options.h"

struct probe_metadata {
	const char *spec;
	struct probe_options options;
	struct probe_build build;
	const char *labels; /* as in probe-fields/probe-label.h; may be NULL */

	/* Which of the spec's events this is. */
	const char *wanted_name;
	const char *function; /* NULL if the name is enough */
	bool is_ambiguous;    /* even the function does not identify it */
};

/*
 * Reads the metadata of an event into @arena. Returns false if there is none, as for an event that
 * another tool has added or changed.
 */
bool probe_metadata__load(struct probe_metadata *metadata, const struct registry *registry,
			  const struct registered_probe *probe, struct arena *arena);
/* @name is GROUP:EVENT. The registry must have been opened since that was added. */
struct error *probe_metadata__save(const struct probe_metadata *metadata,
				   const struct registry *registry, const char *name);
/* Equal for events with the same options. */
u64 probe_metadata__hash_options(const struct probe_metadata *metadata);
/* Removes the files of events that no longer exist. */
void probe_metadata__remove_unused(const struct tracefs *tracefs);
