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

#include "io/file.h"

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
 * Opens the longest prefix of @path that exists with openat2(), if the kernel has it. Returns the
 * rest, whose components are then opened or created one by one.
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

		int inner = (int)syscall(__NR_openat2, *fd, start, &how, sizeof(how));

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
		TRY(file__make_directories(cache->root, 0755));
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

static struct error *rename_temp(int dir, const char *temp, const char *name, struct error *err)
{
	if (!err && renameat(dir, temp, dir, name))
		err = error__system("cannot create %s", name);
	if (err)
		unlinkat(dir, temp, 0);
	return err;
}

bool cache_dir__share_file(int dir, const char *name, int fd)
{
	AUTO_FREE char *self = xasprintf("/proc/self/fd/%d", fd);

	if (linkat(AT_FDCWD, self, dir, name, AT_SYMLINK_FOLLOW) == 0)
		return true;

	AUTO_FREE char *temp = cache_dir__temp_name();
	bool done = linkat(AT_FDCWD, self, dir, temp, AT_SYMLINK_FOLLOW) == 0 &&
		    renameat(dir, temp, dir, name) == 0;

	/* renameat() succeeds and leaves both names if they are links to one inode. */
	unlinkat(dir, temp, 0);
	return done;
}

struct error *cache_dir__put_file(int dir, const char *name, struct file_contents contents)
{
	/* O_TMPFILE leaves nothing behind if we are killed while writing. */
	AUTO_CLOSE int fd = openat(dir, ".", O_TMPFILE | O_WRONLY | O_CLOEXEC, contents.mode);

	if (fd >= 0) {
		TRY(fill(fd, contents, name));
		if (cache_dir__share_file(dir, name, fd))
			return NULL;
		close(fd);
	}

	AUTO_FREE char *temp = cache_dir__temp_name();

	fd = openat(dir, temp, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, contents.mode);
	if (fd < 0)
		return error__system("cannot create %s", name);
	return rename_temp(dir, temp, name, fill(fd, contents, name));
}

struct error *cache_dir__put_link(int dir, const char *name, const char *target)
{
	if (symlinkat(target, dir, name) == 0)
		return NULL;

	AUTO_FREE char *temp = cache_dir__temp_name();

	if (symlinkat(target, dir, temp))
		return error__system("cannot create the link %s", name);
	return rename_temp(dir, temp, name, NULL);
}

void cache_dir__empty(int dir)
{
	DIR *listing = fdopendir(openat(dir, ".", DIR_FLAGS));

	for (const struct dirent *entry; listing && (entry = readdir(listing));)
		if (!streq(entry->d_name, ".") && !streq(entry->d_name, ".."))
			cache_dir__remove(dir, entry->d_name);
	if (listing)
		closedir(listing);
}

bool cache_dir__remove(int dir, const char *name)
{
	AUTO_CLOSE int inner = openat(dir, name, DIR_FLAGS | O_NOFOLLOW);

	if (inner >= 0)
		cache_dir__empty(inner);
	return unlinkat(dir, name, inner >= 0 ? AT_REMOVEDIR : 0) == 0;
}

void cache__mark_used(const struct cache *cache, const char *entry)
{
	AUTO_CLOSE int fd = -1;

	if (entry && !cache->preview && !failed(cache_dir__open(cache, entry, false, &fd)))
		futimens(fd, NULL);
}
