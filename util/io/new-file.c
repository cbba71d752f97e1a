// SPDX-License-Identifier: GPL-2.0-or-later
#include "io/new-file.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"

static struct error *open_named_temp(struct new_file *file)
{
	AUTO_FREE char *temp_path = xasprintf("%s.XXXXXX", file->path);
	int fd = mkostemp(temp_path, O_CLOEXEC);

	if (fd < 0)
		return error__system("cannot create %s", file->path);
	guard__close(&file->fd);
	file->fd = fd;
	file->temp_path = take(temp_path);
	return NULL;
}

/* O_TMPFILE leaves nothing behind after a crash, but not every file system supports it. */
struct error *new_file__open(struct new_file *file, const char *path)
{
	AUTO_ARENA struct arena arena = {};

	file->path = xstrdup(path);
	file->fd = open(arena__printf(&arena, "%s/", path__directory(&arena, path)),
			O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
	if (file->fd >= 0 && strlen(path__base(path)) < NAME_MAX - 32 &&
	    access(arena__printf(&arena, "/proc/self/fd/%d", file->fd), F_OK) == 0)
		return NULL;
	return open_named_temp(file);
}

struct error *new_file__link(struct new_file *file)
{
	if (file->temp_path)
		return NULL;

	AUTO_FREE char *self = xasprintf("/proc/self/fd/%d", file->fd);
	AUTO_FREE char *temp_path = xasprintf("%s.%" PRIx64, file->path, clock__now() ^ gettid());

	if (linkat(AT_FDCWD, self, AT_FDCWD, temp_path, AT_SYMLINK_FOLLOW))
		return error__system("cannot create %s", file->path);
	file->temp_path = take(temp_path);
	return NULL;
}

struct error *new_file__publish(struct new_file *file)
{
	TRY(new_file__link(file));
	if (rename(file->temp_path, file->path))
		return error__system("cannot create %s", file->path);
	free(take(file->temp_path));
	return NULL;
}

void new_file__close(struct new_file *file)
{
	if (!file->path)
		return;
	if (file->temp_path)
		unlink(file->temp_path);
	guard__close(&file->fd);
	free(take(file->temp_path));
	free(take(file->path));
}
