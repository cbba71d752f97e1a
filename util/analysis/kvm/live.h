/* SPDX-License-Identifier: GPL-2.0-or-later */
/* kperf kvm stat live: a table for each interval, from the running kernel. */
#pragma once

#include "analysis/kvm/timing.h"
#include "measure/setup.h"

struct kvm_live_options {
	struct kvm_stat_options stat;
	u64 interval_ns;
	u64 iterations; /* 0 for no limit */
	bool is_json;
};

/* @setup is prepared, with the subject's tracepoints. */
struct error *kvm_live__run(struct measure_setup *setup, const struct kvm_live_options *options);
