/* SPDX-License-Identifier: GPL-2.0-or-later */
/* kperf kvm stat report: one table for a whole recording. */
#pragma once

#include "analysis/analysis.h"
#include "analysis/kvm/timing.h"

/* Opens and finishes the @analysis. */
struct error *kvm_report__run(struct analysis *analysis, const struct kvm_stat_options *options);
