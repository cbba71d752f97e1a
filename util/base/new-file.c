// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/new-file.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"

static struct error *open_draft(struct new_file *file)
{
	AUTO_FREE char *draft = xasprintf("%s.XXXXXX", file->path);
	int fd = mkostemp(draft, O_CLOEXEC);

	if (fd < 0)
		return error__system("cannot create %s", file->path);
	guard__close(&file->fd);
	file->fd = fd;
	file->draft = take(draft);
	return NULL;
}

/* A file with no name leaves nothing behind, however we end. Not every file system has them. */
struct error *new_file__open(struct new_file *file, const char *path)
{
	AUTO_ARENA struct arena arena = {};

	file->path = xstrdup(path);
	file->fd = open(arena__printf(&arena, "%s/", path__folder(&arena, path)),
			O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
	if (file->fd >= 0 && strlen(path__base(path)) < NAME_MAX - 32 &&
	    access(arena__printf(&arena, "/proc/self/fd/%d", file->fd), F_OK) == 0)
		return NULL;
	return open_draft(file);
}

struct error *new_file__link(struct new_file *file)
{
	if (file->draft)
		return NULL;

	AUTO_FREE char *self = xasprintf("/proc/self/fd/%d", file->fd);
	AUTO_FREE char *draft = xasprintf("%s.%" PRIx64, file->path, clock__now() ^ gettid());

	if (linkat(AT_FDCWD, self, AT_FDCWD, draft, AT_SYMLINK_FOLLOW))
		return error__system("cannot create %s", file->path);
	file->draft = take(draft);
	return NULL;
}

struct error *new_file__publish(struct new_file *file)
{
	TRY(new_file__link(file));
	if (rename(file->draft, file->path))
		return error__system("cannot create %s", file->path);
	free(take(file->draft));
	return NULL;
}

void new_file__close(struct new_file *file)
{
	if (!file->path)
		return;
	if (file->draft)
		unlink(file->draft);
	guard__close(&file->fd);
	free(take(file->draft));
	free(take(file->path));
}
