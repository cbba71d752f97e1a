// SPDX-License-Identifier: GPL-2.0-or-later
#include "binary/preloader.h"

static struct dso *wait_for_dso(struct preloader *loader, size_t done)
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
	struct preloader *loader = shared;
	struct dso *dso;

	for (size_t done = 0; (dso = wait_for_dso(loader, done)); done++)
		dso__load(dso, loader->context);
	return NULL;
}

void preloader__start(struct preloader *loader, const struct dso_context *context)
{
	if (loader->context || !dso_context__allows_threads(context))
		return;
	*loader = (struct preloader){ context, .lock = PTHREAD_MUTEX_INITIALIZER,
				      PTHREAD_COND_INITIALIZER };
	if (pthread_create(&loader->thread, NULL, load_all, loader))
		loader->context = NULL;
}

void preloader__add(struct preloader *loader, struct dso *dso)
{
	if (!loader->context || dso->kind != DSO_FILE)
		return;
	pthread_mutex_lock(&loader->lock);
	vec__push(&loader->waiting, dso);
	pthread_cond_signal(&loader->has_news);
	pthread_mutex_unlock(&loader->lock);
}

void preloader__stop(struct preloader *loader)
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
