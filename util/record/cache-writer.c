// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/cache-writer.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/log.h"
#include "cache/links.h"
#include "cache/store.h"

#define QUEUE_SIZE (1 << 20)

static struct error *store_vdso(const struct cache *cache, const struct cache_job *job)
{
	AUTO_FREE char *cached = cache__find(cache, &job->id, CACHE_VDSO);

	return cached ? NULL :
			cache__store_bytes(cache, job->dso->key.path, &job->id, CACHE_VDSO,
					   job->file->bytes);
}

static struct error *store(const struct cache *cache, const struct cache_job *job)
{
	const char *path = job->dso->key.path;

	if (job->dso->kind == DSO_KERNEL)
		return cache__store_kallsyms(cache, &job->id);
	if (job->symbols)
		return cache__store_bytes(cache, job->dso->short_name, &job->id, CACHE_KALLSYMS,
					  cursor__of(job->symbols, strlen(job->symbols)));
	if (!job->file)
		return NULL;
	if (job->dso->kind == DSO_VDSO)
		return store_vdso(cache, job);
	if (!elf_file__is_unchanged(job->file))
		return error__new("%s was overwritten during the recording, and cannot be cached",
				  path);
	return cache__store_elf(&(struct places){ .cache = cache }, path, job->file, false);
}

static void run_job(const struct cache *cache, struct cache_job job)
{
	log__warn_error(store(cache, &job));
	elf_file__close(job.file);
	free(job.symbols);
}

static void *work(void *shared)
{
	const struct cache_writer *writer = shared;
	struct cache_job job;

	while (read(writer->queue[0], &job, sizeof(job)) == sizeof(job))
		run_job(writer->cache, job);
	return NULL;
}

void cache_writer__add(struct cache_writer *writer, const struct cache *cache, struct cache_job job)
{
	if (!writer->running && pipe2(writer->queue, O_CLOEXEC) == 0) {
		/* While this is full, new mappings wait to be looked at. */
		fcntl(writer->queue[1], F_SETPIPE_SZ, QUEUE_SIZE);
		writer->cache = cache;
		writer->running = pthread_create(&writer->thread, NULL, work, writer) == 0;
		for (int i = 0; !writer->running && i < 2; i++)
			close(writer->queue[i]);
	}
	if (!writer->running || write(writer->queue[1], &job, sizeof(job)) != sizeof(job))
		run_job(cache, job);
}

void cache_writer__finish(struct cache_writer *writer)
{
	if (!writer->running)
		return;
	close(writer->queue[1]);
	pthread_join(writer->thread, NULL);
	close(writer->queue[0]);
	writer->running = false;
}
