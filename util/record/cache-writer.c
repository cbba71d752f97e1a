// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/cache-writer.h"

#include <errno.h>

#include "binary/store.h"
#include "cache/links.h"
#include "io/log.h"

/* Each queued file takes some 20 KB of memory, and one of the 65,000 mappings of vm.max_map_count.
 */
#define MAX_QUEUED 7000

struct queued_job {
	struct cache_job job;
	const struct cache *cache;
	sem_t *free_slots;
};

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
	return cache__store_elf(&(struct search_paths){ .cache = cache }, path, job->file,
				(struct store_options){});
}

static void run_job(void *context)
{
	AUTO_FREE struct queued_job *queued = context;

	sem_post(queued->free_slots);
	log__warn_error(store(queued->cache, &queued->job));
	elf_file__close(queued->job.file);
	free(queued->job.symbols);
}

void cache_writer__add(struct cache_writer *writer, const struct cache *cache, struct cache_job job)
{
	struct queued_job *queued = xmalloc(sizeof(*queued));

	if (!writer->is_started)
		sem_init(&writer->free_slots, 0, MAX_QUEUED);
	writer->is_started = true;
	while (sem_wait(&writer->free_slots) && errno == EINTR)
		continue;
	*queued = (struct queued_job){ job, cache, &writer->free_slots };
	pool__add(&writer->pool, run_job, queued);
}

void cache_writer__finish(struct cache_writer *writer)
{
	pool__close(&writer->pool);
	if (writer->is_started)
		sem_destroy(&writer->free_slots);
	writer->is_started = false;
}
