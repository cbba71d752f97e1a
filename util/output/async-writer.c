// SPDX-License-Identifier: GPL-2.0-or-later
#include "output/async-writer.h"

#include <fcntl.h>
#include <unistd.h>

#include "output/stdout.h"

static void write_batch(void *shared)
{
	struct async_writer *writer = shared;

	writer->error = buf__flush(&writer->batch);
}

struct error *async_writer__send(struct async_writer *writer, struct buf *out)
{
	pool__wait(&writer->pool);
	TRY(take(writer->error));
	/* With the default pipe size of 64 KiB, reader and writer mostly wait for each other. */
	if (!writer->batch.data)
		fcntl(STDOUT_FILENO, F_SETPIPE_SZ, 4 * ASYNC_WRITER_BATCH);

	struct buf spare = writer->batch;

	writer->batch = *out;
	*out = spare;
	pool__add(&writer->pool, write_batch, writer);
	return NULL;
}

struct error *async_writer__finish(struct async_writer *writer, struct buf *out)
{
	pool__close(&writer->pool);
	return take(writer->error) ?: buf__flush(out);
}

void async_writer__close(struct async_writer *writer)
{
	pool__close(&writer->pool);
	error__free(writer->error);
	buf__free(&writer->batch);
}
