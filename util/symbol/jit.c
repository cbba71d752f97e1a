// SPDX-License-Identifier: GPL-2.0-or-later
#include "symbol/jit.h"

#include <ctype.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "cache/draft.h"

char *jit__folder(const char *hostname, u64 first_sample_time)
{
	return xasprintf(CACHE_JIT "/%016" PRIx64,
			 hash__bytes(hostname, strlen(hostname)) ^ first_sample_time);
}

char *jit__find(const struct dso *dso, const struct dso_context *context)
{
	const struct places *places = &context->places;
	AUTO_FREE char *original = xasprintf("%s%s", places->root ?: "", dso->key.path);
	struct stat st;

	if (places->cache && places->cache->root && context->jit_folder) {
		AUTO_FREE char *saved = xasprintf("%s/%s/%s", places->cache->root,
						  context->jit_folder, path__base(dso->key.path));

		if (file__exists(saved)) {
			cache__mark_used(places->cache, context->jit_folder);
			return take(saved);
		}
	}
	if (lstat(original, &st))
		return NULL;
	/* Anyone may have put a file of that name in /tmp. */
	if (S_ISREG(st.st_mode) &&
	    (context->trusts_any_owner || !st.st_uid || st.st_uid == geteuid()))
		return take(original);
	log__warn("ignoring %s, which is not a file of yours or root's; -f uses another user's",
		  original);
	return NULL;
}

struct error *jit__save(const struct dso *dso, const struct cache *cache, const char *folder)
{
	AUTO_FREE char *path = jit__find(dso, &(struct dso_context){ .trusts_any_owner = true });
	AUTO_CLOSE int lock = -1, fd = -1;
	AUTO_BUF struct buf text = {};

	TRY(dso->dump ? jit__save(dso->dump, cache, folder) : NULL);
	if (!path)
		return NULL;
	TRY(file__read(path, &text));
	TRY(cache__lock(cache, false, &lock));
	TRY(folder__open(cache, folder, true, &fd));
	return folder__put_file(fd, path__base(path),
				(struct contents){ cursor__of(text.data, text.len), -1, 0600 });
}

void jit__parse_map(char *text, raw_symbol_vec *symbols)
{
	for (char *line; (line = text__next_line(&text));) {
		struct raw_symbol symbol = { strtoull(line, &line, 16), .type = STT_FUNC,
					     .is_code = true };

		symbol.size = isblank((u8)*line) ? strtoull(line, &line, 16) : 0;
		symbol.name = line + strspn(line, " \t");
		if (symbol.size && symbol.name > line)
			vec__push(symbols, symbol);
	}
}
