// SPDX-License-Identifier: GPL-2.0-or-later
#include "cache/directory.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <sys/random.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/file.h"

#define DIR_FLAGS (O_RDONLY | O_DIRECTORY | O_CLOEXEC)

static struct error *open_component(int *fd, const char *name, bool create)
{
	if (streq(name, ".."))
		return error__coded(EINVAL, "its name leads out of the cache");

	int inner = openat(*fd, name, DIR_FLAGS | O_NOFOLLOW);

	if (inner < 0 && errno == ENOENT && create &&
	    (!mkdirat(*fd, name, 0755) || errno == EEXIST))
		inner = openat(*fd, name, DIR_FLAGS | O_NOFOLLOW);
	if (inner < 0 && (errno == ELOOP || errno == ENOTDIR))
		return error__coded(ENOTDIR, "'%s' is a link or a file, not a folder", name);
	if (inner < 0)
		return error__system("'%s'", name);
	close(*fd);
	*fd = inner;
	return NULL;
}

/*
 * Takes as many steps as exist in one call, where the kernel has openat2. Returns the rest of
 * @path, whose steps are made or explained one by one.
 */
static const char *open_existing_prefix(int *fd, const char *path)
{
	struct open_how how = { .flags = DIR_FLAGS,
				.resolve = RESOLVE_BENEATH | RESOLVE_NO_SYMLINKS };
	AUTO_FREE char *start = xstrdup(path);

	if (!*path || strstr(path, ".."))
		return path;
	for (char *end = start + strlen(start); end; end = strrchr(start, '/')) {
		*end = '\0';

		int inner = (int)syscall(SYS_openat2, *fd, start, &how, sizeof(how));

		if (inner >= 0) {
			close(*fd);
			*fd = inner;
			return path + (end - start);
		}
		if (errno != ENOENT)
			break;
	}
	return path;
}

struct error *cache_dir__open(const struct cache *cache, const char *path, bool create, int *result)
{
	if (!cache->root)
		return error__coded(
			ENOENT,
			"there is no build-id cache: its folder is set to /dev/null or is not trusted, or you have no home");

	AUTO_CLOSE int fd = open(cache->root, DIR_FLAGS);

	if (fd < 0 && create) {
		TRY(file__make_folders(cache->root, 0755));
		TRY(cache__check_root(cache->root));
		fd = open(cache->root, DIR_FLAGS);
	}
	if (fd < 0)
		return error__system("cannot open the cache %s", cache->root);

	AUTO_FREE char *names = xstrdup(open_existing_prefix(&fd, path + (*path == '/')));

	for (char *rest = names, *name; (name = strsep(&rest, "/"));)
		if (*name)
			TRY(error__prefix(open_component(&fd, name, create), "cannot use %s/%s",
					  cache->root, path + (*path == '/')));
	*result = take_fd(&fd);
	return NULL;
}

char *cache_dir__temp_name(void)
{
	u64 number;

	if (getrandom(&number, sizeof(number), GRND_NONBLOCK) < 0)
		number = gettid() ^ (uintptr_t)&number << 16;
	return xasprintf(CACHE_TEMP_PREFIX "%016" PRIx64, number);
}

/* A copy, never a hard link: the original may be overwritten in place. */
static struct error *fill(int fd, struct file_contents contents, const char *name)
{
	off_t done = 0;

	while (contents.fd >= 0 && (size_t)done < contents.bytes.left &&
	       copy_file_range(contents.fd, &done, fd, NULL, contents.bytes.left - done, 0) > 0)
		continue;
	cursor__bytes(&contents.bytes, done);

	struct error *err = file__write_all(fd, contents.bytes.next, contents.bytes.left, name);

	if (!contents.source || elf_file__is_unchanged(contents.source))
		return err;
	error__free(err);
	return error__new("%s was overwritten while it was being copied", contents.source->path);
}

static struct error *rename_temp(int folder, const char *temp, const char *name, struct error *err)
{
	if (!err && renameat(folder, temp, folder, name))
		err = error__system("cannot create %s", name);
	if (err)
		unlinkat(folder, temp, 0);
	return err;
}

bool cache_dir__share_file(int folder, const char *name, int fd)
{
	AUTO_FREE char *self = xasprintf("/proc/self/fd/%d", fd);

	if (linkat(AT_FDCWD, self, folder, name, AT_SYMLINK_FOLLOW) == 0)
		return true;

	AUTO_FREE char *temp = cache_dir__temp_name();
	bool done = linkat(AT_FDCWD, self, folder, temp, AT_SYMLINK_FOLLOW) == 0 &&
		    renameat(folder, temp, folder, name) == 0;

	/* Even a rename that succeeds leaves both names, if they are of one file. */
	unlinkat(folder, temp, 0);
	return done;
}

struct error *cache_dir__put_file(int folder, const char *name, struct file_contents contents)
{
	/* A file with no name leaves nothing behind if we are killed while writing it. */
	AUTO_CLOSE int fd = openat(folder, ".", O_TMPFILE | O_WRONLY | O_CLOEXEC, contents.mode);

	if (fd >= 0) {
		TRY(fill(fd, contents, name));
		if (cache_dir__share_file(folder, name, fd))
			return NULL;
		close(fd);
	}

	AUTO_FREE char *temp = cache_dir__temp_name();

	fd = openat(folder, temp, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, contents.mode);
	if (fd < 0)
		return error__system("cannot create %s", name);
	return rename_temp(folder, temp, name, fill(fd, contents, name));
}

struct error *cache_dir__put_link(int folder, const char *name, const char *target)
{
	if (symlinkat(target, folder, name) == 0)
		return NULL;

	AUTO_FREE char *temp = cache_dir__temp_name();

	if (symlinkat(target, folder, temp))
		return error__system("cannot create the link %s", name);
	return rename_temp(folder, temp, name, NULL);
}

void cache_dir__empty(int folder)
{
	DIR *listing = fdopendir(openat(folder, ".", DIR_FLAGS));

	for (const struct dirent *entry; listing && (entry = readdir(listing));)
		if (!streq(entry->d_name, ".") && !streq(entry->d_name, ".."))
			cache_dir__remove(folder, entry->d_name);
	if (listing)
		closedir(listing);
}

bool cache_dir__remove(int folder, const char *name)
{
	AUTO_CLOSE int inner = openat(folder, name, DIR_FLAGS | O_NOFOLLOW);

	if (inner >= 0)
		cache_dir__empty(inner);
	return unlinkat(folder, name, inner >= 0 ? AT_REMOVEDIR : 0) == 0;
}

void cache__mark_used(const struct cache *cache, const char *entry)
{
	AUTO_CLOSE int fd = -1;

	if (entry && !failed(cache_dir__open(cache, entry, false, &fd)))
		futimens(fd, NULL);
}
