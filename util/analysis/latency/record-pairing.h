/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Pairs entries with returns from the probes' samples, where BPF cannot do that in the kernel. It
 * starts zeroed except for ->values, and owns the rest.
 */
#pragma once

#include "analysis/latency/values.h"

/* The fields of spec/call-step.h in one probe's event; NULL for those that it lacks. */
struct frame_fields {
	const struct format_field *base, *offset, *copy, *goroutine, *top;
};

struct record_pairing {
	struct value_printer *values;

	VEC(struct frame_fields) fields; /* by probe */
	VEC(u32_vec) probes;		 /* by event, in the order in which they take a sample */
	struct hashmap pending;		 /* struct sampled_call, by the hash of its frame or key */
	s32 own_pid;
	u64 without_room; /* calls beyond the plan's ->max_pending */
	u64 without_key;  /* starts of spans whose key could not be read */
	u64 across_gaps;  /* calls that were left out because records were lost */
};

/* Sets the events up for sampling. */
struct error *record_pairing__open(struct record_pairing *pairing);
struct consumer record_pairing__consumer(struct record_pairing *pairing);
/* Counts the calls in progress as unfinished. */
void record_pairing__finish(struct record_pairing *pairing);
void record_pairing__free(struct record_pairing *pairing);
