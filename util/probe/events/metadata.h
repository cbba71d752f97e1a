/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What each lasting event was made from, kept under /run for as long as the kernel has it. */
#pragma once

#include "probe/definition/build.h"
#include "probe/events/registry.h"
#include "probe/spec/options.h"

struct probe_origin {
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
bool probe_origin__load(struct probe_origin *origin, const struct registry *registry,
			const struct registered_probe *probe, struct arena *arena);
/* @name is GROUP:EVENT. The registry must have been opened since that was added. */
struct error *probe_origin__save(const struct probe_origin *origin, const struct registry *registry,
				 const char *name);
/* Equal for origins with the same options. */
u64 probe_origin__hash_options(const struct probe_origin *origin);
/* Removes the origins of events that no longer exist. */
void probe_origin__sweep(const struct tracefs *tracefs);
