/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Gives each definition a free event name. The caller sets the first three members and zeroes the
 * rest.
 */
#pragma once

#include "base/hashmap.h"
#include "base/intern.h"
#include "probe/definition/definition.h"
#include "probe/events/registry.h"

struct namer {
	const struct registry *registry; /* NULL if only this batch matters */
	bool force;
	bool is_private; /* the kernel gets other names, so only those of BPF programs can clash */
	struct intern_table names;	      /* GROUP:EVENT, given in this batch */
	VEC(const struct probe_def *) owners; /* by name */
	struct intern_table freed;	      /* by deletions in this batch */
	struct hashmap by_event_number;
};

#define AUTO_NAMER GUARD(namer__free)

/* Sets ->event. The error's code is EEXIST for a clash. */
struct error *namer__propose(struct namer *namer, struct probe_defs *defs, struct probe_def *def);
/* Marks the name as taken. Returns false if an earlier site of the event has done so. */
bool namer__confirm(struct namer *namer, const struct probe_def *def);
void namer__free(struct namer *namer);
