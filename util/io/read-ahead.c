// SPDX-License-Identifier: GPL-2.0-or-later
#include "io/read-ahead.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#define BLOCK_SIZE (1 << 16)

static void end(int *fd)
{
	guard__close(fd);
	*fd = -1;
}

/* The consumer sees the end once the backlog is empty, or at once after an error. */
static struct error *update(struct read_ahead *ahead, struct error *err)
{
	int waiting = err ? -1 : backlog__waiting_fd(&ahead->backlog);

	if (err) {
		ahead->error = err;
		end(&ahead->from);
	}
	if (ahead->from < 0 && waiting < 0)
		end(&ahead->to);
	event_handler__set_fd(ahead->readable, ahead->from);
	event_handler__set_fd(ahead->writable, waiting);
	return NULL;
}

static struct error *read_block(void *context)
{
	struct read_ahead *ahead = context;
	char block[BLOCK_SIZE];
	ssize_t size = read(ahead->from, block, sizeof(block));

	if (size < 0 && errno != EINTR && errno != EAGAIN)
		return update(ahead, error__system("cannot read %s", ahead->backlog.name));
	if (!size)
		end(&ahead->from);
	return update(ahead, backlog__add(&ahead->backlog, block, max(size, 0)));
}

static struct error *pass_on(void *context)
{
	struct read_ahead *ahead = context;

	return ahead->to < 0 ? NULL : update(ahead, backlog__send(&ahead->backlog));
}

struct error *read_ahead__start(struct read_ahead *ahead, int *fd, const char *name)
{
	struct event_loop *loop = &ahead->thread.loop;
	int ends[2];

	if (pipe2(ends, O_CLOEXEC))
		return error__system("cannot read %s", name);
	ahead->from = *fd;
	ahead->to = ends[1];
	*fd = ends[0];
	backlog__open(&ahead->backlog, ahead->to, name);
	loop->name = name;
	ahead->readable = event_loop__add_fd(loop, ahead->from, POLLIN, read_block, ahead);
	ahead->writable = event_loop__add_fd(loop, -1, POLLOUT, pass_on, ahead);
	/* Signals go to the main thread, and a consumer that has gone gives EPIPE. */
	ahead->thread.pool.blocks_signals = true;
	return event_thread__start(&ahead->thread, 0) ? NULL :
							error__system("cannot read %s", name);
}

struct error *read_ahead__stop(struct read_ahead *ahead)
{
	if (!ahead->readable)
		return NULL;
	event_thread__stop(&ahead->thread);
	end(&ahead->from);
	end(&ahead->to);
	backlog__close(&ahead->backlog);
	ahead->readable = NULL;
	return take(ahead->error);
}
