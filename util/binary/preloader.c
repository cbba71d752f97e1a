// SPDX-License-Identifier: GPL-2.0-or-later
#include "binary/preloader.h"

#define MAX_THREADS 8

struct load_job {
	struct dso *dso;
	const struct dso_context *context;
	bool loads_debuginfo;
};

static void load(void *context)
{
	const struct load_job *job = context;

	dso__load(job->dso, job->context);
	if (job->loads_debuginfo)
		dso__debuginfo(job->dso, job->context);
}

void preloader__start(struct preloader *preloader, const struct dso_context *context)
{
	size_t threads = dso_context__limit_threads(context, MAX_THREADS);

	preloader->context = threads > 1 ? context : NULL;
	preloader->pool.max_threads = min(pool__cpu_count(), threads);
	preloader->pool.avoids_caller = true;
}

void preloader__add(struct preloader *preloader, struct dso *dso)
{
	if (!preloader->context || (dso->kind != DSO_FILE && dso->kind != DSO_KERNEL) ||
	    hashmap__get(&preloader->added, dso->index))
		return;
	hashmap__set(&preloader->added, dso->index, true);

	struct load_job *job = arena__alloc(&preloader->jobs, sizeof(*job));

	*job = (struct load_job){ dso, preloader->context,
				  preloader->loads_debuginfo && dso->kind == DSO_FILE };
	if (!pool__try_add(&preloader->pool, load, job))
		preloader->context = NULL;
}

void preloader__stop(struct preloader *preloader)
{
	pool__cancel(&preloader->pool);
	pool__close(&preloader->pool);
	arena__free(&preloader->jobs);
	hashmap__free(&preloader->added);
	preloader->context = NULL;
	preloader->loads_debuginfo = false;
}
