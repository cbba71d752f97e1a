// SPDX-License-Identifier: GPL-2.0-or-later
#include "output/live-output.h"

#include <unistd.h>

#include "io/changed-files.h"

struct error *live_output__open(struct live_output *output, const char *path)
{
	TRY(path ? output_file__open(&output->file, path, 0600, false) : NULL);
	backlog__open(&output->backlog, path ? output->file.fd : STDOUT_FILENO,
		      path ?: "the output");
	return NULL;
}

struct error *live_output__send(struct live_output *output, struct buf *text)
{
	size_t size = text->len;

	text->len = 0;
	TRY(changed_files__check());
	TRY(output_file__start(&output->file));
	return backlog__add(&output->backlog, text->data, size);
}

void live_output__close(struct live_output *output)
{
	backlog__close(&output->backlog);
	output_file__close(&output->file);
}
