/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A thread that only copies the ring buffers into a queue in memory, so that they do not overflow
 * while earlier records are being written, resolved or printed. It starts zeroed.
 */
#pragma once

#include "io/event-loop.h"
#include "measure/rings.h"

struct drain_thread {
	struct rings *rings; /* NULL unless it runs */
	int ready;	     /* an eventfd, readable while records are queued */
	struct event_thread thread;
	pthread_mutex_t lock; /* protects the ring buffers and the members below */
	pthread_cond_t has_room;
	struct buf records;
	u64 max_queued;
	int consumer_tid; /* gets LOWEST_NICE if it falls behind; or 0 */
	bool is_stopping;
};

/*
 * With @is_urgent it runs under SCHED_FIFO, and renices the caller if that falls behind. Both are
 * best effort.
 */
struct error *drain_thread__start(struct drain_thread *drain, struct rings *rings, bool is_urgent);
/* Replaces @batch by the queued records and those that are still in the ring buffers. */
void drain_thread__take(struct drain_thread *drain, struct buf *batch);
void drain_thread__stop(struct drain_thread *drain);
