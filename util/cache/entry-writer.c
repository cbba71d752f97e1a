// SPDX-License-Identifier: GPL-2.0-or-later
#include "cache/entry-writer.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "cache/directory.h"
#include "cache/links.h"
#include "cache/lock.h"
#include "cache/privacy.h"
#include "cache/sdt-probes.h"
#include "cache/staging.h"
#include "cache/variants.h"

/* An entry that is open for writing: its directory if it exists, else a staging directory. */
struct entry {
	const struct cache *cache;
	const struct build_id *id;
	char *name;
	int lock, existing;
	struct staging staging;
	bool is_private; /* it gets a file that not everyone can read */
};

#define ENTRY_OF(cache, id)                                  \
	{                                                    \
		cache, id, NULL, -1, -1, STAGING_NONE, false \
	}

static void entry__close(struct entry *entry)
{
	staging__close(&entry->staging);
	guard__close(&entry->existing);
	guard__close(&entry->lock);
	free(entry->name);
}

/* The entry takes ownership of @name. */
static struct error *entry__open(struct entry *entry, char *name)
{
	entry->name = name;
	if (starts_with(name, CACHE_LINKS "/") || starts_with(name, CACHE_PRIVATE "/"))
		return error__new("cannot cache /%s: the cache uses that name itself", name);
	TRY(cache__lock(entry->cache, false, &entry->lock));

	AUTO_ERROR struct error *err = cache_dir__open(entry->cache, name, false, &entry->existing);

	if (entry->cache->preview)
		return err && err->code != ENOENT ? take(err) : NULL;
	if (err)
		return err->code == ENOENT ? staging__open(&entry->staging, entry->cache) :
					     take(err);
	flock(entry->existing, LOCK_EX);
	futimens(entry->existing, NULL);
	return NULL;
}

static int entry__flags(const struct entry *entry, const char *file)
{
	return entry->existing < 0 ? 0 : content_flags__of_stored(entry->cache, entry->name, file);
}

static int entry__dir(const struct entry *entry)
{
	return entry->existing < 0 ? entry->staging.fd : entry->existing;
}

/* The whole entry becomes private, since its probes file also reveals the binary's contents. */
static void entry__protect(struct entry *entry, const struct elf_file *file)
{
	if (entry->cache->preview || privacy__is_public(file))
		return;
	entry->is_private = true;
	privacy__make_private(entry__dir(entry));
}

static mode_t entry__mode(const struct entry *entry)
{
	return entry->is_private ? 0600 : 0644;
}

static void preview(const struct entry *entry, const char *file, struct file_contents contents)
{
	struct cache_preview *preview = entry->cache->preview;
	size_t before = intern__count(&preview->lines);
	AUTO_ARENA struct arena arena = {};
	const char *origin = cache__entry_origin(entry->name, &arena);
	bool is_main = streq(file, CACHE_ELF) || ends_with(contents.source->path, origin);

	cache_preview__add(preview, "add", build_id__hex(entry->id), origin,
			   is_main ? NULL : contents.source->path);
	preview->size += intern__count(&preview->lines) > before ? contents.bytes.left : 0;
}

static struct error *put(const struct entry *entry, const char *file, struct file_contents contents)
{
	if (entry->cache->preview) {
		if (contents.source)
			preview(entry, file, contents);
		return NULL;
	}
	return error__prefix(cache_dir__put_file(entry__dir(entry), file, contents), "in %s/%s",
			     entry->cache->root, entry->name);
}

static struct error *put_elf(struct entry *entry, const char *name, const struct elf_file *file)
{
	entry__protect(entry, file);
	return put(entry, name,
		   (struct file_contents){ file->bytes, file->fd, entry__mode(entry), file });
}

static struct error *put_binary(struct entry *entry, const struct elf_file *binary, int *copy)
{
	if (copy && *copy >= 0 && cache_dir__share_file(entry__dir(entry), CACHE_ELF, *copy))
		return NULL;
	TRY(put_elf(entry, CACHE_ELF, binary));
	if (copy && *copy < 0 && !entry->cache->preview)
		*copy = openat(entry__dir(entry), CACHE_ELF, O_PATH | O_NOFOLLOW | O_CLOEXEC);
	return NULL;
}

/* Removes a new entry that has been renamed into place. */
static void withdraw(const struct entry *entry)
{
	AUTO_ARENA struct arena arena = {};
	const char *origin = path__directory(&arena, entry->name);
	AUTO_CLOSE int parent = -1;

	if (!failed(cache_dir__open(entry->cache, origin, false, &parent)) &&
	    !failed(cache__discard(entry->cache, parent, entry->name)))
		cache__remove_empty_upwards(entry->cache, origin);
}

static struct error *publish(struct entry *entry, bool if_equal)
{
	if (entry->cache->preview)
		return NULL;
	if (entry->existing < 0 || entry->is_private)
		TRY(privacy__hide_origin(entry->cache, entry->name));
	TRY(entry->existing < 0 ? staging__commit(&entry->staging, entry->name) : NULL);

	struct error *err = links__update(entry->cache, entry->id, entry->name, if_equal);

	if (err && entry->existing < 0 && !entry->staging.name)
		withdraw(entry);
	return err;
}

struct error *cache__store_bytes(const struct cache *cache, const char *origin,
				 const struct build_id *id, const char *file, struct cursor bytes)
{
	GUARD(entry__close) struct entry entry = ENTRY_OF(cache, id);
	/* The kernel hides its addresses from other users, and so must a copy of them. */
	mode_t mode = streq(file, CACHE_KALLSYMS) ? 0600 : 0644;

	TRY(entry__open(&entry, cache__entry_name(origin, id)));
	TRY(put(&entry, file, (struct file_contents){ bytes, -1, .mode = mode }));
	return publish(&entry, false);
}

static struct error *put_markers(const struct entry *entry, const char *origin,
				 const struct elf_file *binary)
{
	AUTO_PROBE_FILE struct probe_file probes = {};
	AUTO_BUF struct buf text = {};

	if (!elf_file__section(binary, ".note.stapsdt").left)
		return NULL;
	if (entry->existing >= 0)
		probe_file__read(&probes, entry->cache, entry->name);
	vec__for_each(probe, &probes.all)
		if (probe->is_marker)
			return NULL;
	sdt_probes__read(binary, origin, &probes);
	probe_file__format(&probes, &text);
	return put(entry, CACHE_PROBES,
		   (struct file_contents){ cursor__of(text.data, text.len), -1,
					   .mode = entry__mode(entry) });
}

static struct error *update_binary(struct entry *entry, const char *origin,
				   const struct entry_files *files)
{
	int old = entry__flags(entry, CACHE_ELF), new = content_flags__of_file(files->binary);
	struct stat stored;
	/* A hard link that perf made is replaced by a copy, which later changes cannot reach. */
	bool is_linked =
		old && fstatat(entry->existing, CACHE_ELF, &stored, 0) == 0 && stored.st_nlink > 1;

	entry__protect(entry, files->binary);
	if (content_flags__cover(new, old) && (new != old || files->replace || is_linked))
		TRY(put_binary(entry, files->binary, files->copy));
	return put_markers(entry, origin, files->binary);
}

static struct error *update_debug(struct entry *entry, const struct entry_files *files)
{
	int stored = entry__flags(entry, CACHE_ELF) | entry__flags(entry, CACHE_DEBUG) |
		     (files->binary ? content_flags__of_file(files->binary) : 0);

	/* An unstripped copy in the cache has an entry of its own, and keeps the link. */
	if (files->binary && elf_file__has_code(files->debug) &&
	    starts_with(files->debug->path, entry->cache->root))
		return NULL;
	return content_flags__cover(stored, content_flags__of_file(files->debug)) ?
		       NULL :
		       put_elf(entry, CACHE_DEBUG, files->debug);
}

static bool entry__has(const struct entry *entry, const char *name)
{
	return entry->existing >= 0 && faccessat(entry->existing, name, F_OK, 0) == 0;
}

static struct error *add_part(struct entry *entry, const struct entry_part *part)
{
	AUTO_ELF struct elf_file *file = NULL;

	if (entry__has(entry, part->name))
		return NULL;
	TRY(elf_file__open(part->path, &file));
	return put_elf(entry, part->name, file);
}

static struct error *note_shared(struct entry *entry, const struct build_id *id)
{
	AUTO_FREE char *name = xasprintf(CACHE_NEEDS_SHARED "%s", build_id__hex(id));

	return entry__has(entry, name) ?
		       NULL :
		       put(entry, name, (struct file_contents){ .fd = -1, .mode = 0644 });
}

struct error *cache__store_files(const struct cache *cache, const char *origin,
				 const struct entry_files *files)
{
	const struct elf_file *main = files->binary ?: files->debug;
	GUARD(entry__close) struct entry entry = ENTRY_OF(cache, &main->build_id);
	char *joined = files->binary ? NULL :
				       variants__find(cache, origin, &main->build_id,
						      &(struct known_binary){ .file = main });

	TRY(entry__open(&entry, joined ?: variants__place(cache, origin, main)));
	TRY(files->binary ? update_binary(&entry, origin, files) : NULL);
	TRY(files->debug ? update_debug(&entry, files) : NULL);
	vec__for_each(part, &files->parts)
		TRY(add_part(&entry, part));
	TRY(files->shared.size ? note_shared(&entry, &files->shared) : NULL);
	return publish(&entry, files->replace);
}
