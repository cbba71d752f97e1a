/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The table of kperf kvm stat, in perf's layout or as JSON. */
#pragma once

#include "analysis/kvm/timing.h"
#include "output/rows.h"

/* The values of --event, by enum kvm_subject. */
extern const char *const kvm_subject_names[];

struct error *kvm_table__print(const struct kvm_timing *timing, struct rows *rows);
