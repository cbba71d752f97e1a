// SPDX-License-Identifier: GPL-2.0-or-later
#include "symbol/loader.h"

static struct dso *wait_for_dso(struct loader *loader, size_t done)
{
	pthread_mutex_lock(&loader->lock);
	while (done == loader->waiting.len && !loader->is_stopping)
		pthread_cond_wait(&loader->has_news, &loader->lock);

	struct dso *dso = loader->is_stopping ? NULL : loader->waiting.items[done];

	pthread_mutex_unlock(&loader->lock);
	return dso;
}

static void *load_all(void *shared)
{
	struct loader *loader = shared;
	struct dso *dso;

	for (size_t done = 0; (dso = wait_for_dso(loader, done)); done++)
		dso__load(dso, loader->context);
	return NULL;
}

void loader__start(struct loader *loader, const struct dso_context *context)
{
	if (loader->context || !dso_context__allows_threads(context))
		return;
	*loader = (struct loader){ context, .lock = PTHREAD_MUTEX_INITIALIZER,
				   PTHREAD_COND_INITIALIZER };
	if (pthread_create(&loader->thread, NULL, load_all, loader))
		loader->context = NULL;
}

void loader__add(struct loader *loader, struct dso *dso)
{
	if (!loader->context || dso->kind != DSO_FILE)
		return;
	pthread_mutex_lock(&loader->lock);
	vec__push(&loader->waiting, dso);
	pthread_cond_signal(&loader->has_news);
	pthread_mutex_unlock(&loader->lock);
}

void loader__stop(struct loader *loader)
{
	if (!loader->context)
		return;
	pthread_mutex_lock(&loader->lock);
	loader->is_stopping = true;
	pthread_cond_signal(&loader->has_news);
	pthread_mutex_unlock(&loader->lock);
	pthread_join(loader->thread, NULL);
	vec__free(&loader->waiting);
	loader->context = NULL;
}
