/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * All that a comparison needs of one recording. It outlives the recording and the session that it
 * was read with. It starts zeroed and owns all of it.
 */
#pragma once

#include "base/hashmap.h"
#include "profile/blocks.h"

/* The kernel cuts the name of a command. */
#define COMM_LENGTH 15

/* A symbol's cell starts with its privilege level. */
#define LEVEL_LENGTH strlen("[.] ")

struct run_binary {
	const char *name; /* as a report shows it */
	struct build_id id;
	bool is_program, is_kernel;
	bool is_missing;
	bool has_symbols;	  /* a whole table of them */
	u64 samples, nameless;	  /* of all events */
	struct hashmap functions; /* samples, by the hash of a stable name */
	u32 paired;		  /* its index in struct binary_pairs */
};

struct run_row {
	u32 event, binary;
	bool is_nameless;
	const char *cells; /* the text of each key column, with its terminator */
	struct weight weight;
};

struct run_block {
	struct run_row row; /* that of its function, without a weight */
	const char *function, *range;
	u64 start, end; /* offsets in the function */
	struct block_cycles cycles;
};

struct run_key {
	const char *name, *title;
};

static inline const char *run_key__without_level(const struct run_key *key, const char *cell)
{
	return streq(key->name, "symbol") ? cell + LEVEL_LENGTH : cell;
}

/* A name in --comms, --dsos or --symbols. */
struct filter_name {
	const char *option, *name;
	bool has_matched;
};

struct diff_run {
	const char *path;
	struct stat stat;
	struct event_list events;
	weight_vec totals; /* by event */
	VEC(struct run_key) keys;
	VEC(struct run_row) rows;
	VEC(struct run_block) blocks;
	VEC(struct run_binary) binaries;
	VEC(struct filter_name) filter_names;
	bool has_filter, is_cut_short, was_interrupted;
	bool may_show_hidden; /* its keys include the values of tracepoints */
	u64 samples, lost;    /* in the whole recording */
	struct arena arena;
};

typedef VEC(struct diff_run) diff_run_vec;

struct run_options {
	const char *sort; /* the keys, as -s has them */
	bool relative;	  /* totals leave out what the filter hid */
	bool reads_blocks;
	bool dumps; /* print each record */
};

/* Of the session's open recording, which must be whole in memory for blocks and dumps. */
struct error *diff_run__read(struct diff_run *run, struct session *session,
			     const struct run_options *options);
void diff_run__free(struct diff_run *run);
void diff_runs__free(diff_run_vec *runs);
