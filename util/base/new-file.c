// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/new-file.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

struct error *new_file__open(struct new_file *file, const char *path)
{
	AUTO_FREE char *draft = xasprintf("%s.XXXXXX", path);

	file->path = xstrdup(path);
	file->fd = mkostemp(draft, O_CLOEXEC);
	if (file->fd < 0)
		return error__system("cannot create %s", path);
	file->draft = take(draft);
	return NULL;
}

struct error *new_file__publish(struct new_file *file)
{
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
