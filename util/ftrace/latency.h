/* SPDX-License-Identifier: GPL-2.0-or-later */
/* kperf ftrace latency: a histogram of the calls of functions, or of the spans between two events.
 */
#pragma once

#include "ftrace/histogram.h"
#include "ftrace/options.h"

/* @events is "FIRST,SECOND", or NULL for the functions of -T. */
struct error *ftrace_latency__run(struct ftrace_options *options, const char *events,
				  struct duration_histogram *histogram, bool is_json);
