// SPDX-License-Identifier: GPL-2.0-or-later
#include "output/stdout.h"

#include <unistd.h>

#include "io/changed-files.h"
#include "io/file.h"

struct error *buf__flush(struct buf *buf)
{
	size_t length = buf->len;

	buf->len = 0;
	TRY(changed_files__check());
	return file__write_all(STDOUT_FILENO, buf->data, length, "the output");
}
