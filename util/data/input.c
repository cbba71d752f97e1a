// SPDX-License-Identifier: GPL-2.0-or-later
#include "data/input.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "data/format.h"
#include "io/file.h"
#include "io/log.h"
#include "io/trust.h"

#define BLOCK_SIZE (1 << 16)
#define NOTICE_AFTER_MS 2000
#define PEEK_INTERVAL_MS 20
#define ROOMY_PIPE_SIZE (1 << 20)
/* A socket does not say when it is full, and some 200 writes of one byte fill it. */
#define SAFE_IN_SOCKET 128

/* A pipe, or anything else that can be read only once. */
struct pipe {
	int fd;
	const char *name;
	const char *way_out; /* if set, a long wait is announced with it */
	u64 notice_time;
	u64 taken; /* bytes */
};

static void announce_wait(struct pipe *pipe)
{
	log__warn_always("waiting for a recording on %s, or for its end. To read " INPUT_DEFAULT
			 " at once, use '%s'.",
			 pipe->name, take(pipe->way_out));
}

static void wait_for_bytes(struct pipe *pipe)
{
	struct pollfd input = { pipe->fd, POLLIN, 0 };
	s64 left_ms = (s64)(pipe->notice_time - clock__now()) / 1000000;

	if (pipe->way_out && (left_ms <= 0 || poll(&input, 1, (int)left_ms) == 0))
		announce_wait(pipe);
	poll(&input, 1, -1);
}

/* Sets *@got to 0 at the end. Whoever made the pipe may have made it non-blocking. */
static struct error *read_some(struct pipe *pipe, void *bytes, size_t size, size_t *got)
{
	for (;;) {
		wait_for_bytes(pipe);

		ssize_t result = read(pipe->fd, bytes, size);

		if (result >= 0) {
			*got = result;
			pipe->taken += result;
			return NULL;
		}
		if (errno != EINTR && errno != EAGAIN)
			return error__system("cannot read %s", pipe->name);
	}
}

static struct error *read_fully(struct pipe *pipe, void *bytes, size_t size)
{
	for (size_t done = 0, got = 1; got && done < size; done += got)
		TRY(read_some(pipe, (char *)bytes + done, size - done, &got));
	return NULL;
}

/* Until @limit bytes have been taken in all. */
static struct error *copy(struct pipe *pipe, int to, u64 limit)
{
	char block[BLOCK_SIZE];

	for (size_t got = 1; got && pipe->taken < limit;) {
		TRY(read_some(pipe, block, min(sizeof(block), limit - pipe->taken), &got));
		TRY(to < 0 ? NULL : file__write_all(to, block, got, "a temporary file"));
	}
	return NULL;
}

struct error *input__read(int fd, const char *name, void *bytes, size_t size, u64 *got)
{
	struct pipe pipe = { fd, .name = name };

	TRY(read_fully(&pipe, bytes, size));
	*got = pipe.taken;
	return NULL;
}

struct error *input__copy(int fd, const char *name, int to, u64 size, u64 *got)
{
	struct pipe pipe = { fd, .name = name };

	TRY(copy(&pipe, to, size));
	*got = pipe.taken;
	return NULL;
}

static struct error *open_stdin(struct stat *st, int *fd, bool *is_mappable)
{
	if (isatty(STDIN_FILENO))
		return error__new("standard input is a terminal, not a recording");
	/* A socket's mode says nothing of who may read what comes through it. */
	if (S_ISSOCK(st->st_mode))
		st->st_mode &= ~(S_IRWXG | S_IRWXO);
	*is_mappable = S_ISREG(st->st_mode) && !lseek(STDIN_FILENO, 0, SEEK_CUR);
	*fd = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
	return *fd < 0 ? error__system("cannot read standard input") : NULL;
}

struct error *input__open(const char *path, bool force, int *fd, struct stat *st, bool *is_mappable)
{
	bool is_stdin = streq(path, "-");

	if (is_stdin ? fstat(STDIN_FILENO, st) : stat(path, st))
		return error__append(error__system("cannot open %s", path), "%s",
				     errno == ENOENT && streq(path, INPUT_DEFAULT) ?
					     ". Run 'kperf record' first, or name a file with -i." :
					     "");
	if (is_stdin)
		return open_stdin(st, fd, is_mappable);
	*is_mappable = !S_ISFIFO(st->st_mode);
	if (*is_mappable)
		return file__open_regular(path, fd, st) ?: trust__check_input(path, st, force);
	/* Opening it waits for a writer. */
	TRY(trust__check_input(path, st, force));
	*fd = open(path, O_RDONLY | O_CLOEXEC);
	return *fd < 0 ? error__system("cannot open %s", path) : NULL;
}

static u64 nanoseconds(struct timespec time)
{
	return time.tv_sec * 1000000000ULL + time.tv_nsec;
}

/* The default recording as it was seen at some time. The rest is 0 if there was none. */
struct version {
	u64 seen;
	u64 inode, size, written, changed;
};

static struct version default_version(void)
{
	struct stat st;

	if (stat(INPUT_DEFAULT "/" DIRECTORY_DATA, &st) && stat(INPUT_DEFAULT, &st))
		st = (struct stat){};
	return (struct version){ clock__read(CLOCK_REALTIME), st.st_ino, st.st_size,
				 nanoseconds(st.st_mtim), nanoseconds(st.st_ctim) };
}

/*
 * The writer may have finished before we started, but not before its pipe was made. Using a pipe
 * can only move its times forward. Those of a named FIFO may be of some earlier use. A socket's
 * are whatever was in the kernel's memory, unless its maker has set its mode.
 */
static u64 pipeline_start(const struct stat *st, u64 now)
{
	struct statfs fs;

	if (S_ISSOCK(st->st_mode))
		return st->st_mode & S_IWUSR ? now : nanoseconds(st->st_ctim);
	if (fstatfs(STDIN_FILENO, &fs) || fs.f_type != PIPEFS_MAGIC)
		return now;
	return min(nanoseconds(st->st_atim), nanoseconds(st->st_mtim)) ?: now;
}

/*
 * Times move in ticks, so a file with the pipe's own time may be older. A file server's clock may
 * be off, so a time counts only if it is plausible, and a write that we saw counts at any time.
 */
static bool was_written_since(u64 start, const struct version *before)
{
	struct version now = default_version();
	bool has_changed = now.inode != before->inode || now.size != before->size ||
			   now.written != before->written;

	/* An older file that is moved into place has changed since it was written. */
	if (now.inode && has_changed && now.written == now.changed)
		return true;
	return min(now.written, now.changed) > start &&
	       (has_changed || now.written <= before->seen);
}

/* These two get the first bytes without taking them, and say whether the writer may be blocked. */
static bool peek_at_socket(u64 *magic)
{
	u64 start[SAFE_IN_SOCKET / sizeof(u64)] = {};
	ssize_t got = recv(STDIN_FILENO, start, sizeof(start), MSG_PEEK | MSG_DONTWAIT);

	*magic = start[0];
	return got == sizeof(start);
}

/* A pipe fills by slots, not by bytes, so it is full if a copy of the same size is. */
static bool peek_at_pipe(u64 *magic)
{
	int ends[2] = { -1, -1 };
	bool has_copy = !pipe2(ends, O_CLOEXEC | O_NONBLOCK);
	AUTO_CLOSE int from = ends[0], to = ends[1];

	fcntl(to, F_SETPIPE_SZ, fcntl(STDIN_FILENO, F_GETPIPE_SZ));
	if (!has_copy ||
	    (tee(STDIN_FILENO, to, INT_MAX, SPLICE_F_NONBLOCK) < 0 && errno != EAGAIN)) {
		*magic = PERF_MAGIC; /* It may be a recording, and only reading will tell. */
		return false;
	}

	bool is_full = poll(&(struct pollfd){ to, POLLOUT, 0 }, 1, 0) <= 0;

	return read(from, magic, sizeof(*magic)) > 0 && is_full;
}

/*
 * What is no recording may be the rest of our caller's script, which must stay, or the output of a
 * program that is being recorded, which must not be blocked. Returns false if the writer has gone
 * and left no recording.
 */
static bool wait_until_reading_is_due(struct pipe *pipe, bool is_socket, u64 *magic)
{
	if (fcntl(pipe->fd, F_GETPIPE_SZ) < ROOMY_PIPE_SIZE)
		fcntl(pipe->fd, F_SETPIPE_SZ, ROOMY_PIPE_SIZE);
	for (int wait_ms = 0;; wait_ms = PEEK_INTERVAL_MS) {
		wait_for_bytes(pipe);

		bool has_ended = poll(&(struct pollfd){ pipe->fd, POLLRDHUP, 0 }, 1, wait_ms) > 0;
		bool is_full = is_socket ? peek_at_socket(magic) : peek_at_pipe(magic);

		if (format__is_magic(*magic) || (is_full && wait_ms && !has_ended))
			return true;
		if (has_ended)
			return false;
	}
}

static struct error *choose_by_pipe(const struct stat *st, const char *way_out, const char **path)
{
	struct version before = default_version();
	u64 began = pipeline_start(st, before.seen), magic = 0;
	struct pipe pipe = { STDIN_FILENO, "standard input", way_out,
			     .notice_time = clock__now() + NOTICE_AFTER_MS * 1000000ULL };
	bool is_due = wait_until_reading_is_due(&pipe, S_ISSOCK(st->st_mode), &magic);

	if (format__is_magic(magic)) {
		*path = "-";
		return NULL;
	}
	if (is_due) {
		TRY(copy(&pipe, -1, UINT64_MAX));
		log__warn_always(
			"discarded %" PRIu64
			" bytes of standard input that were no recording, so as not to block their writer. To leave them alone, use '%s'.",
			pipe.taken, way_out);
	}
	if (was_written_since(began, &before))
		return NULL;
	return error__new(
		"the pipe on standard input ended without a recording, and no " INPUT_DEFAULT
		" was written meanwhile. To read an earlier one, use '%s'.",
		way_out);
}

static int socket_option(int name)
{
	int value = -1;

	getsockopt(STDIN_FILENO, SOL_SOCKET, name, &value, &(socklen_t){ sizeof(value) });
	return value;
}

/* ksh93 makes pipelines of these. Once the peer has gone, only the mode tells one from another. */
static bool is_one_way_socket(const struct stat *st)
{
	if (socket_option(SO_DOMAIN) != AF_UNIX || socket_option(SO_TYPE) != SOCK_STREAM)
		return false;
	return !(st->st_mode & S_IWUSR) ||
	       (send(STDIN_FILENO, "", 0, MSG_DONTWAIT | MSG_NOSIGNAL) < 0 && errno == EPIPE &&
		poll(&(struct pollfd){ STDIN_FILENO, 0, 0 }, 1, 0) == 0);
}

static bool has_recording_at(off_t offset)
{
	u64 magic = 0;

	return pread(STDIN_FILENO, &magic, sizeof(magic), offset) > 0 && format__is_magic(magic);
}

static bool starts_with_text(void)
{
	u8 start[512];
	ssize_t size = pread(STDIN_FILENO, start, sizeof(start), 0);

	for (ssize_t i = 0; i < size; i++)
		if (start[i] < '\a')
			return false;
	return size > 0;
}

/* Text, and a file that someone has begun to read, are our caller's input. Others are meant for us.
 */
static struct error *choose_by_file(const char *way_out, const char **path)
{
	off_t offset = lseek(STDIN_FILENO, 0, SEEK_CUR);

	if (has_recording_at(0) || has_recording_at(offset))
		*path = "-";
	else if (!offset && !starts_with_text())
		return error__new(
			"the file on standard input is no recording. Name an archive, a folder or another recording, as in '%s'.",
			way_out);
	return NULL;
}

struct error *input__choose(const char *way_out, const char **path)
{
	struct stat st;
	u64 magic = 0;

	*path = INPUT_DEFAULT;
	if (fstat(STDIN_FILENO, &st))
		return NULL;
	if (S_ISREG(st.st_mode) || S_ISDIR(st.st_mode))
		return choose_by_file(way_out, path);
	/* Node's children and services have sockets that stay idle, so only a recording counts. */
	if (S_ISSOCK(st.st_mode))
		peek_at_socket(&magic);
	return S_ISFIFO(st.st_mode) || format__is_magic(magic) || is_one_way_socket(&st) ?
		       choose_by_pipe(&st, way_out, path) :
		       NULL;
}

bool input__is_at(const char *input, const char *path)
{
	if (!input)
		return input__is_at(INPUT_DEFAULT, path) || input__is_at("-", path);

	AUTO_FREE char *inside = xasprintf("%s/" DIRECTORY_DATA, input);
	struct stat in, at;

	if (streq(input, "-"))
		return !fstat(STDIN_FILENO, &in) && S_ISREG(in.st_mode) && !stat(path, &at) &&
		       in.st_dev == at.st_dev && in.st_ino == at.st_ino;
	return file__is_same(input, path) || file__is_same(inside, path);
}
