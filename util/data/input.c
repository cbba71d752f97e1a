// SPDX-License-Identifier: GPL-2.0-or-later
#include "data/input.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "base/trust.h"
#include "data/format.h"

#define DEFAULT_PATH "perf.data"
#define PIPE_PATIENCE_MS 3000

/* A pipe cannot be mapped, so it is copied to a file that has no name. */
static struct error *spool(int from, const char *name, int *to)
{
	char block[1 << 16];
	u64 size = 0, magic = 0;

	TRY(file__open_scratch(to));
	for (ssize_t got; (got = read(from, block, sizeof(block)));) {
		if (got < 0 && errno != EINTR)
			return error__system("cannot read %s", name);
		TRY(file__write_all(*to, block, max(got, 0), "a temporary file"));
		size += max(got, 0);
		/* What is no recording may have no end. Its start is enough to refuse it by. */
		if (!magic && size >= sizeof(magic) &&
		    (pread(*to, &magic, sizeof(magic), 0) < 0 || !format__is_magic(magic)))
			break;
	}
	return NULL;
}

struct error *input__open(const char *path, bool force, int *fd, struct stat *st)
{
	bool is_stdin = streq(path, "-");

	if (is_stdin ? fstat(STDIN_FILENO, st) : stat(path, st))
		return error__append(error__system("cannot open %s", path), "%s",
				     errno == ENOENT && streq(path, DEFAULT_PATH) ?
					     ". Run 'kperf record' first, or name a file with -i." :
					     "");
	if (is_stdin && isatty(STDIN_FILENO))
		return error__new("standard input is a terminal, not a recording");
	if (is_stdin)
		return spool(STDIN_FILENO, "standard input", fd);
	if (!S_ISFIFO(st->st_mode))
		return file__open_regular(path, fd, st) ?: trust__check_input(path, st, force);
	/* Opening it waits for a writer. */
	TRY(trust__check_input(path, st, force));

	AUTO_CLOSE int fifo = open(path, O_RDONLY | O_CLOEXEC);

	return fifo < 0 ? error__system("cannot open %s", path) : spool(fifo, path, fd);
}

/*
 * A script's standard input is often a pipe that has nothing to do with us, so its first bytes are
 * looked at without being taken. An idle pipe is given a moment to show what it carries.
 */
static bool pipe_carries_recording(void)
{
	struct pollfd input = { STDIN_FILENO, POLLIN, 0 };
	int ends[2];
	u64 magic = 0;

	if (poll(&input, 1, PIPE_PATIENCE_MS) == 0)
		return !file__exists(DEFAULT_PATH);
	if (pipe2(ends, O_CLOEXEC))
		return true;

	AUTO_CLOSE int from = ends[0], to = ends[1];

	if (tee(STDIN_FILENO, to, sizeof(magic), SPLICE_F_NONBLOCK) != sizeof(magic) ||
	    read(from, &magic, sizeof(magic)) != sizeof(magic))
		return false;
	return format__is_magic(magic);
}

const char *input__default_path(void)
{
	struct stat st;
	bool piped = fstat(STDIN_FILENO, &st) == 0 && S_ISFIFO(st.st_mode);

	return piped && pipe_carries_recording() ? "-" : DEFAULT_PATH;
}
