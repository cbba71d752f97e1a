/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Puts the values that BPF programs have fetched into the samples of their events, so that a reader
 * cannot tell them from the kernel's. It starts zeroed, and owns the programs and their ring.
 */
#pragma once

#include "bpf/fetch-program.h"
#include "bpf/ringbuf.h"
#include "event/selection.h"

struct deferred_event {
	struct fetch_program program;
	u64 unmatched; /* samples that were left out for lack of their values */
};

struct deferred_values {
	VEC(struct deferred_event *) events;
	struct ringbuf ring;
	struct buf pieces; /* whose samples may be yet to come */
};

/* Gives the event of @options a program, if one of its @sites has a deferred fetch. */
struct error *deferred_values__add(struct deferred_values *values, struct selection *selection,
				   struct event_options *options, const struct probe_def *sites,
				   size_t count);
/* Chooses the programs' clock for the samples, and refuses options that rule the programs out. */
struct error *deferred_values__adapt(const struct deferred_values *values,
				     struct sampling *sampling);
/* @batch has just been drained. */
void deferred_values__fill(struct deferred_values *values, const struct event_list *events,
			   struct buf *batch);
u64 deferred_values__lost(const struct deferred_values *values, const struct event *event);
void deferred_values__close(struct deferred_values *values);
