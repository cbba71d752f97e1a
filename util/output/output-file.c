// SPDX-License-Identifier: GPL-2.0-or-later
#include "output/output-file.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "io/trust.h"

struct error *output_file__open(struct output_file *file, const char *path, mode_t mode,
				bool appends)
{
	int flags = O_WRONLY | O_CREAT | O_CLOEXEC | (appends ? O_APPEND : 0);
	struct stat st;

	TRY(trust__check_output(path));

	int created = open(path, flags | O_EXCL, mode);
	AUTO_CLOSE int fd = created < 0 && errno == EEXIST ? open(path, flags, mode) : created;

	if (fd < 0 || fstat(fd, &st))
		return error__system("cannot write %s", path);
	*file = (struct output_file){ path, take_fd(&fd), .is_new = created >= 0,
				      .has_old_text =
					      !appends && S_ISREG(st.st_mode) && st.st_size };
	return NULL;
}

struct error *output_file__start(struct output_file *file)
{
	if (file->has_old_text && ftruncate(file->fd, 0))
		return error__system("cannot write %s", file->path);
	file->is_new = file->has_old_text = false;
	return NULL;
}

void output_file__close(struct output_file *file)
{
	struct stat st;

	if (!file->path)
		return;
	/* Another run may have written to it meanwhile. */
	if (file->is_new && !stat(file->path, &st) && !st.st_size)
		unlink(file->path);
	close(file->fd);
}
