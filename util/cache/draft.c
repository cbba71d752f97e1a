// SPDX-License-Identifier: GPL-2.0-or-later
#include "cache/draft.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/file.h"
#include "cache/privacy.h"

#define DRAFTS CACHE_PRIVATE "/drafts"

struct error *cache__lock(const struct cache *cache, bool alone, int *lock)
{
	AUTO_CLOSE int drafts = -1;

	TRY(folder__open(cache, "", true, lock));
	privacy__protect_cache(cache, true);
	if (flock(*lock, alone ? LOCK_EX : LOCK_EX | LOCK_NB) == 0 &&
	    !failed(folder__open(cache, DRAFTS, false, &drafts)))
		folder__empty(drafts);
	if (!alone)
		flock(*lock, LOCK_SH);
	return NULL;
}

struct error *draft__open(struct draft *draft, const struct cache *cache)
{
	draft->cache = cache;
	TRY(folder__open(cache, DRAFTS, true, &draft->drafts));
	draft->name = folder__unique_name();
	if (mkdirat(draft->drafts, draft->name, 0755) ||
	    (draft->fd = openat(draft->drafts, draft->name,
				O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)) < 0)
		return error__system("cannot create a folder in %s/" DRAFTS, cache->root);
	return NULL;
}

struct error *draft__commit(struct draft *draft, const char *path)
{
	AUTO_ARENA struct arena arena = {};
	AUTO_CLOSE int parent = -1;

	TRY(folder__open(draft->cache, path__folder(&arena, path), true, &parent));
	if (renameat(draft->drafts, draft->name, parent, path__base(path)) == 0)
		free(take(draft->name));
	else if (errno != ENOTEMPTY && errno != EEXIST)
		return error__system("cannot create %s/%s", draft->cache->root, path);
	return NULL;
}

void draft__close(struct draft *draft)
{
	if (draft->name)
		folder__remove(draft->drafts, draft->name);
	free(draft->name);
	guard__close(&draft->fd);
	guard__close(&draft->drafts);
}

static bool remove_if_empty(const struct cache *cache, const char *path, struct arena *arena)
{
	AUTO_CLOSE int parent = -1;

	return !failed(folder__open(cache, path__folder(arena, path), false, &parent)) &&
	       unlinkat(parent, path__base(path), AT_REMOVEDIR) == 0;
}

struct error *cache__discard(const struct cache *cache, const char *path)
{
	AUTO_CLOSE int parent = -1, drafts = -1;
	AUTO_FREE char *hidden = folder__unique_name();
	AUTO_ARENA struct arena arena = {};
	const char *folder = path__folder(&arena, path);

	TRY(folder__open(cache, folder, false, &parent));

	/* Removal must work on a full disk too, with no room for the folder of drafts. */
	bool moved = !failed(folder__open(cache, DRAFTS, true, &drafts)) &&
		     renameat(parent, path__base(path), drafts, hidden) == 0;

	if (!(moved ? folder__remove(drafts, hidden) : folder__remove(parent, path__base(path))) &&
	    errno != ENOENT)
		return error__system("cannot remove %s/%s", cache->root, path);
	while (!streq(folder, ".") && remove_if_empty(cache, folder, &arena))
		folder = path__folder(&arena, folder);
	return NULL;
}
