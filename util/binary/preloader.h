/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Loads the symbols of user files on a second thread, while the replay that will want them goes on.
 * It starts zeroed, and must be stopped before a dso is freed.
 */
#pragma once

#include "binary/dso.h"

struct preloader {
	const struct dso_context *context; /* NULL unless it runs */
	pthread_t thread;
	pthread_mutex_t lock;
	pthread_cond_t has_news;
	VEC(struct dso *) waiting;
	bool is_stopping;
};

/* It does nothing where a thread cannot help, or would mix up messages. */
void preloader__start(struct preloader *loader, const struct dso_context *context);
void preloader__add(struct preloader *loader, struct dso *dso);
void preloader__stop(struct preloader *loader);
