// SPDX-License-Identifier: GPL-2.0-or-later
#include "cache/privacy.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "cache/directory.h"
#include "cache/list.h"
#include "cli/config.h"
#include "io/file.h"
#include "io/trust.h"

#define READ_BY_OTHERS (S_IRGRP | S_IROTH)
#define SEARCH_BY_OTHERS (S_IXGRP | S_IXOTH)
#define ANY_BY_OTHERS (S_IRWXG | S_IRWXO)

/* A file in CACHE_PRIVATE. Old entries are checked once, so that a later chmod is respected. */
#define MODES_CHECKED "modes-checked"

static void clear_mode_bits(int dir, mode_t access)
{
	struct stat st;

	if (fstat(dir, &st) == 0 && st.st_mode & access)
		fchmod(dir, st.st_mode & ALLPERMS & ~access);
}

void privacy__make_private(int dir)
{
	clear_mode_bits(dir, ANY_BY_OTHERS);
}

static bool is_readable_by_all(const char *path)
{
	struct stat st;

	if (stat(path, &st))
		return false;

	mode_t needed = READ_BY_OTHERS | (S_ISDIR(st.st_mode) ? SEARCH_BY_OTHERS : 0);

	return (st.st_mode & needed) == needed;
}

/* An absolute path up to its first part that is private or gone, or NULL. The caller frees it. */
static char *private_prefix(const char *path)
{
	AUTO_FREE char *prefix = xasprintf("%s/", path);

	for (char *slash = prefix; (slash = strchr(slash + 1, '/')); *slash = '/') {
		*slash = '\0';
		if (!is_readable_by_all(prefix))
			return take(prefix);
	}
	return NULL;
}

bool privacy__is_public(const struct elf_file *file)
{
	AUTO_FREE char *real = realpath(file->path, NULL);
	AUTO_FREE char *hidden = real ? private_prefix(real) : NULL;

	/* realpath() of /proc/PID/root/PATH gives PATH outside the container: another file. */
	return real && !hidden && file__is_same(real, file->path);
}

/* A link's target contains the origin, so other users may not list its directory. */
static struct error *hide_link(const struct cache *cache, const char *entry)
{
	AUTO_FREE char *links = xasprintf(CACHE_LINKS "/%.2s", path__base(entry));
	AUTO_CLOSE int dir = -1;

	TRY(cache_dir__open(cache, links, true, &dir));
	clear_mode_bits(dir, READ_BY_OTHERS);
	return NULL;
}

struct error *privacy__hide_origin(const struct cache *cache, const char *entry)
{
	AUTO_ARENA struct arena arena = {};
	const char *origin = cache__entry_origin(entry, &arena);
	AUTO_FREE char *hidden = *origin == '/' ? private_prefix(origin) : NULL;
	AUTO_CLOSE int dir = -1;

	if (!hidden)
		return NULL;
	TRY(cache_dir__open(cache, hidden, true, &dir));
	privacy__make_private(dir);
	return hide_link(cache, entry);
}

/* Nothing tells where an old debug file came from, and perf leaves kallsyms readable. */
static bool may_hold_private_files(const struct cache *cache, const struct cache_item *item)
{
	AUTO_FREE char *elf = xasprintf("%s/%s/" CACHE_ELF, cache->root, item->name);
	AUTO_FREE char *debug = xasprintf("%s/%s/" CACHE_DEBUG, cache->root, item->name);

	return !starts_with(item->origin, "[vdso") &&
	       (*item->origin != '/' || file__exists(debug) || !is_readable_by_all(elf));
}

static void protect_old_entries(const struct cache *cache)
{
	AUTO_CACHE_LIST struct cache_list list = {};

	error__free(cache_list__read(&list, cache));
	vec__for_each(item, &list.items) {
		AUTO_CLOSE int dir = -1;

		if (!item->origin)
			continue;
		error__free(privacy__hide_origin(cache, item->name));
		if (may_hold_private_files(cache, item) &&
		    !failed(cache_dir__open(cache, item->name, false, &dir)))
			privacy__make_private(dir);
	}
}

static void protect_parts(const struct cache *cache)
{
	AUTO_CLOSE int dir = -1, mark = -1;

	if (failed(cache_dir__open(cache, CACHE_PRIVATE, true, &dir)))
		return;
	privacy__make_private(dir);
	flock(dir, LOCK_EX);
	if (faccessat(dir, MODES_CHECKED, F_OK, 0) == 0 || faccessat(dir, ".", W_OK, 0))
		return;
	protect_old_entries(cache);
	mark = openat(dir, MODES_CHECKED, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
}

/*
 * A link may lead to a shared directory, and sudo may have kept the HOME of someone who needs it.
 */
static bool is_personal(const struct stat *root)
{
	const char *home = home_directory();
	AUTO_FREE char *usual = home ? xasprintf("%s/" CACHE_IN_HOME, home) : NULL;
	struct stat st;

	return usual && lstat(usual, &st) == 0 && st.st_dev == root->st_dev &&
	       st.st_ino == root->st_ino && stat(home, &st) == 0 && trust__owner(&st);
}

/* A command that only reads creates nothing in a directory that holds no cache. */
static bool is_in_use(int root)
{
	return !faccessat(root, CACHE_LINKS, F_OK, 0) || !faccessat(root, CACHE_PRIVATE, F_OK, 0) ||
	       !faccessat(root, CACHE_KCORE, F_OK, 0);
}

void privacy__protect_cache(const struct cache *cache, bool to_write)
{
	AUTO_CLOSE int root = -1;
	struct stat st;

	if (cache->skips_privacy || failed(cache_dir__open(cache, "", false, &root)) ||
	    fstat(root, &st))
		return;
	if (st.st_uid == geteuid() && is_personal(&st))
		privacy__make_private(root);
	else if (to_write || (st.st_uid == geteuid() && is_in_use(root)))
		protect_parts(cache);
}
