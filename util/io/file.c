// SPDX-License-Identifier: GPL-2.0-or-later
#include "io/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <stdio.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/hashmap.h"
#include "base/utf8.h"
#include "io/interrupt.h"

#define READ_STEP 16384

static struct error *not_regular(const char *path, const struct stat *st)
{
	return error__coded(EINVAL, "%s is %s", path,
			    S_ISDIR(st->st_mode) ? "a directory" : "not a regular file");
}

struct error *file__open_regular(const char *path, int *fd, struct stat *st)
{
	if (stat(path, st))
		return error__system("cannot open %s", path);
	if (!S_ISREG(st->st_mode))
		return not_regular(path, st);

	AUTO_CLOSE int opened = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);

	if (opened < 0 || fstat(opened, st))
		return error__system("cannot open %s", path);
	if (!S_ISREG(st->st_mode))
		return not_regular(path, st);
	*fd = take_fd(&opened);
	return NULL;
}

struct error *file__too_large(const char *name, u64 limit)
{
	return error__new("%s is larger than the limit of %" PRIu64 " GiB", name, limit >> 30);
}

struct error *file__read_fd(int fd, const char *name, struct buf *contents)
{
	for (;;) {
		char *end = buf__reserve(contents, READ_STEP);
		ssize_t got = read(fd, end, min(contents->capacity - contents->len - 1, 1 << 20));

		if (got == 0)
			return NULL;
		if (got > 0)
			contents->len += got;
		else if (errno != EINTR)
			return error__system("cannot read %s", name);
		if (contents->len > FILE_READ_MAX)
			return file__too_large(name, FILE_READ_MAX);
	}
}

struct error *file__read(const char *path, struct buf *contents)
{
	AUTO_CLOSE int fd = -1;
	struct stat st;

	TRY(file__open_regular(path, &fd, &st));
	if (st.st_size > FILE_READ_MAX)
		return file__too_large(path, FILE_READ_MAX);
	buf__reserve(contents, st.st_size + READ_STEP);
	return file__read_fd(fd, path, contents);
}

static size_t line_number(const struct buf *text, size_t offset)
{
	size_t number = 1;

	for (size_t i = 0; i < offset; i++)
		number += text->data[i] == '\n';
	return number;
}

static struct error *not_utf8(const char *path, const struct buf *text, size_t offset)
{
	return error__new(
		"%s is not UTF-8 text: line %zu has the byte 0x%02x. Convert it with 'iconv -f ENCODING -t UTF-8'.",
		path, line_number(text, offset), (u8)text->data[offset]);
}

struct error *file__check_lines(const char *path, struct buf *text)
{
	const char *start = buf__string(text), *cr = strchr(start, '\r');
	size_t length = strlen(start);

	if (length < text->len)
		return not_utf8(path, text, length);
	if (cr && cr[strspn(cr, "\r")] && !strchr(start, '\n'))
		return error__new(
			"%s ends its lines with CR alone. Convert it with \"tr '\\r' '\\n'\".",
			path);
	return NULL;
}

struct error *file__read_raw_lines(const char *path, struct buf *text)
{
	return file__read(path, text) ?: file__check_lines(path, text);
}

struct error *file__read_lines(const char *path, struct buf *text)
{
	TRY(file__read_raw_lines(path, text));

	size_t valid = utf8__valid_length(text->data, text->len);

	return valid < text->len ? not_utf8(path, text, valid) : NULL;
}

char *file__read_text(const char *format, ...)
{
	AUTO_BUF struct buf path = {}, contents = {};
	va_list args;

	va_start(args, format);
	buf__vprintf(&path, format, args);
	va_end(args);
	if (failed(file__read(buf__string(&path), &contents)))
		return NULL;
	return xstrdup(text__trim(buf__string(&contents)));
}

bool file__may_block(int fd)
{
	struct stat st;

	return fstat(fd, &st) == 0 && (S_ISFIFO(st.st_mode) || S_ISSOCK(st.st_mode) ||
				       (S_ISCHR(st.st_mode) && isatty(fd)));
}

size_t file__nonblocking_size(const char *bytes, size_t size)
{
	/* End at a newline, since other processes may write lines to the same pipe. */
	const char *newline =
		size > PIPE_BUF ? memrchr(bytes + PIPE_BUF / 2, '\n', PIPE_BUF / 2) : NULL;

	return newline ? (size_t)(newline + 1 - bytes) : min(size, PIPE_BUF);
}

struct error *file__write_all(int fd, const void *bytes, size_t size, const char *name)
{
	bool may_block = size && interrupt__is_deferred() && file__may_block(fd);

	for (size_t done = 0; done < size;) {
		const char *next = (const char *)bytes + done;

		if (may_block && !interrupt__wait_for_room(fd))
			return error__new("interrupted while nothing was reading %s", name);

		ssize_t written =
			write(fd, next,
			      may_block ? file__nonblocking_size(next, size - done) : size - done);

		if (written >= 0)
			done += written;
		else if (errno != EINTR)
			return error__system("cannot write %s", name);
	}
	return NULL;
}

char *file__read_link(const char *path)
{
	char target[PATH_MAX];
	ssize_t length = readlink(path, target, sizeof(target));

	return length > 0 ? xstrndup(target, length) : NULL;
}

const char *file__temp_directory(void)
{
	const char *directory = getenv("TMPDIR");

	if (directory && *directory)
		return directory;
	/* A container may hold nothing but its program. */
	return file__exists("/tmp") ? "/tmp" : ".";
}

struct error *file__open_temp(int *fd)
{
	const char *directory = file__temp_directory();
	AUTO_FREE char *path = xasprintf("%s/kperf-XXXXXX", directory);

	*fd = mkostemp(path, O_CLOEXEC);
	if (*fd < 0)
		return error__append(
			error__system("cannot create a temporary file in %s", directory),
			"; TMPDIR names another folder");
	unlink(path);
	return NULL;
}

struct error *file__make_directories(const char *path, mode_t mode)
{
	AUTO_FREE char *prefix = xasprintf("%s/", path);

	if (file__exists(prefix))
		return NULL;
	for (char *slash = prefix; (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		if (mkdir(prefix, mode) && errno != EEXIST)
			return error__system("cannot create %s", prefix);
		*slash = '/';
	}
	return NULL;
}

struct error *file__list_directory(const char *path, struct arena *arena, string_vec *names)
{
	DIR *directory = opendir(path);

	if (!directory)
		return error__system("cannot list %s", path);
	for (const struct dirent *entry; (entry = readdir(directory));)
		if (!streq(entry->d_name, ".") && !streq(entry->d_name, ".."))
			vec__push(names, arena__strdup(arena, entry->d_name));
	closedir(directory);
	vec__sort(names, text__compare_pointers);
	return NULL;
}

bool file__exists(const char *path)
{
	return access(path, F_OK) == 0;
}

bool file__is_kernel_interface(const char *path)
{
	struct statfs fs;

	return statfs(path, &fs) == 0 &&
	       (fs.f_type == PROC_SUPER_MAGIC || fs.f_type == SYSFS_MAGIC ||
		fs.f_type == TRACEFS_MAGIC || fs.f_type == DEBUGFS_MAGIC);
}

bool file__has_changed(const struct stat *before, const struct stat *now)
{
	return now->st_size != before->st_size ||
	       memcmp(&now->st_mtim, &before->st_mtim, sizeof(now->st_mtim)) != 0;
}

bool file__was_rewritten(const char *path, const struct stat *before)
{
	struct stat now;

	return stat(path, &now) == 0 && now.st_dev == before->st_dev &&
	       now.st_ino == before->st_ino && file__has_changed(before, &now);
}

bool file__is_packaged(const char *path)
{
	return (starts_with(path, "/usr/") && !starts_with(path, "/usr/local/") &&
		!starts_with(path, "/usr/src/")) ||
	       starts_with(path, "/lib");
}

u64 file__key(const struct stat *st)
{
	return hash__u64(st->st_dev) + st->st_ino;
}

bool file__is_same(const char *a, const char *b)
{
	struct stat first, second;

	return !stat(a, &first) && !stat(b, &second) && first.st_dev == second.st_dev &&
	       first.st_ino == second.st_ino;
}

char *file__find_program(const char *name)
{
	if (strchr(name, '/'))
		return file__exists(name) ? xstrdup(name) : NULL;

	AUTO_FREE char *directories = xstrdup(getenv("PATH") ?: "/usr/bin:/bin");

	for (char *rest = directories, *directory; (directory = strsep(&rest, ":"));) {
		AUTO_FREE char *path = xasprintf("%s/%s", *directory ? directory : ".", name);
		struct stat st;

		if (stat(path, &st) == 0 && S_ISREG(st.st_mode) && access(path, X_OK) == 0)
			return take(path);
	}
	return NULL;
}
