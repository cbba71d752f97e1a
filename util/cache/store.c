// SPDX-License-Identifier: GPL-2.0-or-later
#include "cache/store.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/file.h"
#include "cache/folder.h"
#include "cache/search.h"

/* An entry that is open for writing. */
struct draft {
	const struct cache *cache;
	const struct build_id *id;
	char *path; /* from the root */
	int fd;
};

static void draft__close(struct draft *draft)
{
	free(draft->path);
	guard__close(&draft->fd);
}

static struct error *draft__open(struct draft *draft, const char *origin)
{
	draft->path = xasprintf("%s/%s", origin + (*origin == '/'), build_id__hex(draft->id));
	if (starts_with(draft->path, CACHE_LINKS "/"))
		return error__new("cannot cache %s: the cache uses that name itself", origin);
	return folder__open(draft->cache, draft->path, true, &draft->fd);
}

/* Code counts most, since a copy without it cannot stand in for the binary. */
static int richness(const struct elf_file *file)
{
	return 1 + elf_file__has_symtab(file) + 2 * elf_file__has_dwarf(file) +
	       4 * elf_file__has_code(file);
}

static int stored_richness(const char *folder, const char *name)
{
	AUTO_FREE char *path = xasprintf("%s/%s", folder, name);
	AUTO_ELF struct elf_file *file = NULL;

	return failed(elf_file__open(path, &file)) ? 0 : richness(file);
}

/* A bit for each thing that an entry gives, the most useful highest. */
static int entry_richness(const char *folder)
{
	AUTO_FREE char *kallsyms = xasprintf("%s/" CACHE_KALLSYMS, folder);
	AUTO_FREE char *vdso = xasprintf("%s/" CACHE_VDSO, folder);
	int binary = stored_richness(folder, CACHE_ELF),
	    debug = stored_richness(folder, CACHE_DEBUG);
	int parts = (binary ? binary - 1 : 0) | (debug ? debug - 1 : 0) | file__exists(kallsyms);

	return parts << 1 | (binary || debug || file__exists(vdso));
}

static struct error *link_as(const struct draft *draft, const struct build_id *id, bool replace)
{
	AUTO_FREE char *link = cache__link_path(draft->cache, id);
	AUTO_FREE char *entry = xasprintf("%s/%s", draft->cache->root, draft->path);
	AUTO_FREE char *target = xasprintf("../../%s", draft->path);
	struct build_id_text hex = build_id__format(id);
	AUTO_FREE char *folder = xasprintf(CACHE_LINKS "/%.2s", hex.text);
	AUTO_CLOSE int fd = -1;
	struct stat linked, own;

	TRY(folder__open(draft->cache, folder, true, &fd));
	flock(fd, LOCK_EX);
	if (stat(link, &linked) == 0 && fstat(draft->fd, &own) == 0) {
		if (linked.st_ino == own.st_ino)
			return NULL;
		if (!replace && entry_richness(link) >= entry_richness(entry))
			return NULL;
	}
	return folder__put_link(fd, hex.text + 2, target);
}

static struct error *publish(const struct draft *draft, bool replace)
{
	struct build_id cut = build_id__of(draft->id->bytes, BUILD_ID_RECORDED_MAX);

	/* A recording knows only the start of a long build-id. */
	if (draft->id->size > BUILD_ID_RECORDED_MAX)
		TRY(link_as(draft, &cut, replace));
	return link_as(draft, draft->id, replace);
}

static struct error *put(const struct draft *draft, const char *name, struct contents contents)
{
	return error__prefix(folder__put_file(draft->fd, name, contents), "in %s/%s",
			     draft->cache->root, draft->path);
}

struct error *cache__store_bytes(const struct cache *cache, const char *origin,
				 const struct build_id *id, const char *file, struct cursor bytes)
{
	GUARD(draft__close) struct draft draft = { cache, id, .fd = -1 };
	/* The kernel hides its addresses from other users, and so must a copy of them. */
	mode_t mode = streq(file, CACHE_KALLSYMS) ? 0600 : 0644;

	TRY(draft__open(&draft, origin));
	TRY(put(&draft, file, (struct contents){ bytes, -1, mode }));
	return publish(&draft, false);
}

static struct error *put_elf(const struct draft *draft, const char *name,
			     const struct elf_file *file)
{
	return put(draft, name,
		   (struct contents){ file->bytes, file->fd, (file->stat.st_mode & 0044) | 0600 });
}

static struct error *put_debug_file(const struct draft *draft, const char *origin,
				    const struct elf_file *binary)
{
	AUTO_SEARCH struct search search = { .path = origin,
					     .id = binary->build_id,
					     .binary = binary };

	if (elf_file__has_dwarf(binary) || faccessat(draft->fd, CACHE_DEBUG, F_OK, 0) == 0)
		return NULL;

	/* A module or a kernel has its symbols, and its debug file is tens of times its size. */
	if (elf_file__is_kernel_code(binary))
		return NULL;

	AUTO_ELF struct elf_file *debug = search__find(&search, NEED_DWARF);

	if (!debug && !elf_file__has_symtab(binary))
		debug = search__find(&search, NEED_SYMBOLS);
	return debug ? put_elf(draft, CACHE_DEBUG, debug) : NULL;
}

struct error *cache__store_elf(const struct cache *cache, const char *origin,
			       const struct elf_file *binary, bool replace)
{
	GUARD(draft__close) struct draft draft = { cache, &binary->build_id, .fd = -1 };

	if (!binary->build_id.size)
		return error__new("%s has no build-id; link it with -Wl,--build-id", origin);
	TRY(draft__open(&draft, origin));

	AUTO_FREE char *folder = xasprintf("%s/%s", cache->root, draft.path);

	flock(draft.fd, LOCK_EX);
	if (replace || stored_richness(folder, CACHE_ELF) < richness(binary))
		TRY(put_elf(&draft, CACHE_ELF, binary));
	TRY(put_debug_file(&draft, origin, binary));
	return publish(&draft, replace);
}
