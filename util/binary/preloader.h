/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Loads the symbols of user files on other threads, while the replay that will want them goes on.
 * It starts zeroed, and must be stopped before a dso is freed.
 */
#pragma once

#include "base/pool.h"
#include "binary/dso.h"

struct preloader {
	const struct dso_context *context; /* NULL unless it runs */
	bool loads_debuginfo;		   /* of user files too; it is set after the start */
	struct pool pool;
	struct arena jobs;
	struct hashmap added; /* by the index of the dso */
};

/* It does nothing if dso_context__limit_threads() allows only one. */
void preloader__start(struct preloader *preloader, const struct dso_context *context);
void preloader__add(struct preloader *preloader, struct dso *dso);
void preloader__stop(struct preloader *preloader);
