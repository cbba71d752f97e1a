// SPDX-License-Identifier: GPL-2.0-or-later
#include "cache/cache.h"

#include <unistd.h>

#include "base/text.h"
#include "io/file.h"
#include "io/trust.h"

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

void cache_preview__add(struct cache_preview *preview, const char *verb, const char *id,
			const char *path, const char *part)
{
	AUTO_FREE char *line =
		xasprintf("Would %s %s %s%s%s", verb, id, path, part ? " with " : "", part ?: "");

	intern__add_string(&preview->lines, line);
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

char *cache__entry_name(const char *origin, const struct build_id *id)
{
	return xasprintf("%s/%s", origin + strspn(origin, "/"), build_id__hex(id));
}

const char *cache__entry_origin(const char *entry, struct arena *arena)
{
	const char *dir = path__directory(arena, arena__printf(arena, "/%s", entry));
	const char *above = path__directory(arena, dir);

	if (streq(path__base(above), CACHE_VARIANTS))
		return path__directory(arena, above);
	return dir[0] && dir[1] == '[' && !strchr(dir + 1, '/') ? dir + 1 : dir;
}
