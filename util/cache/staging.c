// SPDX-License-Identifier: GPL-2.0-or-later
#include "cache/staging.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/text.h"
#include "cache/directory.h"
#include "io/file.h"

struct error *staging__open(struct staging *staging, const struct cache *cache)
{
	staging->cache = cache;
	TRY(cache_dir__open(cache, CACHE_STAGING, true, &staging->parent));
	staging->name = cache_dir__temp_name();
	if (mkdirat(staging->parent, staging->name, 0755) ||
	    (staging->fd = openat(staging->parent, staging->name,
				  O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)) < 0)
		return error__system("cannot create a folder in %s/" CACHE_STAGING, cache->root);
	return NULL;
}

struct error *staging__commit(struct staging *staging, const char *path)
{
	AUTO_ARENA struct arena arena = {};
	AUTO_CLOSE int parent = -1;

	TRY(cache_dir__open(staging->cache, path__directory(&arena, path), true, &parent));
	if (renameat(staging->parent, staging->name, parent, path__base(path)) == 0)
		free(take(staging->name));
	else if (errno != ENOTEMPTY && errno != EEXIST)
		return error__system("cannot create %s/%s", staging->cache->root, path);
	return NULL;
}

void staging__close(struct staging *staging)
{
	if (staging->name)
		cache_dir__remove(staging->parent, staging->name);
	free(staging->name);
	guard__close(&staging->fd);
	guard__close(&staging->parent);
}

bool cache__remove_if_empty(const struct cache *cache, const char *path)
{
	AUTO_FREE char *dir = xstrndup(path, path__base(path) - path);
	AUTO_CLOSE int parent = -1;

	return !failed(cache_dir__open(cache, dir, false, &parent)) &&
	       unlinkat(parent, path__base(path), AT_REMOVEDIR) == 0;
}

void cache__remove_empty_upwards(const struct cache *cache, const char *path)
{
	AUTO_ARENA struct arena arena = {};

	while (cache__remove_if_empty(cache, path))
		path = path__directory(&arena, path);
}

struct error *cache__discard(const struct cache *cache, int parent, const char *path)
{
	AUTO_FREE char *hidden = cache_dir__temp_name();
	AUTO_CLOSE int staging_dir = -1;

	/* Removal must also work on a full disk, where CACHE_STAGING cannot be created. */
	bool moved = !failed(cache_dir__open(cache, CACHE_STAGING, true, &staging_dir)) &&
		     renameat(parent, path__base(path), staging_dir, hidden) == 0;

	if (!(moved ? cache_dir__remove(staging_dir, hidden) :
		      cache_dir__remove(parent, path__base(path))) &&
	    errno != ENOENT)
		return error__system("cannot remove %s/%s", cache->root, path);
	return NULL;
}
