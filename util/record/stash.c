// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/stash.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/log.h"
#include "cache/store.h"

struct job {
	const char *origin;
	struct elf_file *file;
};

static void store(const struct cache *cache, struct job job)
{
	if (elf_file__is_unchanged(job.file))
		log__warn_error(cache__store_elf(&(struct places){ .cache = cache }, job.origin,
						 job.file, false));
	else
		log__warn("%s was overwritten during the recording, and cannot be cached",
			  job.origin);
	elf_file__close(job.file);
}

static void *work(void *shared)
{
	const struct stash *stash = shared;
	struct job job;

	while (read(stash->queue[0], &job, sizeof(job)) == sizeof(job))
		store(stash->cache, job);
	return NULL;
}

void stash__add(struct stash *stash, const struct cache *cache, const char *origin,
		struct elf_file *file)
{
	struct job job = { origin, file };

	if (!stash->running && pipe2(stash->queue, O_CLOEXEC) == 0) {
		stash->cache = cache;
		stash->running = pthread_create(&stash->thread, NULL, work, stash) == 0;
		for (int i = 0; !stash->running && i < 2; i++)
			close(stash->queue[i]);
	}
	if (!stash->running || write(stash->queue[1], &job, sizeof(job)) != sizeof(job))
		store(cache, job);
}

void stash__finish(struct stash *stash)
{
	if (!stash->running)
		return;
	close(stash->queue[1]);
	pthread_join(stash->thread, NULL);
	close(stash->queue[0]);
	stash->running = false;
}
