/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The value of --time. */
#pragma once

#include "data/recording.h"
#include "data/sample.h"

struct time_range {
	u64 first, last;
};

typedef VEC(struct time_range) time_range_vec;

/* Whether the value depends on when the recording starts and ends. */
bool time_ranges__are_relative(const char *text);
struct error *time_ranges__parse(time_range_vec *ranges, const char *text,
				 struct recording *recording);
/* Of a sample that stands for a span of time, leaves the part that is in the ranges, if any. */
void time_ranges__cut_span(const time_range_vec *ranges, struct sample *sample);
