// SPDX-License-Identifier: GPL-2.0-or-later
#include "cache/links.h"

#include <sys/file.h>
#include <unistd.h>

#include "cache/directory.h"
#include "data/format.h"
#include "io/file.h"

int content_flags__of_file(const struct elf_file *file)
{
	return EXISTS | (elf_file__has_symtab(file) ? HAS_SYMBOLS : 0) |
	       (elf_file__has_dwarf(file) ? HAS_DWARF : 0) |
	       (elf_file__has_code(file) ? HAS_CODE : 0);
}

int content_flags__of_stored(const struct cache *cache, const char *entry, const char *name)
{
	AUTO_FREE char *path = xasprintf("%s/%s/%s", cache->root, entry, name);
	AUTO_ELF struct elf_file *file = NULL;
	struct build_id id;

	if (streq(name, CACHE_KALLSYMS))
		return file__exists(path) ? EXISTS | HAS_SYMBOLS : 0;
	/* perf's copy is a hard link, so overwriting the original makes it another build. */
	if (failed(elf_file__open(path, &file)) || !build_id__parse(path__base(entry), &id) ||
	    !(build_id__matches(&id, &file->build_id) || build_id__is_of_contents(&id)))
		return 0;
	return content_flags__of_file(file);
}

int content_flags__of_entry(const struct cache *cache, const char *entry)
{
	return content_flags__of_stored(cache, entry, CACHE_ELF) |
	       content_flags__of_stored(cache, entry, CACHE_DEBUG) |
	       content_flags__of_stored(cache, entry, CACHE_VDSO) |
	       content_flags__of_stored(cache, entry, CACHE_KALLSYMS);
}

static struct error *open_link_dir(const struct cache *cache, const char *link, bool create,
				   int *fd)
{
	AUTO_FREE char *dir = xstrndup(link, path__base(link) - link);

	TRY(cache_dir__open(cache, dir, create, fd));
	flock(*fd, LOCK_EX);
	return NULL;
}

static struct error *update_link(const struct cache *cache, const struct build_id *id,
				 const char *entry, bool if_equal)
{
	AUTO_FREE char *link = cache__link_name(id);
	AUTO_FREE char *target = xasprintf("../../%s", entry);
	AUTO_CLOSE int dir = -1;

	TRY(open_link_dir(cache, link, true, &dir));

	AUTO_FREE char *linked = cache__linked_entry(cache, id);

	if (linked && streq(linked, entry))
		return NULL;
	if (linked) {
		int old = content_flags__of_entry(cache, linked),
		    new = content_flags__of_entry(cache, entry);

		if (!content_flags__cover(new, old) || (new == old && !if_equal))
			return NULL;
	}
	return cache_dir__put_link(dir, path__base(link), target);
}

/* perf.data stores only the first bytes of a long build-id, so that prefix has a link too. */
static struct build_id as_recorded(const struct build_id *id)
{
	return build_id__of(id->bytes, min(id->size, BUILD_ID_RECORDED_MAX));
}

struct error *links__update(const struct cache *cache, const struct build_id *id, const char *entry,
			    bool if_equal)
{
	struct build_id cut = as_recorded(id);

	TRY(cut.size < id->size ? update_link(cache, &cut, entry, if_equal) : NULL);
	return update_link(cache, id, entry, if_equal);
}

static bool remove_link(const struct cache *cache, const struct build_id *id, const char *entry)
{
	AUTO_FREE char *link = cache__link_name(id);
	AUTO_FREE char *linked = cache__linked_entry(cache, id);
	AUTO_CLOSE int dir = -1;

	return linked && streq(linked, entry) && !failed(open_link_dir(cache, link, false, &dir)) &&
	       unlinkat(dir, path__base(link), 0) == 0;
}

bool links__remove(const struct cache *cache, const struct build_id *id, const char *entry)
{
	struct build_id cut = as_recorded(id);
	bool had_cut = cut.size < id->size && remove_link(cache, &cut, entry);

	return remove_link(cache, id, entry) || had_cut;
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
	/* Before 4.8, perf stored the file itself where the directory is now. */
	if (!streq(file, CACHE_PROBES) && stat(link, &st) == 0 && S_ISREG(st.st_mode))
		return take(link);
	if (!streq(file, CACHE_KALLSYMS))
		return NULL;

	/* The link may now lead to a vmlinux, but only kallsyms has the symbols of modules. */
	AUTO_FREE char *displaced =
		xasprintf("%s/" KERNEL_NAME "/%s/%s", cache->root, build_id__hex(id), file);

	return file__exists(displaced) ? take(displaced) : NULL;
}
