/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A thread that does nothing but empty the rings into memory, so that they do not fill while the
 * records before are being written, resolved or printed. It starts zeroed.
 */
#pragma once

#include "base/event-loop.h"
#include "measure/rings.h"

struct drain_thread {
	struct rings *rings; /* NULL unless it runs */
	int ready;	     /* readable while records wait */
	struct event_thread thread;
	pthread_mutex_t lock; /* over the rings and these: */
	pthread_cond_t has_room;
	struct buf records;
	u64 max_queued;
	int consumer_tid; /* the thread whose priority is raised if it falls behind; or 0 */
	bool is_stopping;
};

/* With @is_urgent it runs ahead of ordinary tasks, where that is allowed. */
struct error *drain_thread__start(struct drain_thread *drain, struct rings *rings, bool is_urgent);
/* Replaces @batch by all that has come since the last time, in the rings too. */
void drain_thread__take(struct drain_thread *drain, struct buf *batch);
void drain_thread__stop(struct drain_thread *drain);
