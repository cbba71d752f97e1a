/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Writes what a source gives to a perf.data, and caches the binaries that it needs. */
#pragma once

#include "record/selection.h"

struct recorder_options {
	const char *output;
	size_t ring_pages;
	bool skip_cache;
	const char *const *command_line; /* ours, for the header */
};

struct recorder_result {
	u64 wakeups, bytes, samples;
	u64 lost, throttles;
	int exit_status;
};

/* @selection is configured, and @target resolved. */
struct error *recorder__run(struct selection *selection, struct target *target,
			    const struct recorder_options *options, struct recorder_result *result);
