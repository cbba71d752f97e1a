/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Pairs and counts calls in the kernel. Only new values of --by and slow calls come out as samples.
 * It starts zeroed except for ->values, and owns the rest.
 */
#pragma once

#include "analysis/latency/maps.h"
#include "analysis/latency/values.h"
#include "bpf/map-walk.h"
#include "measure/source.h"
#include "measure/task-filter.h"

struct taken_count {
	struct count_key key;
	struct duration_sum sum;
};

struct bpf_pairing {
	struct value_printer *values;

	struct pairing_maps maps;
	int_vec fds;		    /* of the maps and the programs */
	int barrier;		    /* a map of maps: an update waits for all running programs */
	struct map_taker takers[2]; /* of the counts */
	struct task_filter filter;
	int_vec programs, prefaults; /* by event; 0 for none */
	struct event *output;	     /* NULL if no message is ever sent */
	u32 state;		     /* as in the map */
	VEC(struct taken_count) taken;
	/* By hash. The older ones are dropped unless they are sent again, or a pending call has
	 * them. */
	struct hashmap labels, older_labels;
	bool older_are_unused;

	struct pairing_counters counters;
	u64 unlabelled; /* calls whose message with the values of --by was lost */
};

/* Loads the programs. If that fails, nothing else has changed. */
struct error *bpf_pairing__load(struct bpf_pairing *pairing);
/* Then sets the events up. */
struct error *bpf_pairing__select(struct bpf_pairing *pairing);
/* Between source__open() and source__start(). */
struct error *bpf_pairing__start(struct bpf_pairing *pairing, const struct source *source);
struct consumer bpf_pairing__consumer(struct bpf_pairing *pairing);
/* Takes the counts out of the kernel. The last time, timing stops. */
struct error *bpf_pairing__take(struct bpf_pairing *pairing, bool is_last);
/* Adds them to the table, once all samples from before that have been replayed. */
void bpf_pairing__add_to_table(struct bpf_pairing *pairing);
void bpf_pairing__close(struct bpf_pairing *pairing);
