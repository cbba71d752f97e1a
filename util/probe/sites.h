/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The addresses that a spec means. Their strings live as long as the target. */
#pragma once

#include "probe/spec.h"
#include "probe/target.h"

struct probe_options {
	u64 max_probes;
	bool merge;
	bool force;
};

#define PROBE_OPTION_DEFAULTS     \
	{                         \
		.max_probes = 128 \
	}

struct site {
	u64 address;			 /* as the target's symbols have it */
	const char *function;		 /* the name that matched, as the file has it */
	const struct raw_symbol *symbol; /* that it was found by, if any */
	u64 offset;			 /* from ->symbol */
};

typedef VEC(struct site) site_vec;

/* The error's code is ENOENT if the target has nothing of that name. */
struct error *sites__find(struct probe_target *target, const struct probe_spec *spec,
			  const struct probe_options *options, site_vec *sites);
