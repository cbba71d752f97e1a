// SPDX-License-Identifier: GPL-2.0-or-later
#include "cache/cache.h"

#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "base/trust.h"
#include "cache/fetch.h"
#include "cache/folder.h"
#include "cache/privacy.h"
#include "cli/config.h"
#include "data/format.h"

static char *choose_root(const struct setting *setting)
{
	const char *home = home_folder(), *root = getenv(CACHE_VARIABLE);

	if (!root || !*root)
		root = setting && *setting->value ? setting->value : "~/" CACHE_IN_HOME;
	if (streq(root, "/dev/null") || (starts_with(root, "~/") && !home))
		return NULL;
	return starts_with(root, "~/") ? xasprintf("%s%s", home, root + 1) : xstrdup(root);
}

/* The cache says which probes to place and which files to parse, so root uses only its own. */
struct error *cache__check_root(const char *root)
{
	struct stat link = {}, st = {};

	if (geteuid())
		return NULL;
	/* They stay zeroed if it is yet to be made. */
	lstat(root, &link);
	stat(root, &st);
	if (!trust__owner(&link) || !trust__owner(&st) || trust__is_planted(root, 0))
		return error__new("root does not use the cache %s, which is another user's", root);
	if (S_ISDIR(st.st_mode) && st.st_mode & S_IWOTH)
		return error__new("root does not use the cache %s, which anyone may write to",
				  root);
	return NULL;
}

struct error *cache__open(struct cache *cache, const char *debuginfod)
{
	AUTO_CONFIG struct config config = {};

	TRY(config__load(&config));

	const struct setting *limit = config__get(&config, "buildid.max-size");

	if (limit && !text__to_size(limit->value, &cache->max_size))
		return error__new("%s: buildid.max-size is '%s', not a size such as 500M or 2G",
				  limit->origin, limit->value);
	cache->root = choose_root(config__get(&config, "buildid.dir"));

	struct error *distrust = cache->root ? cache__check_root(cache->root) : NULL;

	if (distrust)
		free(take(cache->root));
	log__warn_error(error__append(distrust, "; name another with --buildid-dir"));
	privacy__protect_cache(cache, false);
	clock_gettime(CLOCK_REALTIME_COARSE, &cache->opened);
	return debuginfod ? fetcher__open(debuginfod, &cache->fetcher) : NULL;
}

void cache__close(struct cache *cache)
{
	free(take(cache->root));
	fetcher__close(take(cache->fetcher));
}

char *cache__link_name(const struct build_id *id)
{
	struct build_id_text hex = build_id__format(id);

	return xasprintf(CACHE_LINKS "/%.2s/%s", hex.text, id->size > 1 ? hex.text + 2 : "_");
}

char *cache__link_path(const struct cache *cache, const struct build_id *id)
{
	AUTO_FREE char *name = cache__link_name(id);

	return xasprintf("%s/%s", cache->root, name);
}

char *cache__linked_entry(const struct cache *cache, const struct build_id *id)
{
	AUTO_FREE char *link = cache->root && id->size ? cache__link_path(cache, id) : NULL;
	AUTO_FREE char *target = link ? file__read_link(link) : NULL;
	const char *entry;

	if (!target || !skip_prefix(target, "../../", &entry))
		return NULL;
	return xstrdup(entry + strspn(entry, "/"));
}

void cache__mark_used(const struct cache *cache, const char *entry)
{
	AUTO_CLOSE int fd = -1;

	if (entry && !failed(folder__open(cache, entry, false, &fd)))
		futimens(fd, NULL);
}

char *cache__find(const struct cache *cache, const struct build_id *id, const char *file)
{
	if (!cache->root || !id->size)
		return NULL;

	AUTO_FREE char *link = cache__link_path(cache, id);
	AUTO_FREE char *path = xasprintf("%s/%s", link, file);
	struct stat st;

	if (file__exists(path)) {
		AUTO_FREE char *entry = cache__linked_entry(cache, id);

		cache__mark_used(cache, entry);
		return take(path);
	}
	/* Before 4.8, perf stored the file itself where the folder is now. */
	if (!streq(file, CACHE_PROBES) && stat(link, &st) == 0 && S_ISREG(st.st_mode))
		return take(link);
	if (!streq(file, CACHE_KALLSYMS))
		return NULL;

	/* The link may have passed to a vmlinux, but only kallsyms has the modules. */
	AUTO_FREE char *displaced =
		xasprintf("%s/" KERNEL_NAME "/%s/%s", cache->root, build_id__hex(id), file);

	return file__exists(displaced) ? take(displaced) : NULL;
}
