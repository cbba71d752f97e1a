/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * One ring buffer for each CPU, into which the perf events on that CPU write through
 * PERF_EVENT_IOC_SET_OUTPUT. It starts zeroed and owns all its descriptors.
 */
#pragma once

#include "base/error.h"
#include "base/vec.h"
#include "sys/ring.h"

struct cpu_ring {
	struct ring ring;
	int cpu; /* -1 for the ring buffer of a thread */
	int tid; /* that thread, or 0 */
};

struct ring_set {
	VEC(struct cpu_ring) all;
	/*
	 * The descriptor of each, to poll. It is a dummy event on our own process, since an event
	 * on the target would report POLLHUP from the target's exit on.
	 */
	int_vec fds;
	int_vec events; /* opened by ring_set__open_event() */
};

/* How many of this machine's pages hold @size bytes. */
size_t ring_set__pages(size_t size);
/*
 * The ring buffers take their clock, direction and watermark from @model. With @may_shrink, @pages
 * is halved until the limit on locked memory allows it. After a failure the set is empty.
 */
struct error *ring_set__open(struct ring_set *set, const struct perf_event_attr *model,
			     const int_vec *cpus, size_t pages, bool may_shrink);
/* The same with one for each thread that still runs. It reports POLLHUP once that has ended. */
struct error *ring_set__open_for_threads(struct ring_set *set, const struct perf_event_attr *model,
					 const int_vec *tids, size_t pages, bool may_shrink);
/*
 * Opens an event on each CPU for thread @tid, or for all tasks if that is -1, and sends its records
 * to the set. A CPU on which that fails is skipped; the first such failure is returned.
 */
struct error *ring_set__open_event(struct ring_set *set, const struct perf_event_attr *attr,
				   int tid);
/* Closes those events, and keeps the ring buffers. */
void ring_set__close_events(struct ring_set *set);
void ring_set__read_one(struct ring_set *set, size_t index, ring_reader *reader, void *context);
/* These consume the records of one CPU after another, so they are not in time order. */
void ring_set__read(struct ring_set *set, ring_reader *reader, void *context);
void ring_set__drain(struct ring_set *set, struct buf *out);
void ring_set__close(struct ring_set *set);
