// SPDX-License-Identifier: GPL-2.0-or-later
#include "reader/input.h"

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
#include "elf/decompress.h"
#include "io/file.h"
#include "io/log.h"
#include "io/trust.h"

#define BLOCK_SIZE (1 << 16)
#define NOTICE_AFTER_MS 2000
#define PEEK_INTERVAL_MS 20
#define LARGE_PIPE_SIZE (1 << 20)
#define TAR_MAGIC "ustar"
#define TAR_MAGIC_OFFSET 257
#define PLAIN_PEEK_SIZE 512
/* bzip2 gives nothing until it has a whole block. */
#define COMPRESSED_PEEK_SIZE (1 << 20)
/*
 * Bytes that a socket surely buffers. It cannot be polled for being full, and some 200 writes of
 * one byte fill it.
 */
#define SOCKET_MIN_CAPACITY 128

/* A pipe, or anything else that can be read only once. */
struct pipe {
	int fd;
	const char *name;
	const char *hint; /* a command line to suggest after a long wait, or NULL */
	u64 notice_time;
	u64 bytes_read; /* bytes */
};

static void announce_wait(struct pipe *pipe)
{
	log__warn_always("waiting for a recording on %s, or for its end. To read " INPUT_DEFAULT
			 " at once, use '%s'.",
			 pipe->name, take(pipe->hint));
}

static void wait_for_bytes(struct pipe *pipe)
{
	struct pollfd input = { pipe->fd, POLLIN, 0 };
	s64 left_ms = (s64)(pipe->notice_time - clock__now()) / 1000000;

	if (pipe->hint && (left_ms <= 0 || poll(&input, 1, (int)left_ms) == 0))
		announce_wait(pipe);
	poll(&input, 1, -1);
}

/* Sets *@got to 0 at the end. The pipe may be O_NONBLOCK. */
static struct error *read_some(struct pipe *pipe, void *bytes, size_t size, size_t *got)
{
	for (;;) {
		wait_for_bytes(pipe);

		ssize_t result = read(pipe->fd, bytes, size);

		if (result >= 0) {
			*got = result;
			pipe->bytes_read += result;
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

/* Copies until ->bytes_read reaches @limit, or to EOF. */
static struct error *copy(struct pipe *pipe, int to, u64 limit)
{
	char block[BLOCK_SIZE];

	for (size_t got = 1; got && pipe->bytes_read < limit;) {
		TRY(read_some(pipe, block, min(sizeof(block), limit - pipe->bytes_read), &got));
		TRY(to < 0 ? NULL : file__write_all(to, block, got, "a temporary file"));
	}
	return NULL;
}

struct error *input__read(int fd, const char *name, void *bytes, size_t size, u64 *got)
{
	struct pipe pipe = { fd, .name = name };

	TRY(read_fully(&pipe, bytes, size));
	*got = pipe.bytes_read;
	return NULL;
}

struct error *input__copy(int fd, const char *name, int to, u64 size, u64 *got)
{
	struct pipe pipe = { fd, .name = name };

	TRY(copy(&pipe, to, size));
	*got = pipe.bytes_read;
	return NULL;
}

enum input_kind input__kind_of_bytes(struct cursor start)
{
	AUTO_DECOMPRESSOR struct decompressor *decompressor = decompressor__new(start, "");
	AUTO_BUF struct buf unpacked = {};

	if (decompressor) {
		/* Whoever reads all of it reports the damage. */
		error__free(decompressor__read(decompressor, &start, &unpacked, PLAIN_PEEK_SIZE));
		start = cursor__of(unpacked.data, unpacked.len);
	}

	struct cursor magic = cursor__slice(start, TAR_MAGIC_OFFSET, strlen(TAR_MAGIC));

	if (format__is_magic(cursor__u64(&start)))
		return INPUT_RECORDING;
	return magic.left && !memcmp(magic.next, TAR_MAGIC, magic.left) ? INPUT_ARCHIVE :
									  INPUT_OTHER;
}

static enum input_kind kind_at(int fd, off_t offset)
{
	AUTO_FREE u8 *start = xmalloc(COMPRESSED_PEEK_SIZE);
	ssize_t size = pread(fd, start, PLAIN_PEEK_SIZE, offset);

	if (decompress__recognises(cursor__of(start, max(size, 0))))
		size = pread(fd, start, COMPRESSED_PEEK_SIZE, offset);
	return input__kind_of_bytes(cursor__of(start, max(size, 0)));
}

enum input_kind input__kind(const char *path)
{
	AUTO_CLOSE int fd = -1;
	struct stat st;

	return streq(path, "-") || failed(file__open_regular(path, &fd, &st)) ? INPUT_OTHER :
										kind_at(fd, 0);
}

const char *input__uncompressed_name(const char *path, struct arena *arena)
{
	static const char *const endings[] = { ".gz", ".bz2", ".xz", ".zst" };
	size_t length = strlen(path);

	for (size_t i = 0; i < ARRAY_SIZE(endings); i++)
		length -= ends_with(path, endings[i]) ? strlen(endings[i]) : 0;
	return arena__copy(arena, path, length);
}

const char *input__archived_name(const char *path, struct arena *arena)
{
	const char *plain = input__uncompressed_name(path, arena);
	const char *stem = ends_with(plain, ".tar") ?
				   arena__copy(arena, plain, strlen(plain) - strlen(".tar")) :
				   "";

	return file__exists(stem) ? stem : NULL;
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

/* A stat() of the default recording at the time ->seen. The rest is 0 if there was none. */
struct file_state {
	u64 seen;
	u64 inode, size, mtime, ctime;
};

static struct file_state default_file_state(void)
{
	struct stat st;

	if (stat(INPUT_DEFAULT "/" DIRECTORY_DATA, &st) && stat(INPUT_DEFAULT, &st))
		st = (struct stat){};
	return (struct file_state){ clock__read(CLOCK_REALTIME), st.st_ino, st.st_size,
				    nanoseconds(st.st_mtim), nanoseconds(st.st_ctim) };
}

/*
 * Estimates when the shell pipeline started. The writer may have exited before we started, but not
 * before its pipe was created, and I/O only moves a pipe's atime and mtime forward. A named FIFO's
 * may be from an earlier use. A socket's timestamps are uninitialized, unless it was fchmod()ed.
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
 * File timestamps are as coarse as a jiffy, so a file with the pipe's own timestamp may be older. A
 * file server's clock may be off, so a timestamp counts only if it is not in the future. A change
 * that we saw counts whatever its timestamp.
 */
static bool was_written_since(u64 start, const struct file_state *before)
{
	struct file_state now = default_file_state();
	bool has_changed = now.inode != before->inode || now.size != before->size ||
			   now.mtime != before->mtime;

	/* An older file that was renamed into place has a ctime later than its mtime. */
	if (now.inode && has_changed && now.mtime == now.ctime)
		return true;
	return min(now.mtime, now.ctime) > start && (has_changed || now.mtime <= before->seen);
}

/* These two look for a recording without consuming it, and say whether the writer may be blocked.
 */
static bool peek_at_socket(bool *is_recording)
{
	AUTO_FREE u8 *start = xmalloc(COMPRESSED_PEEK_SIZE);
	ssize_t got = recv(STDIN_FILENO, start, COMPRESSED_PEEK_SIZE, MSG_PEEK | MSG_DONTWAIT);

	*is_recording = got > 0 && input__kind_of_bytes(cursor__of(start, got)) == INPUT_RECORDING;
	return got >= SOCKET_MIN_CAPACITY;
}

/* A pipe's capacity is in buffers, not bytes, so it is full if a tee() into one of its size is. */
static bool peek_at_pipe(bool *is_recording)
{
	int ends[2] = { -1, -1 };
	bool has_copy = !pipe2(ends, O_CLOEXEC | O_NONBLOCK);
	AUTO_CLOSE int from = ends[0], to = ends[1];

	fcntl(to, F_SETPIPE_SZ, fcntl(STDIN_FILENO, F_GETPIPE_SZ));
	if (!has_copy ||
	    (tee(STDIN_FILENO, to, INT_MAX, SPLICE_F_NONBLOCK) < 0 && errno != EAGAIN)) {
		*is_recording = true; /* It may be one, and only reading will tell. */
		return false;
	}

	bool is_full = poll(&(struct pollfd){ to, POLLOUT, 0 }, 1, 0) <= 0;
	AUTO_FREE u8 *start = xmalloc(COMPRESSED_PEEK_SIZE);
	ssize_t got = read(from, start, COMPRESSED_PEEK_SIZE);

	*is_recording = got > 0 && input__kind_of_bytes(cursor__of(start, got)) == INPUT_RECORDING;
	return got > 0 && is_full;
}

/*
 * Input that is not a recording may be the rest of the calling shell script, which must not be
 * consumed, or the output of a workload, which must not block. So it is read only once the pipe is
 * full. Returns false if the writer has exited without writing a recording.
 */
static bool wait_until_reading_is_due(struct pipe *pipe, bool is_socket, bool *is_recording)
{
	if (fcntl(pipe->fd, F_GETPIPE_SZ) < LARGE_PIPE_SIZE)
		fcntl(pipe->fd, F_SETPIPE_SZ, LARGE_PIPE_SIZE);
	for (int wait_ms = 0;; wait_ms = PEEK_INTERVAL_MS) {
		wait_for_bytes(pipe);

		bool has_ended = poll(&(struct pollfd){ pipe->fd, POLLRDHUP, 0 }, 1, wait_ms) > 0;
		bool is_full =
			is_socket ? peek_at_socket(is_recording) : peek_at_pipe(is_recording);

		if (*is_recording || (is_full && wait_ms && !has_ended))
			return true;
		if (has_ended)
			return false;
	}
}

static struct error *choose_by_pipe(const struct stat *st, const char *hint, const char **path)
{
	struct file_state before = default_file_state();
	u64 began = pipeline_start(st, before.seen);
	bool is_recording = false;
	struct pipe pipe = { STDIN_FILENO, "standard input", hint,
			     .notice_time = clock__now() + NOTICE_AFTER_MS * 1000000ULL };
	bool is_due = wait_until_reading_is_due(&pipe, S_ISSOCK(st->st_mode), &is_recording);

	if (is_recording) {
		*path = "-";
		return NULL;
	}
	if (is_due) {
		TRY(copy(&pipe, -1, UINT64_MAX));
		log__warn_always(
			"discarded %" PRIu64
			" bytes of standard input that were no recording, so as not to block their writer. To leave them alone, use '%s'.",
			pipe.bytes_read, hint);
	}
	if (was_written_since(began, &before))
		return NULL;
	return error__new(
		"the pipe on standard input ended without a recording, and no " INPUT_DEFAULT
		" was written meanwhile. To read an earlier one, use '%s'.",
		hint);
}

static int socket_option(int name)
{
	int value = -1;

	getsockopt(STDIN_FILENO, SOL_SOCKET, name, &value, &(socklen_t){ sizeof(value) });
	return value;
}

/*
 * ksh93 builds pipelines from half-shut socketpairs. Once the peer has closed, only st_mode tells
 * those from other sockets.
 */
static bool is_one_way_socket(const struct stat *st)
{
	if (socket_option(SO_DOMAIN) != AF_UNIX || socket_option(SO_TYPE) != SOCK_STREAM)
		return false;
	return !(st->st_mode & S_IWUSR) ||
	       (send(STDIN_FILENO, "", 0, MSG_DONTWAIT | MSG_NOSIGNAL) < 0 && errno == EPIPE &&
		poll(&(struct pollfd){ STDIN_FILENO, 0, 0 }, 1, 0) == 0);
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

/* Text, or a file at a nonzero offset, is the calling script's own input and is left alone. */
static struct error *choose_by_file(const char *hint, const char **path)
{
	off_t offset = lseek(STDIN_FILENO, 0, SEEK_CUR);

	if (kind_at(STDIN_FILENO, 0) == INPUT_RECORDING ||
	    kind_at(STDIN_FILENO, offset) == INPUT_RECORDING)
		*path = "-";
	else if (!offset && !starts_with_text())
		return error__new(
			"the file on standard input is no recording. Name an archive, a folder or another recording, as in '%s'.",
			hint);
	return NULL;
}

struct error *input__choose(const char *hint, const char **path)
{
	struct stat st;
	bool is_recording = false;

	*path = INPUT_DEFAULT;
	if (fstat(STDIN_FILENO, &st))
		return NULL;
	if (S_ISREG(st.st_mode) || S_ISDIR(st.st_mode))
		return choose_by_file(hint, path);
	/*
	 * Node's children and services inherit idle sockets, so one counts only if it has the
	 * magic.
	 */
	if (S_ISSOCK(st.st_mode))
		peek_at_socket(&is_recording);
	return S_ISFIFO(st.st_mode) || is_recording || is_one_way_socket(&st) ?
		       choose_by_pipe(&st, hint, path) :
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
