/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The consumer that sums memory samples by cache line, and within each line by offset and by the
 * chosen keys. It starts zeroed except for its first group of members, and owns the rest.
 */
#pragma once

#include "analysis/c2c/accesses.h"
#include "analysis/c2c/options.h"
#include "resolve/data-address.h"

/* The samples of a line, or of one row under it. */
struct line_sums {
	struct accesses *accesses; /* those of a single sample are in ->kinds, and shared */
	u64 last_physical;
	u64 physical_changes; /* how often a sample's physical address was not the last one's */
	int_vec memory_nodes; /* of those addresses */
};

struct cache_line {
	struct line_sums sums;
	u64 address;	       /* as its first sample had it */
	const struct dso *dso; /* or NULL */
	s32 pid;
	u64 period;
	u32_vec rows; /* after cache_lines__rank(): those to show, in order */
};

/* What is not among the chosen keys is 0. It has no padding, so it can be hashed. */
struct line_row_key {
	u64 ip;
	u32 line, offset;
	s32 pid;
	u32 task, location, dso;
};

struct cpu_accesses {
	s32 cpu;
	u64 contended, stores;
};

enum latency_kind {
	LATENCY_REMOTE,
	LATENCY_LOCAL,
	LATENCY_OTHER_LOAD,
	LATENCY_KINDS,
};

struct line_row {
	struct line_row_key key;
	struct line_sums sums;
	u32 location;		     /* of its first sample */
	struct data_symbol variable; /* likewise, if the options ask for it */
	struct weight latencies[LATENCY_KINDS];
	VEC(struct cpu_accesses) cpus; /* sorted */
};

struct cache_lines {
	struct session *session;
	const struct c2c_options *options;
	struct counts *stacks; /* gets each sample by the key (0, row); may be NULL */

	u32 line_size;
	struct intern_table line_ids, row_keys;
	VEC(struct cache_line) lines;
	VEC(struct line_row) rows;
	struct accesses total;
	struct hashmap kinds; /* from a data source to the accesses of one sample */
	struct arena arena;   /* has all accesses */

	/* The rest is set by cache_lines__rank(). */
	struct accesses shared; /* of the lines that had any HITM or peer */
	size_t shared_count;
	u32_vec ranked; /* the lines to show, worst first */
};

struct consumer cache_lines__consumer(struct cache_lines *all);
void cache_lines__rank(struct cache_lines *all);
void cache_lines__free(struct cache_lines *all);

/* The count that a display ranks by. */
enum access_count c2c_display__count(enum c2c_display display);
