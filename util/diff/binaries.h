/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Which binaries of different runs are the same code: by their names, their names without versions,
 * their build-ids or their functions. It starts zeroed, and borrows the runs.
 */
#pragma once

#include "diff/run.h"
#include "profile/pairing.h"

struct binary_pair {
	/* From the first run of each side that has it; either may be NULL. */
	const struct run_binary *sides[SIDE_COUNT];
	bool has_several_builds;
	const struct diff_run *last_run; /* that has it */
};

struct binary_pairs {
	VEC(struct binary_pair) all;
	struct intern_table names, stable_names;
	u32_vec by_name;
	VEC(u32_vec) by_stable_name;
};

/* Sets ->paired of the run's binaries. No two of one run are ever the same. */
void binary_pairs__add(struct binary_pairs *pairs, struct diff_run *run, enum side side);
void binary_pairs__free(struct binary_pairs *pairs);

/* The newest name. */
static inline const char *binary_pair__name(const struct binary_pair *pair)
{
	return (pair->sides[SIDE_NEW] ?: pair->sides[SIDE_OLD])->name;
}

static inline bool binary_pair__is_renamed(const struct binary_pair *pair)
{
	return pair->sides[SIDE_OLD] &&
	       !streq(pair->sides[SIDE_OLD]->name, binary_pair__name(pair));
}
