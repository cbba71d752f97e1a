// SPDX-License-Identifier: GPL-2.0-or-later
#include "reader/tarball-reader.h"

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/library.h"
#include "cache/directory.h"
#include "io/file.h"
#include "reader/compressed-input.h"

/* clang-format off */
#define ARCHIVE_FUNCTIONS(X) \
	X(archive_error_string) \
	X(archive_entry_pathname) \
	X(archive_entry_symlink) \
	X(archive_entry_hardlink) \
	X(archive_entry_filetype) \
	X(archive_entry_size) \
	X(archive_read_new) \
	X(archive_read_support_format_tar) \
	X(archive_read_open) \
	X(archive_read_next_header) \
	X(archive_read_data_into_fd) \
	X(archive_read_free)
/* clang-format on */
DEFINE_LIBRARY(libarchive, ARCHIVE_FUNCTIONS, "libarchive.so.13", "libarchive13")

#define MAX_MEMBERS 1000000
#define MAX_DEPTH 256

struct tarball {
	struct libarchive lib;
	struct archive *archive;
	struct compressed_input input;
	struct error *input_error;
	u64 size, members;
};

static struct error *read_error(struct tarball *tarball)
{
	if (tarball->input_error)
		return take(tarball->input_error);
	return error__new("cannot unpack %s: %s", tarball->input.name,
			  tarball->lib.archive_error_string(tarball->archive) ?: "it is damaged");
}

static bool has_dot_dot(const char *path)
{
	AUTO_FREE char *framed = xasprintf("/%s/", path);

	return strstr(framed, "/../");
}

static size_t depth_of(const char *path)
{
	size_t depth = 0;

	for (; (path = strchr(path, '/')); path++)
		depth++;
	return depth;
}

static struct error *refuse(const struct tarball *tarball, const char *member, const char *reason)
{
	return error__new("%s: refusing the member '%s', which %s", tarball->input.name, member,
			  reason);
}

static struct error *extract_file(struct tarball *tarball, struct archive_entry *entry,
				  const struct cache *into, int dir, const char *name)
{
	const char *hard_link = tarball->lib.archive_entry_hardlink(entry);
	AUTO_ARENA struct arena arena = {};
	AUTO_CLOSE int fd = -1;

	unlinkat(dir, path__base(name), 0);
	if (hard_link) {
		TRY(cache_dir__open(into, path__directory(&arena, hard_link), false, &fd));
		return linkat(fd, path__base(hard_link), dir, path__base(name), 0) ?
			       error__system("cannot unpack %s", name) :
			       NULL;
	}
	/* A sparse member is larger than its bytes in the archive. */
	tarball->size += min((u64)tarball->lib.archive_entry_size(entry), INPUT_MAX_UNPACKED + 1);
	TRY(compressed_input__check_size(&tarball->input, tarball->size));
	fd = openat(dir, path__base(name), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (fd < 0)
		return error__system("cannot unpack %s", name);
	return tarball->lib.archive_read_data_into_fd(tarball->archive, fd) ? read_error(tarball) :
									      NULL;
}

static struct error *extract(struct tarball *tarball, struct archive_entry *entry,
			     const struct cache *into)
{
	const struct libarchive *lib = &tarball->lib;
	const char *name = lib->archive_entry_pathname(entry) ?: "",
		   *target = lib->archive_entry_symlink(entry);
	mode_t type = lib->archive_entry_filetype(entry);
	AUTO_ARENA struct arena arena = {};
	AUTO_CLOSE int dir = -1;
	const char *inside;

	while (skip_prefix(name, "./", &name))
		continue;
	if (++tarball->members > MAX_MEMBERS)
		return error__new("%s has more than the limit of %d members", tarball->input.name,
				  MAX_MEMBERS);
	if (depth_of(name) > MAX_DEPTH)
		return error__new("%s has a member that lies deeper than the limit of %d folders",
				  tarball->input.name, MAX_DEPTH);
	if (*name == '/' || has_dot_dot(name))
		return refuse(tarball, name, "leads out of the cache");
	if (type == AE_IFDIR)
		return NULL;
	TRY(cache_dir__open(into, path__directory(&arena, name), true, &dir));
	if (type != AE_IFLNK)
		return type == AE_IFREG || lib->archive_entry_hardlink(entry) ?
			       extract_file(tarball, entry, into, dir, name) :
			       refuse(tarball, name, "is not a file");
	if (!target || !glob__matches(CACHE_LINKS "/[0-9a-f][0-9a-f]/*", name) ||
	    !skip_prefix(target, "../../", &inside) || has_dot_dot(inside))
		return refuse(tarball, name, "is a link that leads out of the cache");
	return cache_dir__put_link(dir, path__base(name), target);
}

static la_ssize_t read_block(struct archive *archive UNUSED, void *context, const void **bytes)
{
	struct tarball *tarball = context;
	struct cursor block = {};

	tarball->input_error =
		tarball->input_error ?: compressed_input__read(&tarball->input, &block);
	*bytes = block.next;
	return tarball->input_error ? -1 : (la_ssize_t)block.left;
}

static struct error *read_members(struct tarball *tarball, const struct cache *into)
{
	const struct libarchive *lib = &tarball->lib;
	struct archive_entry *entry;
	struct cursor block;
	int status;

	lib->archive_read_support_format_tar(tarball->archive);
	if (lib->archive_read_open(tarball->archive, tarball, NULL, read_block, NULL))
		return read_error(tarball);
	while ((status = lib->archive_read_next_header(tarball->archive, &entry)) == ARCHIVE_OK ||
	       status == ARCHIVE_WARN)
		TRY(extract(tarball, entry, into));
	if (status != ARCHIVE_EOF || tarball->input_error)
		return read_error(tarball);
	/* The checksum of the compressed stream comes after the end of the tar file. */
	do
		TRY(compressed_input__read(&tarball->input, &block));
	while (block.left);
	return NULL;
}

struct error *tarball__unpack(const char *path, const char *name, const struct cache *into,
			      struct progress *progress)
{
	struct tarball tarball = {};
	AUTO_CLOSE int fd = -1;
	struct stat st;

	TRY(libarchive__load(&tarball.lib));
	TRY(file__open_regular(path, &fd, &st));
	compressed_input__open(&tarball.input, fd, name, (struct cursor){}, progress);
	tarball.archive = tarball.lib.archive_read_new();

	struct error *err = read_members(&tarball, into);

	tarball.lib.archive_read_free(tarball.archive);
	compressed_input__close(&tarball.input);
	error__free(tarball.input_error);
	return err;
}
