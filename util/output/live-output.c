// SPDX-License-Identifier: GPL-2.0-or-later
#include "output/live-output.h"

#include <fcntl.h>
#include <unistd.h>

#include "io/changed-files.h"
#include "io/trust.h"

struct error *live_output__open(struct live_output *output, const char *path)
{
	TRY(path ? trust__check_output(path) : NULL);

	int fd = path ? open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600) : STDOUT_FILENO;

	if (fd < 0)
		return error__system("cannot write %s", path);
	backlog__open(&output->backlog, fd, path ?: "the output");
	output->owns_fd = path;
	return NULL;
}

struct error *live_output__send(struct live_output *output, struct buf *text)
{
	size_t size = text->len;

	text->len = 0;
	TRY(changed_files__check());
	return backlog__add(&output->backlog, text->data, size);
}

void live_output__close(struct live_output *output)
{
	backlog__close(&output->backlog);
	if (output->owns_fd)
		close(output->backlog.fd);
}
