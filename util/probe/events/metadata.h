/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What each lasting event was made from, kept under /run for as long as the kernel has it. */
#pragma once

#include "probe/definition/build.h"
#include "probe/events/registry.h"
#include "probe/spec/options.h"

struct probe_metadata {
	const char *spec;
	struct probe_options options;
	struct probe_build build;

	/* Which of the spec's events this is. */
	const char *wanted_name;
	const char *function; /* NULL if the name is enough */
	bool is_ambiguous;    /* even the function is not */
};

/*
 * Reads the origin of an event into @arena. Returns false if there is none, as for an event that
 * another tool has added or changed.
 */
bool probe_metadata__load(struct probe_metadata *metadata, const struct registry *registry,
			  const struct registered_probe *probe, struct arena *arena);
/* @name is GROUP:EVENT. The registry must have been opened since that was added. */
struct error *probe_metadata__save(const struct probe_metadata *metadata,
				   const struct registry *registry, const char *name);
/* Equal for origins with the same options. */
u64 probe_metadata__hash_options(const struct probe_metadata *metadata);
/* Removes the origins of events that no longer exist. */
void probe_metadata__remove_unused(const struct tracefs *tracefs);
