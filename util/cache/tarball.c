// SPDX-License-Identifier: GPL-2.0-or-later
#include "cache/tarball.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/bomb.h"
#include "base/library.h"
#include "cache/directory.h"
#include "elf/decompress.h"
#include "io/file.h"

/* clang-format off */
#define ARCHIVE_FUNCTIONS(X) \
	X(archive_error_string) \
	X(archive_entry_new) \
	X(archive_entry_free) \
	X(archive_entry_copy_stat) \
	X(archive_entry_copy_pathname) \
	X(archive_entry_copy_symlink) \
	X(archive_entry_pathname) \
	X(archive_entry_symlink) \
	X(archive_entry_hardlink) \
	X(archive_entry_filetype) \
	X(archive_entry_size) \
	X(archive_write_new) \
	X(archive_write_set_format_gnutar) \
	X(archive_write_add_filter_by_name) \
	X(archive_write_set_bytes_in_last_block) \
	X(archive_write_open) \
	X(archive_write_header) \
	X(archive_write_data) \
	X(archive_write_close) \
	X(archive_write_free) \
	X(archive_read_new) \
	X(archive_read_support_format_tar) \
	X(archive_read_support_filter_bzip2) \
	X(archive_read_support_filter_gzip) \
	X(archive_read_support_filter_xz) \
	X(archive_read_support_filter_zstd) \
	X(archive_read_open_fd) \
	X(archive_read_next_header) \
	X(archive_read_data_into_fd) \
	X(archive_read_free)
/* clang-format on */
DEFINE_LIBRARY(libarchive, ARCHIVE_FUNCTIONS, "libarchive.so.13", "libarchive13")

#define MAX_UNPACKED (256ULL << 30)
#define MAX_MEMBERS 1000000
#define MAX_DEPTH 256
#define TAR_MAGIC_OFFSET 257

struct tarball {
	struct libarchive lib;
	struct archive *archive;
	const char *name;
	u64 packed, size, members;
};

static struct error *libarchive_error(const struct tarball *tarball, const char *verb)
{
	return error__new("cannot %s %s: %s", verb, tarball->name,
			  tarball->lib.archive_error_string(tarball->archive) ?: "it is damaged");
}

static struct error *add_children(tarball_member_vec *members, const char *name, const char *source,
				  struct arena *arena)
{
	AUTO_VEC string_vec children = {};
	struct stat st;

	TRY(file__list_directory(source, arena, &children));
	vec__for_each(child, &children) {
		const char *path = arena__printf(arena, "%s/%s", source, *child);

		/* A link in an entry would put some other file of this machine into the archive. */
		if (!starts_with(*child, CACHE_TEMP_PREFIX) && lstat(path, &st) == 0 &&
		    (S_ISREG(st.st_mode) || S_ISDIR(st.st_mode)))
			vec__push(members,
				  { arena__printf(arena, "%s/%s", name, *child), .source = path });
	}
	return NULL;
}

struct error *tarball_members__load(tarball_member_vec *members, struct arena *arena)
{
	for (size_t i = 0; i < members->len; i++) {
		struct tarball_member *member = &members->items[i];
		struct stat *st = &member->stat;

		if (member->link_target ? lstat(member->source, st) : stat(member->source, st))
			return error__system("cannot read %s", member->source);
		if (member->link_target)
			continue;
		/* Once unpacked, it is no more readable than the archive was. */
		st->st_mode &= S_IFMT | S_IRWXU;
		if (S_ISDIR(st->st_mode)) {
			TRY(add_children(members, member->name, member->source, arena));
		} else {
			TRY(mapping__open_watched(&member->contents, member->source));
			st->st_size = (off_t)member->contents.size;
		}
	}
	return NULL;
}

void tarball_members__free(tarball_member_vec *members)
{
	vec__for_each(member, members)
		mapping__close(&member->contents);
	vec__free(members);
}

static struct error *write_header(struct tarball *tarball, const struct tarball_member *member)
{
	const struct libarchive *lib = &tarball->lib;
	struct archive_entry *entry = lib->archive_entry_new();

	if (!entry)
		out_of_memory();
	lib->archive_entry_copy_stat(entry, &member->stat);
	lib->archive_entry_copy_pathname(entry, member->name);
	if (member->link_target)
		lib->archive_entry_copy_symlink(entry, member->link_target);

	int status = lib->archive_write_header(tarball->archive, entry);

	lib->archive_entry_free(entry);
	return status < ARCHIVE_WARN ? libarchive_error(tarball, "write") : NULL;
}

static struct error *write_member(struct tarball *tarball, const struct tarball_member *member)
{
	const char *bytes = member->contents.bytes;

	TRY(write_header(tarball, member));
	for (size_t done = 0, step; done < member->contents.size; done += step) {
		step = min(member->contents.size - done, 1 << 24);
		if (tarball->lib.archive_write_data(tarball->archive, bytes + done, step) !=
		    (ssize_t)step)
			return libarchive_error(tarball, "write");
	}
	return NULL;
}

static la_ssize_t add_block(struct archive *archive UNUSED, void *context, const void *bytes,
			    size_t size)
{
	struct sink *sink = context;

	buf__add(&sink->out, bytes, size);
	sink__flush_if_full(sink);
	return sink->error ? -1 : (la_ssize_t)size;
}

static struct error *write_members(struct tarball *tarball, struct sink *sink,
				   const tarball_member_vec *members)
{
	const struct libarchive *lib = &tarball->lib;
	const char *name = tarball->name;
	const char *filter = ends_with(name, "gz")  ? "gzip" :
			     ends_with(name, "xz")  ? "xz" :
			     ends_with(name, "zst") ? "zstd" :
						      "bzip2";

	if (lib->archive_write_set_format_gnutar(tarball->archive) ||
	    (!ends_with(name, ".tar") &&
	     lib->archive_write_add_filter_by_name(tarball->archive, filter)) ||
	    lib->archive_write_set_bytes_in_last_block(tarball->archive, 1) ||
	    lib->archive_write_open(tarball->archive, sink, NULL, add_block, NULL))
		return libarchive_error(tarball, "write");
	vec__for_each(member, members)
		TRY(write_member(tarball, member));
	return lib->archive_write_close(tarball->archive) ? libarchive_error(tarball, "write") :
							    NULL;
}

struct error *tarball__write(struct sink *sink, const char *name, const tarball_member_vec *members)
{
	struct tarball tarball = { .name = name };

	TRY(libarchive__load(&tarball.lib));
	tarball.archive = tarball.lib.archive_write_new();

	AUTO_ERROR struct error *err = write_members(&tarball, sink, members);

	tarball.lib.archive_write_free(tarball.archive);
	/* Where the sink failed, its error has the cause. */
	return err && !sink->error ? take(err) : sink__finish(sink);
}

bool tarball__recognises(const char *path)
{
	char start[TAR_MAGIC_OFFSET + 6] = {};
	AUTO_CLOSE int fd = -1;
	struct stat st;

	if (failed(file__open_regular(path, &fd, &st)) || read(fd, start, sizeof(start) - 1) < 0 ||
	    starts_with(start, "PERF"))
		return false;
	return starts_with(start, "BZh") || starts_with(start + TAR_MAGIC_OFFSET, "ustar") ||
	       decompress__recognises(cursor__of(start, sizeof(start)));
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
	return error__new("%s: refusing the member '%s', which %s", tarball->name, member, reason);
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
	tarball->size += min((u64)tarball->lib.archive_entry_size(entry), MAX_UNPACKED + 1);
	if (tarball->size > MAX_UNPACKED)
		return error__new("%s unpacks to more than the limit of %llu GiB", tarball->name,
				  MAX_UNPACKED >> 30);
	TRY(bomb__check(tarball->name, tarball->packed, tarball->size, BOMB_RATIO_OF_RECORDINGS));
	fd = openat(dir, path__base(name), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (fd < 0)
		return error__system("cannot unpack %s", name);
	return tarball->lib.archive_read_data_into_fd(tarball->archive, fd) ?
		       libarchive_error(tarball, "unpack") :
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
		return error__new("%s has more than the limit of %d members", tarball->name,
				  MAX_MEMBERS);
	if (depth_of(name) > MAX_DEPTH)
		return error__new("%s has a member that lies deeper than the limit of %d folders",
				  tarball->name, MAX_DEPTH);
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

static struct error *read_members(struct tarball *tarball, int fd, const struct cache *into)
{
	const struct libarchive *lib = &tarball->lib;
	struct archive_entry *entry;
	int status;

	lib->archive_read_support_format_tar(tarball->archive);
	lib->archive_read_support_filter_bzip2(tarball->archive);
	lib->archive_read_support_filter_gzip(tarball->archive);
	lib->archive_read_support_filter_xz(tarball->archive);
	lib->archive_read_support_filter_zstd(tarball->archive);
	if (lib->archive_read_open_fd(tarball->archive, fd, 1 << 16))
		return libarchive_error(tarball, "unpack");
	while ((status = lib->archive_read_next_header(tarball->archive, &entry)) == ARCHIVE_OK ||
	       status == ARCHIVE_WARN)
		TRY(extract(tarball, entry, into));
	return status == ARCHIVE_EOF ? NULL : libarchive_error(tarball, "unpack");
}

struct error *tarball__unpack(const char *path, const struct cache *into)
{
	struct tarball tarball = { .name = path };
	AUTO_CLOSE int fd = -1;
	struct stat st;

	TRY(libarchive__load(&tarball.lib));
	TRY(file__open_regular(path, &fd, &st));
	tarball.packed = st.st_size;
	tarball.archive = tarball.lib.archive_read_new();

	struct error *err = read_members(&tarball, fd, into);

	tarball.lib.archive_read_free(tarball.archive);
	return err;
}
