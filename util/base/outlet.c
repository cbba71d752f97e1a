// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/outlet.h"

#include <fcntl.h>
#include <unistd.h>

static void wait_for(sem_t *semaphore)
{
	while (sem_wait(semaphore))
		continue;
}

static void *write_batches(void *shared)
{
	struct outlet *outlet = shared;

	for (wait_for(&outlet->filled); outlet->batch.len; wait_for(&outlet->filled)) {
		outlet->error = buf__flush(&outlet->batch);
		sem_post(&outlet->emptied);
	}
	return NULL;
}

static bool start(struct outlet *outlet)
{
	/* With the usual 64 KiB, the two ends of a pipe mostly wait for each other. */
	fcntl(STDOUT_FILENO, F_SETPIPE_SZ, 4 * OUTLET_BATCH);
	sem_init(&outlet->filled, 0, 0);
	sem_init(&outlet->emptied, 0, 1);
	return outlet->is_running =
		       pthread_create(&outlet->thread, NULL, write_batches, outlet) == 0;
}

struct error *outlet__send(struct outlet *outlet, struct buf *out)
{
	if (!out->len || (!outlet->is_running && !start(outlet)))
		return buf__flush(out);
	wait_for(&outlet->emptied);
	if (outlet->error) {
		sem_post(&outlet->emptied);
		return take(outlet->error);
	}

	struct buf spare = outlet->batch;

	outlet->batch = *out;
	*out = spare;
	sem_post(&outlet->filled);
	return NULL;
}

static void stop(struct outlet *outlet)
{
	if (!outlet->is_running)
		return;
	wait_for(&outlet->emptied);
	sem_post(&outlet->filled);
	pthread_join(outlet->thread, NULL);
	outlet->is_running = false;
}

struct error *outlet__finish(struct outlet *outlet, struct buf *out)
{
	stop(outlet);
	return take(outlet->error) ?: buf__flush(out);
}

void outlet__close(struct outlet *outlet)
{
	stop(outlet);
	error__free(outlet->error);
	buf__free(&outlet->batch);
}
