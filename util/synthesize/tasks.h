/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Synthesizes FORK, COMM and MMAP2 records from /proc, for processes that are already running. */
#pragma once

#include "base/error.h"
#include "data/records.h"

/* What is synthesized, and how. Zeroed, they are the defaults. */
struct synthesis_options {
	bool skips_tasks, skips_mappings, skips_cgroups, skips_bpf;
	u64 threads;
	u64 timeout_ms; /* for reading the mappings of one process; 0 for none */
};

/* Parses --synth. It has the form of an option's callback. */
struct error *synthesis_options__parse_kinds(void *options, const char *text);

/*
 * Covers their threads and executable mappings, and the other mappings and the namespaces if the
 * @tracking event follows those.
 */
void tasks__synthesize(const struct record_maker *maker, const int_vec *pids,
		       const struct perf_event_attr *tracking,
		       const struct synthesis_options *options);
