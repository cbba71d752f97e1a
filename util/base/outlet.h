/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Standard output for a command that prints a great deal: a second thread writes one buffer while
 * the next is filled. It starts zeroed.
 */
#pragma once

#include <pthread.h>
#include <semaphore.h>

#include "base/buf.h"

/* Small enough to stay in the processor's cache. */
#define OUTLET_BATCH (256 << 10)

struct outlet {
	pthread_t thread;
	sem_t filled, emptied;
	bool is_running;
	struct buf batch; /* empty to stop the thread */
	struct error *error;
};

#define AUTO_OUTLET GUARD(outlet__close)

/* Takes the contents of @out. The error may be that of an earlier write. */
struct error *outlet__send(struct outlet *outlet, struct buf *out);
/* Returns when @out and all before it have been written. */
struct error *outlet__finish(struct outlet *outlet, struct buf *out);
void outlet__close(struct outlet *outlet);

static inline struct error *outlet__send_if_full(struct outlet *outlet, struct buf *out)
{
	return out->len >= OUTLET_BATCH ? outlet__send(outlet, out) : NULL;
}
