/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Merges the probe arguments that BPF programs have fetched into the raw data of their samples, so
 * that they read like arguments that the kernel fetched. It starts zeroed, and owns the programs
 * and their BPF ring buffer.
 */
#pragma once

#include "bpf/fetch-program.h"
#include "bpf/ringbuf.h"
#include "event/selection.h"
#include "filter/filter-match.h"

struct deferred_event {
	struct fetch_program program;
	const struct filter_node *filter; /* in place of the kernel's; may be NULL */
	u64 unmatched;			  /* samples that were left out for lack of their values */
};

struct deferred_values {
	VEC(struct deferred_event *) events;
	struct hashmap entries; /* struct entry_values, by the point of their probes */
	struct ringbuf ring;
	struct buf pieces; /* struct value_piece, whose samples may be yet to come */
};

/*
 * Loads a fetch program for the event of @options, if one of its @sites has a deferred fetch. It
 * takes over a filter that reads such a value. The entries of a return probe come before it.
 */
struct error *deferred_values__add(struct deferred_values *values, struct selection *selection,
				   struct event_options *options, const struct probe_def *sites,
				   size_t count);
/* Refuses such a filter, for an event that is only counted. */
struct error *deferred_values__check_filter(const struct event_options *options,
					    const struct probe_def *sites, size_t count);
/* Sets the samples' clock to the programs' CLOCK_MONOTONIC, and refuses options that conflict. */
struct error *deferred_values__adapt(const struct deferred_values *values,
				     struct sampling *sampling);
/* Rewrites the samples in @batch, which has just been drained, to hold their values. */
void deferred_values__fill(struct deferred_values *values, const struct event_list *events,
			   struct buf *batch);
u64 deferred_values__lost(const struct deferred_values *values, const struct event *event);
void deferred_values__close(struct deferred_values *values);
