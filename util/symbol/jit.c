// SPDX-License-Identifier: GPL-2.0-or-later
#include "symbol/jit.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "base/trust.h"
#include "cache/draft.h"

#define MAX_DUMP (4ULL << 30)

char *jit__folder(const char *hostname, u64 first_sample_time)
{
	return xasprintf(CACHE_JIT "/%016" PRIx64,
			 hash__bytes(hostname, strlen(hostname)) ^ first_sample_time);
}

char *jit__saved(const struct dso *dso, const struct dso_context *context)
{
	const struct cache *cache = context->places.cache;

	if (!cache || !cache->root || !context->jit_folder)
		return NULL;

	AUTO_FREE char *path =
		xasprintf("%s/%s/%s", cache->root, context->jit_folder, path__base(dso->key.path));

	if (!file__exists(path))
		return NULL;
	cache__mark_used(cache, context->jit_folder);
	return take(path);
}

/* Anyone may have put a file of that name in /tmp, or a link to one that they cannot read. */
static struct error *judge(const char *path, const struct stat *st,
			   const struct dso_context *context)
{
	struct stat name;

	if (lstat(path, &name) || name.st_ino != st->st_ino || name.st_dev != st->st_dev)
		return error__new("%s is a link", path);
	if (context->trusts_any_owner)
		return NULL;
	if (!trust__owner(st) && st->st_uid != context->jit_owner)
		return error__new("%s is another user's; report -f uses it anyway", path);
	return st->st_nlink > 1 ? error__new("%s is a hard link", path) : NULL;
}

static struct error *open_file(const struct dso *dso, const struct dso_context *context, int *fd,
			       struct stat *st)
{
	AUTO_FREE char *saved = jit__saved(dso, context);
	AUTO_FREE char *original = xasprintf("%s%s", context->places.root ?: "", dso->key.path);
	u64 limit = dso->kind == DSO_JITDUMP ? MAX_DUMP : FILE_READ_MAX;

	TRY(file__open_regular(saved ?: original, fd, st));
	TRY(saved ? NULL : judge(original, st, context));
	return (u64)st->st_size > limit ? file__too_large(saved ?: original, limit) : NULL;
}

int jit__open(const struct dso *dso, const struct dso_context *context, size_t *size)
{
	AUTO_CLOSE int fd = -1;
	struct stat st = {};
	AUTO_ERROR struct error *err = open_file(dso, context, &fd, &st);

	if (err && err->code != ENOENT)
		log__warn("ignoring the names of generated code: %s", err->message);
	*size = st.st_size;
	return err ? -1 : take_fd(&fd);
}

struct error *jit__save(const struct dso *dso, const struct dso_context *context)
{
	AUTO_FREE char *saved = jit__saved(dso, context);
	AUTO_MAPPING struct mapping bytes = {};
	size_t size;
	AUTO_CLOSE int lock = -1, folder = -1, fd = saved ? -1 : jit__open(dso, context, &size);

	TRY(dso->dump ? jit__save(dso->dump, context) : NULL);
	if (fd < 0)
		return NULL;
	TRY(mapping__open_fd(&bytes, fd, size, dso->key.path));
	TRY(cache__lock(context->places.cache, false, &lock));
	TRY(folder__open(context->places.cache, context->jit_folder, true, &folder));
	return folder__put_file(folder, path__base(dso->key.path),
				(struct contents){ mapping__cursor(&bytes), fd, 0600 });
}

void jit__parse_map(char *text, raw_symbol_vec *symbols)
{
	text__mend_line_ends(text);
	for (char *line; (line = text__next_line(&text));) {
		struct raw_symbol symbol = { strtoull(line, &line, 16), .type = STT_FUNC,
					     .is_code = true };

		symbol.size = isblank((u8)*line) ? strtoull(line, &line, 16) : 0;
		symbol.name = line + strspn(line, " \t");
		if (symbol.size && symbol.name > line)
			vec__push(symbols, symbol);
	}
}
