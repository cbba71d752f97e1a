// SPDX-License-Identifier: GPL-2.0-or-later
#include "cache/cache.h"

#include <pwd.h>
#include <unistd.h>

#include "base/file.h"

static const char *home_folder(void)
{
	const char *home = getenv("HOME");
	const struct passwd *user = home && *home ? NULL : getpwuid(geteuid());

	return user ? user->pw_dir : home && *home ? home : NULL;
}

struct error *cache__open(struct cache *cache)
{
	const char *home = home_folder();

	cache->root = home ? xasprintf("%s/.debug", home) : NULL;
	return NULL;
}

void cache__close(struct cache *cache)
{
	free(take(cache->root));
}

char *cache__link_path(const struct cache *cache, const struct build_id *id)
{
	struct build_id_text hex = build_id__format(id);

	return xasprintf("%s/" CACHE_LINKS "/%.2s/%s", cache->root, hex.text, hex.text + 2);
}

char *cache__find(const struct cache *cache, const struct build_id *id, const char *file)
{
	if (!cache->root || !id->size)
		return NULL;

	AUTO_FREE char *link = cache__link_path(cache, id);
	AUTO_FREE char *path = xasprintf("%s/%s", link, file);
	struct stat st;

	if (file__exists(path))
		return take(path);
	/* Before 4.8, perf stored the file itself where the folder is now. */
	if (!streq(file, CACHE_PROBES) && stat(link, &st) == 0 && S_ISREG(st.st_mode))
		return take(link);
	return NULL;
}
