// SPDX-License-Identifier: GPL-2.0-or-later
#include "cache/aliases.h"

#include <fcntl.h>

#include "cache/directory.h"
#include "io/file.h"

static bool next_pair(struct cursor *at, struct cache_alias *pair)
{
	return (pair->alias = cursor__string(at)) && (pair->origin = cursor__string(at));
}

struct error *aliases__add(const struct cache *cache, const struct build_id *id, const char *alias,
			   const char *origin)
{
	AUTO_CLOSE int dir = -1, fd = -1;
	AUTO_BUF struct buf known = {}, added = {};
	AUTO_FREE char *path = xasprintf("%s/" CACHE_ALIASES "/%s", cache->root, build_id__hex(id));
	struct cache_alias pair;

	if (cache->preview)
		return NULL;
	TRY(cache_dir__open(cache, CACHE_ALIASES, true, &dir));
	fd = openat(dir, path__base(path), O_RDWR | O_APPEND | O_CREAT | O_NOFOLLOW | O_CLOEXEC,
		    0600);
	if (fd < 0)
		return error__system("cannot open %s", path);
	TRY(file__read_fd(fd, path, &known));
	for (struct cursor at = cursor__of(known.data, known.len); next_pair(&at, &pair);)
		if (streq(pair.alias, alias) && streq(pair.origin, origin))
			return NULL;
	buf__add(&added, alias, strlen(alias) + 1);
	buf__add(&added, origin, strlen(origin) + 1);
	return file__write_all(fd, added.data, added.len, path);
}

void aliases__read(const struct cache *cache, struct arena *arena, cache_alias_vec *aliases)
{
	const char *dir = arena__printf(arena, "%s/" CACHE_ALIASES, cache->root);
	AUTO_VEC string_vec ids = {};

	error__free(cache->root ? file__list_directory(dir, arena, &ids) : NULL);
	vec__for_each(id, &ids) {
		AUTO_BUF struct buf text = {};
		struct cache_alias pair = { .id = *id };

		error__free(file__read(arena__printf(arena, "%s/%s", dir, *id), &text));
		for (struct cursor at =
			     cursor__of(arena__copy(arena, text.data, text.len), text.len);
		     next_pair(&at, &pair);)
			vec__push(aliases, pair);
	}
}
