/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The options that change how a spec is resolved to sites and arguments. A plain value. */
#pragma once

#include "base/common.h"

struct probe_options {
	u64 max_probes;
	bool inlines;
	bool merge;
	bool inexact;	/* a probe that is known to miss or add hits is taken all the same */
	bool uretprobe; /* %return in a program is the kernel's return probe, whatever the risk */
	/* What a site does about a value that only other sites have. */
	enum {
		MISSING_IS_REFUSED,
		MISSING_IS_LEFT_OUT, /* those sites become another event, for a run that enables all
				      */
		MISSING_FAULTS
	} missing;
	bool force;
	const char *source_root; /* where sources are, if not where they were compiled */
};

#define PROBE_OPTION_DEFAULTS                      \
	{                                          \
		.max_probes = 128, .inlines = true \
	}
