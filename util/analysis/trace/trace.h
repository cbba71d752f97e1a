/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The two ways to trace system calls: as they happen, and from a recording. */
#pragma once

#include "analysis/trace/options.h"
#include "measure/setup.h"
#include "measure/source.h"
#include "output/live-output.h"
#include "replay/options.h"

/* How long a line may wait before it is printed. */
#define TRACE_LATENCY_MS 40

/* @path is that of -o, or NULL. Then the output is standard output, or standard error. */
struct error *trace__open_output(const char *path, bool prefers_stderr, struct live_output *output);
/* Warns if the trace is empty because -D or --switch-on never let it start. */
void trace__warn_of_switch(const struct event_switch *switches);
void trace__warn_of_delay(const struct source *source);
/* The setup has had measure_setup__prepare(), and for system calls syscall_events__add(). */
struct error *trace__measure(const struct trace_options *options, struct measure_setup *setup);
struct error *trace__read(const struct trace_options *options, const struct session_options *input);
