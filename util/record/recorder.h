/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Writes a source's records to a perf.data file, and caches the binaries that they refer to. */
#pragma once

#include "off-cpu/events.h"

/* When to finish one file and start the next. */
struct rotation {
	bool enabled, on_signal;
	u64 size, nanoseconds; /* 0 for never */
};

struct recorder_options {
	const char *output;
	bool skip_cache, kcore;
	bool caches_kernel_first; /* so that reading kallsyms delays no task that is measured */
	u64 compression;	  /* zstd's level; 0 for none */
	struct rotation rotation;
	struct off_cpu_options off_cpu;
	struct off_cpu_events *off_cpu_events; /* prepared, if those options are on */
	struct control *control;	       /* open */
	const char *const *command_line;       /* ours, for the header */
};

/* Parses --switch-output. It has the form of an option's callback. */
struct error *rotation__parse(void *rotation, const char *text);

/* Prints the totals. A command's failure comes back as an error with just its status. */
struct error *recorder__run(struct measure_setup *setup, const struct recorder_options *options);
