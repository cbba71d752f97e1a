// SPDX-License-Identifier: GPL-2.0-or-later
#include "output/sink.h"

#include <fcntl.h>
#include <unistd.h>

#include "io/changed-files.h"
#include "io/trust.h"

#define FLUSH_SIZE (1 << 16)

bool sink__is_stdout(const char *path)
{
	return !path || streq(path, "-") || file__is_same(path, "/dev/stdout");
}

/* A device or a FIFO is written directly, because rename() would replace it. */
static bool is_stream(const char *path)
{
	struct stat st;

	return !stat(path, &st) && !S_ISREG(st.st_mode) && !S_ISDIR(st.st_mode);
}

/*
 * If the output's group differs from a source's, any user may fall in that source's group or other
 * class, so only the bits that both classes have are allowed.
 */
static mode_t allowed_mode(const struct sink *sink, int fd)
{
	mode_t allowed = ACCESSPERMS;
	struct stat st;

	vec__for_each(source, &sink->sources) {
		mode_t both = source->st_mode & source->st_mode >> 3 & S_IRWXO;

		allowed &= !fstat(fd, &st) && st.st_gid == source->st_gid ? source->st_mode :
									    both << 3 | both;
	}
	return allowed | S_IRWXU;
}

/* Like a shell's >, follows a symlink, and takes the mode from the old file or the umask. */
static struct error *open_temp_file(struct sink *sink, const char *path)
{
	struct new_file *file = &sink->file;
	AUTO_FREE char *target = realpath(path, NULL);
	mode_t mask = umask(0);
	struct stat st;

	umask(mask);
	if (stat(path, &st))
		st.st_mode = 0666 & ~mask;
	else if (S_ISDIR(st.st_mode))
		return error__new("cannot create %s: it is a folder", path);
	else if (!trust__owner(&st))
		st.st_mode &= ~mask;
	TRY(new_file__open(file, target ?: path));
	fchmod(file->fd, st.st_mode & allowed_mode(sink, file->fd));
	return NULL;
}

struct error *sink__check(const char *path)
{
	AUTO_SINK struct sink sink = {};

	if (sink__is_stdout(path))
		return NULL;
	TRY(trust__check_output(path));
	return is_stream(path) ? NULL : open_temp_file(&sink, path);
}

struct error *sink__open(struct sink *sink, const char *path)
{
	sink->name = sink__is_stdout(path) ? "the output" : path;
	TRY(sink__is_stdout(path) ? NULL : trust__check_output(path));
	if (sink__is_stdout(path)) {
		sink->fd = STDOUT_FILENO;
		trust__narrow_mode(sink->fd, allowed_mode(sink, sink->fd), sink->name);
	} else if (is_stream(path)) {
		sink->fd = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
		if (sink->fd < 0)
			return error__system("cannot open %s", path);
	} else {
		TRY(signals__hold(&sink->signals));
		TRY(open_temp_file(sink, path));
		sink->fd = sink->file.fd;
	}
	return NULL;
}

bool sink__is_terminal(const struct sink *sink)
{
	return isatty(sink->fd);
}

static void write_out(struct sink *sink, const struct buf *text)
{
	if (!sink->error && sink->signals.held && signals__interruption(&sink->signals))
		sink->error = error__new("interrupted; %s was not written", sink->name);
	if (!sink->error)
		sink->error = changed_files__check() ?:
				      file__write_all(sink->fd, text->data, text->len, sink->name);
}

static void flush(struct sink *sink)
{
	write_out(sink, &sink->out);
	sink->out.len = 0;
}

void sink__write(struct sink *sink, const struct buf *text)
{
	if (text->len < FLUSH_SIZE) {
		buf__add(&sink->out, text->data, text->len);
		sink__flush_if_full(sink);
		return;
	}
	if (sink->out.len)
		flush(sink);
	write_out(sink, text);
}

void sink__flush_if_full(struct sink *sink)
{
	if (sink->out.len >= FLUSH_SIZE)
		flush(sink);
}

struct error *sink__finish(struct sink *sink)
{
	flush(sink);
	TRY(take(sink->error));
	return sink->file.path ? new_file__publish(&sink->file) : NULL;
}

void sink__close(struct sink *sink)
{
	if (!sink->file.path && sink->fd > STDERR_FILENO)
		close(sink->fd);
	new_file__close(&sink->file);
	signals__release(&sink->signals);
	error__free(sink->error);
	vec__free(&sink->sources);
	buf__free(&sink->out);
}
