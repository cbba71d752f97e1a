// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/stash.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/log.h"
#include "base/text.h"
#include "cache/store.h"
#include "data/format.h"

struct job {
	const char *origin;
	struct elf_file *file; /* NULL for the kernel */
	struct build_id id;
};

static struct error *store_vdso(const struct cache *cache, struct job job)
{
	AUTO_FREE char *cached = cache__find(cache, &job.id, CACHE_VDSO);

	return cached ? NULL :
			cache__store_bytes(cache, job.origin, &job.id, CACHE_VDSO, job.file->bytes);
}

static void store(const struct cache *cache, struct job job)
{
	if (!job.file)
		log__warn_error(cache__store_kallsyms(cache, &job.id));
	else if (streq(job.origin, VDSO_NAME) || streq(job.origin, VDSO32_NAME))
		log__warn_error(store_vdso(cache, job));
	else if (elf_file__is_unchanged(job.file))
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
		const struct build_id *id, struct elf_file *file)
{
	struct job job = { origin, file, *id };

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
