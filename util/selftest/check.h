/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A check measures a workload, and compares what it sees with what the workload did. */
#pragma once

#include "selftest/measurement.h"
#include "selftest/requirements.h"

struct selftest {
	const char *name;
	struct error *(*run)(struct measurement *measurement);
	unsigned int requirements;
	const char *remedy; /* what to look at or change if it fails */
};

/* Each table ends with {}. */
extern const struct selftest event_checks[], probe_checks[], stack_checks[], symbol_checks[],
	bpf_checks[];
