// SPDX-License-Identifier: GPL-2.0-or-later
#include "cache/store.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/file.h"
#include "cache/draft.h"
#include "cache/links.h"
#include "cache/markers.h"
#include "cache/privacy.h"
#include "cache/variants.h"
#include "data/format.h"
#include "elf/kallsyms.h"

/* An entry that is open for writing: the real one if it exists, else a draft of it. */
struct entry {
	const struct cache *cache;
	const struct build_id *id;
	char *name;
	int lock, existing;
	struct draft draft;
	bool is_private; /* it gets a file that not everyone can read */
};

#define ENTRY_OF(cache, id)                                \
	{                                                  \
		cache, id, NULL, -1, -1, DRAFT_NONE, false \
	}

static void entry__close(struct entry *entry)
{
	draft__close(&entry->draft);
	guard__close(&entry->existing);
	guard__close(&entry->lock);
	free(entry->name);
}

char *cache__entry_name(const char *origin, const struct build_id *id)
{
	return xasprintf("%s/%s", origin + strspn(origin, "/"), build_id__hex(id));
}

/* It takes @name. */
static struct error *entry__open(struct entry *entry, char *name)
{
	entry->name = name;
	if (starts_with(name, CACHE_LINKS "/") || starts_with(name, CACHE_PRIVATE "/"))
		return error__new("cannot cache /%s: the cache uses that name itself", name);
	TRY(cache__lock(entry->cache, false, &entry->lock));

	AUTO_ERROR struct error *err = folder__open(entry->cache, name, false, &entry->existing);

	if (err)
		return err->code == ENOENT ? draft__open(&entry->draft, entry->cache) : take(err);
	flock(entry->existing, LOCK_EX);
	futimens(entry->existing, NULL);
	return NULL;
}

static int entry__gifts(const struct entry *entry, const char *file)
{
	return entry->existing < 0 ? 0 : gifts__of_stored(entry->cache, entry->name, file);
}

static int entry__folder(const struct entry *entry)
{
	return entry->existing < 0 ? entry->draft.fd : entry->existing;
}

/* Whatever else the entry holds, such as its probes, tells of that file too. */
static void entry__protect(struct entry *entry, const struct elf_file *file)
{
	if (privacy__is_public(file))
		return;
	entry->is_private = true;
	privacy__close_folder(entry__folder(entry));
}

static mode_t entry__mode(const struct entry *entry)
{
	return entry->is_private ? 0600 : 0644;
}

static struct error *put(const struct entry *entry, const char *file, struct contents contents)
{
	return error__prefix(folder__put_file(entry__folder(entry), file, contents), "in %s/%s",
			     entry->cache->root, entry->name);
}

static struct error *put_elf(struct entry *entry, const char *name, const struct elf_file *file)
{
	entry__protect(entry, file);
	return put(entry, name,
		   (struct contents){ file->bytes, file->fd, entry__mode(entry), file });
}

static struct error *put_binary(struct entry *entry, const struct elf_file *binary, int *copy)
{
	if (copy && *copy >= 0 && folder__share_file(entry__folder(entry), CACHE_ELF, *copy))
		return NULL;
	TRY(put_elf(entry, CACHE_ELF, binary));
	if (copy && *copy < 0)
		*copy = openat(entry__folder(entry), CACHE_ELF, O_PATH | O_NOFOLLOW | O_CLOEXEC);
	return NULL;
}

static struct error *publish(struct entry *entry, bool on_a_tie)
{
	if (entry->existing < 0 || entry->is_private)
		TRY(privacy__hide_origin(entry->cache, entry->name));
	TRY(entry->existing < 0 ? draft__commit(&entry->draft, entry->name) : NULL);

	struct error *err = links__offer(entry->cache, entry->id, entry->name, on_a_tie);

	if (err && entry->existing < 0 && !entry->draft.name)
		error__free(cache__discard(entry->cache, entry->name));
	return err;
}

struct error *cache__store_bytes(const struct cache *cache, const char *origin,
				 const struct build_id *id, const char *file, struct cursor bytes)
{
	GUARD(entry__close) struct entry entry = ENTRY_OF(cache, id);
	/* The kernel hides its addresses from other users, and so must a copy of them. */
	mode_t mode = streq(file, CACHE_KALLSYMS) ? 0600 : 0644;

	TRY(entry__open(&entry, cache__entry_name(origin, id)));
	TRY(put(&entry, file, (struct contents){ bytes, -1, .mode = mode }));
	return publish(&entry, false);
}

struct error *cache__store_kallsyms(const struct cache *cache, const struct build_id *id)
{
	AUTO_FREE char *cached = cache__find(cache, id, CACHE_KALLSYMS);
	AUTO_BUF struct buf text = {};
	const char *anchor;

	if ((cached && kallsyms__peek_anchor(cached, &anchor)) ||
	    !kallsyms__peek_anchor(KALLSYMS_PATH, &anchor))
		return NULL;
	TRY(file__read(KALLSYMS_PATH, &text));
	return cache__store_bytes(cache, KERNEL_NAME, id, CACHE_KALLSYMS,
				  cursor__of(text.data, text.len));
}

struct error *cache__store_debug(const struct cache *cache, const char *origin,
				 const struct elf_file *debug)
{
	GUARD(entry__close) struct entry entry = ENTRY_OF(cache, &debug->build_id);

	TRY(entry__open(
		&entry,
		variants__find(cache, origin, &debug->build_id, &(struct known_binary){ .file = debug }) ?:
			variants__place(cache, origin, debug)));
	if (!gifts__cover(entry__gifts(&entry, CACHE_ELF) | entry__gifts(&entry, CACHE_DEBUG),
			  gifts__of_file(debug)))
		TRY(put_elf(&entry, CACHE_DEBUG, debug));
	return publish(&entry, false);
}

static struct elf_file *find_debug_file(const struct places *places, const char *origin,
					const struct elf_file *binary)
{
	AUTO_SEARCH struct search search = { places, .path = origin, .id = binary->build_id,
					     .binary = binary };

	/* A module or a kernel has its symbols, and its debug file is tens of times its size. */
	if (elf_file__has_dwarf(binary) || elf_file__is_kernel_code(binary))
		return NULL;

	AUTO_ELF struct elf_file *debug = search__find(&search, NEED_DWARF);

	if (!debug && !elf_file__has_symtab(binary) && search.saw_file)
		debug = search__find(&search, NEED_SYMBOLS);
	/* An unstripped copy in the cache has an entry of its own, and keeps the link. */
	return debug && !(starts_with(debug->path, places->cache->root) &&
			  elf_file__has_code(debug)) ?
		       take(debug) :
		       NULL;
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
	markers__read(binary, origin, &probes);
	probe_file__format(&probes, &text);
	return put(entry, CACHE_PROBES,
		   (struct contents){ cursor__of(text.data, text.len), -1,
				      .mode = entry__mode(entry) });
}

static struct error *store_binary(const struct places *places, const char *origin,
				  const struct elf_file *binary, const struct elf_file *debug,
				  bool replace, int *copy)
{
	GUARD(entry__close) struct entry entry = ENTRY_OF(places->cache, &binary->build_id);

	TRY(entry__open(&entry, variants__place(places->cache, origin, binary)));
	entry__protect(&entry, binary);

	int old = entry__gifts(&entry, CACHE_ELF), new = gifts__of_file(binary);
	struct stat stored;
	/* A hard link that perf made is replaced by a copy, which later changes cannot reach. */
	bool is_linked =
		old && fstatat(entry.existing, CACHE_ELF, &stored, 0) == 0 && stored.st_nlink > 1;

	if (gifts__cover(new, old) && (new != old || replace || is_linked))
		TRY(put_binary(&entry, binary, copy));
	if (debug &&
	    !gifts__cover(old | new | entry__gifts(&entry, CACHE_DEBUG), gifts__of_file(debug)))
		TRY(put_elf(&entry, CACHE_DEBUG, debug));
	TRY(put_markers(&entry, origin, binary));
	return publish(&entry, replace);
}

static struct error *store_elf(const struct places *places, const char *origin,
			       const struct elf_file *binary, bool replace, int *copy)
{
	if (!binary->build_id.size)
		return error__new("%s has no build-id; link it with -Wl,--build-id", origin);
	if (!places->cache->root)
		return folder__open(places->cache, "", true, NULL);
	if (!elf_file__has_code(binary))
		return cache__store_debug(places->cache, origin, binary);

	AUTO_ELF struct elf_file *debug = find_debug_file(places, origin, binary);

	return store_binary(places, origin, binary, debug, replace, copy);
}

struct error *cache__store_elf(const struct places *places, const char *origin,
			       const struct elf_file *binary, bool replace)
{
	return store_elf(places, origin, binary, replace, NULL);
}

struct error *cache__store_name(const struct places *places, const char *origin,
				const struct elf_file *binary, int *copy)
{
	return store_elf(places, origin, binary, false, copy);
}
