// SPDX-License-Identifier: GPL-2.0-or-later
#include "io/write-queue.h"

#include "io/file.h"

static void write_bytes(void *context)
{
	const struct queued_write *write = context;
	struct write_queue *queue = write->queue;

	if (!queue->failure)
		queue->failure = file__write_all(queue->fd, write->bytes.data, write->bytes.len,
						 queue->name);
}

struct error *write_queue__add(struct write_queue *queue, const void *bytes, size_t size)
{
	if (!size)
		return NULL;
	TRY(queue->used == queue->depth ? write_queue__flush(queue) : NULL);

	struct queued_write *write = &queue->writes[queue->used++];

	write->queue = queue;
	write->bytes.len = 0;
	buf__add(&write->bytes, bytes, size);
	pool__add(&queue->pool, write_bytes, write);
	return NULL;
}

struct error *write_queue__flush(struct write_queue *queue)
{
	pool__wait(&queue->pool);
	queue->used = 0;
	return take(queue->failure);
}

void write_queue__close(struct write_queue *queue)
{
	pool__close(&queue->pool);
	for (size_t i = 0; i < WRITE_QUEUE_MAX; i++)
		buf__free(&queue->writes[i].bytes);
	error__free(queue->failure);
	*queue = (struct write_queue){};
}
