/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reading and writing whole files, and asking about paths. */
#pragma once

#include <sys/stat.h>

#include "base/buf.h"
#include "base/cursor.h"
#include "base/error.h"
#include "base/text.h"

/* Opens for reading. Refuses a FIFO or a device, whose open() may block or have side effects. */
struct error *file__open_regular(const char *path, int *fd, struct stat *st);

/* For a file that is read into memory whole. */
#define FILE_READ_MAX (1 << 30)

struct error *file__too_large(const char *name, u64 limit) ERROR_MAKER;
/* These append to @contents. They work on files of unknown size, as in /proc. */
struct error *file__read_fd(int fd, const char *name, struct buf *contents);
struct error *file__read(const char *path, struct buf *contents);
/* For a file that users write. Anything but UTF-8 with LF or CRLF line ends is an error. */
struct error *file__read_lines(const char *path, struct buf *text);
/* The same for a file of symbol names, in which any byte but NUL is valid. */
struct error *file__read_raw_lines(const char *path, struct buf *text);
/* Its check alone, for text that has been read otherwise. */
struct error *file__check_lines(const char *path, struct buf *text);
/* The trimmed text of a small file, which the caller frees, or NULL. */
char *file__read_text(const char *format, ...) PRINTF_LIKE(1, 2);

/* Whether it is a pipe, a socket or a terminal, where write() may block indefinitely. */
bool file__may_block(int fd);
/* How many of these bytes can be written without blocking after POLLOUT: at most PIPE_BUF. */
size_t file__nonblocking_size(const char *bytes, size_t size);
/* Fails if the reader has stalled after a blocked termination signal; see interrupt.h. */
struct error *file__write_all(int fd, const void *bytes, size_t size, const char *name);
/* The target of a symlink, which the caller frees, or NULL with errno set. */
char *file__read_link(const char *path);
const char *file__temp_directory(void);
/* Creates an unlinked file in TMPDIR, for data that may not fit in memory. */
struct error *file__open_temp(int *fd);
struct error *file__make_directories(const char *path, mode_t mode);
/* Appends the sorted names in a directory, without . and .., copied into @arena. */
struct error *file__list_directory(const char *path, struct arena *arena, string_vec *names);
bool file__exists(const char *path);
/* Whether it is in procfs, sysfs, tracefs or debugfs, where a read may have side effects. */
bool file__is_kernel_interface(const char *path);
/* Whether it is in a package manager's directories, where files are replaced, not overwritten. */
bool file__is_packaged(const char *path);
/* Whether the size or the mtime differs. */
bool file__has_changed(const struct stat *before, const struct stat *now);
/* Whether @path is still the inode that @before describes, but has changed. */
bool file__was_rewritten(const char *path, const struct stat *before);
/* A hash of the device and the inode number. */
u64 file__key(const struct stat *st);
/* Whether two paths name the same inode. */
bool file__is_same(const char *a, const char *b);
/* The program that a shell would run for @name, which the caller frees, or NULL. */
char *file__find_program(const char *name);
