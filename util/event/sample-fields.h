/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a sample holds: the part of an attr that the sampling options ask for. */
#pragma once

#include <linux/perf_event.h>

#include "event/sampling.h"

/* Refuses options that contradict each other. */
struct error *sample_fields__check(const struct sampling *sampling);
/* All but the stack, the period, and the fields that every event of a recording has. */
void sample_fields__add(struct perf_event_attr *attr, const struct sampling *sampling);
/* Call it after sample_fields__add(). */
void sample_fields__add_stacks(struct perf_event_attr *attr, const struct sampling *sampling);
