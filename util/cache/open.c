// SPDX-License-Identifier: GPL-2.0-or-later
#include "cache/open.h"

#include "base/text.h"
#include "cache/debuginfod.h"
#include "cache/privacy.h"
#include "io/log.h"

static char *choose_root(const char *option, const struct setting *setting)
{
	const char *home = home_directory(), *root = option ?: getenv(CACHE_VARIABLE);

	if (!root || !*root)
		root = setting && *setting->value ? setting->value : "~/" CACHE_IN_HOME;
	if (streq(root, "/dev/null") || (starts_with(root, "~/") && !home))
		return NULL;
	return starts_with(root, "~/") ? xasprintf("%s%s", home, root + 1) : xstrdup(root);
}

struct error *cache__open(struct cache *cache, struct global_options *globals,
			  const char *debuginfod)
{
	struct config *config = &globals->config;

	TRY(config__load(config));

	const struct setting *limit = config__get(config, "buildid.max-size");

	if (limit && !text__to_size(limit->value, &cache->max_size))
		return error__new("%s: buildid.max-size is '%s', not a size such as 500M or 2G",
				  limit->origin, limit->value);
	cache->root = choose_root(globals->buildid_dir, config__get(config, "buildid.dir"));

	struct error *untrusted = cache->root ? cache__check_root(cache->root) : NULL;

	if (untrusted)
		free(take(cache->root));
	log__warn_error(error__append(untrusted, "; name another with --buildid-dir"));
	privacy__protect_cache(cache, false);
	clock_gettime(CLOCK_REALTIME_COARSE, &cache->opened);
	return debuginfod ? fetcher__open(debuginfod, &cache->fetcher) : NULL;
}

void cache__close(struct cache *cache)
{
	free(take(cache->root));
	fetcher__close(take(cache->fetcher));
}
