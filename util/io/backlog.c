// SPDX-License-Identifier: GPL-2.0-or-later
#include "io/backlog.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include "io/file.h"

#define MEMORY_MAX (16 << 20)
#define PIPE_SIZE (1 << 20)

void backlog__open(struct backlog *backlog, int fd, const char *name)
{
	*backlog = (struct backlog){ fd, name, .has_reader = file__may_block(fd) };
	if (fcntl(fd, F_GETPIPE_SZ) < PIPE_SIZE)
		fcntl(fd, F_SETPIPE_SZ, PIPE_SIZE);
}

/* Once all in memory has been sent, the next part of the file takes its place. */
static struct error *refill(struct backlog *backlog)
{
	size_t size = min(backlog->overflow_end - backlog->overflow_start, PIPE_SIZE);

	if (backlog->sent < backlog->oldest.len)
		return NULL;
	backlog->oldest.len = backlog->sent = 0;
	if (!size)
		return NULL;
	if (pread(backlog->overflow, buf__reserve(&backlog->oldest, size), size,
		  backlog->overflow_start) != (ssize_t)size)
		return error__system("cannot read a temporary file");
	fallocate(backlog->overflow, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
		  backlog->overflow_start, (off_t)size);
	backlog->oldest.len = size;
	backlog->overflow_start += (off_t)size;
	if (backlog->overflow_start == backlog->overflow_end)
		backlog->overflow_start = backlog->overflow_end = 0;
	return NULL;
}

struct error *backlog__send(struct backlog *backlog)
{
	struct pollfd output = { backlog->fd, POLLOUT, 0 };

	for (;;) {
		TRY(refill(backlog));
		if (!backlog->oldest.len || poll(&output, 1, 0) <= 0)
			return NULL;

		const char *next = backlog->oldest.data + backlog->sent;
		ssize_t written =
			write(backlog->fd, next,
			      file__nonblocking_size(next, backlog->oldest.len - backlog->sent));

		if (written < 0 && errno != EINTR && errno != EAGAIN)
			return error__system("cannot write %s", backlog->name);
		backlog->sent += max(written, 0);
	}
}

struct error *backlog__flush(struct backlog *backlog)
{
	while (backlog__waiting_fd(backlog) >= 0) {
		size_t sent = backlog->sent;

		backlog->sent = backlog->oldest.len;
		TRY(file__write_all(backlog->fd, backlog->oldest.data + sent,
				    backlog->oldest.len - sent, backlog->name));
		TRY(refill(backlog));
	}
	return NULL;
}

static bool add_to_file(struct backlog *backlog, const void *bytes, size_t size)
{
	if (!backlog->overflow && failed(file__open_temp(&backlog->overflow)))
		backlog->overflow = 0;
	if (!backlog->overflow ||
	    backlog->overflow_end - backlog->overflow_start + size > BACKLOG_MAX ||
	    pwrite(backlog->overflow, bytes, size, backlog->overflow_end) != (ssize_t)size)
		return false;
	backlog->overflow_end += (off_t)size;
	return true;
}

struct error *backlog__add(struct backlog *backlog, const void *bytes, size_t size)
{
	if (!backlog->has_reader)
		return file__write_all(backlog->fd, bytes, size, backlog->name);

	bool fits = !backlog->overflow_end && backlog->oldest.len < MEMORY_MAX;

	if (size && (fits || !add_to_file(backlog, bytes, size))) {
		TRY(fits ? NULL : backlog__flush(backlog));
		buf__add(&backlog->oldest, bytes, size);
	}
	return backlog__send(backlog);
}

void backlog__close(struct backlog *backlog)
{
	if (backlog->overflow)
		close(backlog->overflow);
	buf__free(&backlog->oldest);
	*backlog = (struct backlog){};
}
