// SPDX-License-Identifier: GPL-2.0-or-later
#include "archive/tarball-writer.h"

#include <archive.h>
#include <archive_entry.h>
#include <sys/mman.h>

#include "archive/encoder.h"
#include "base/library.h"
#include "cache/directory.h"

/* clang-format off */
#define ARCHIVE_FUNCTIONS(X) \
	X(archive_error_string) \
	X(archive_entry_new) \
	X(archive_entry_free) \
	X(archive_entry_copy_stat) \
	X(archive_entry_copy_pathname) \
	X(archive_entry_copy_symlink) \
	X(archive_write_new) \
	X(archive_write_set_format_gnutar) \
	X(archive_write_set_bytes_per_block) \
	X(archive_write_open) \
	X(archive_write_header) \
	X(archive_write_data) \
	X(archive_write_close) \
	X(archive_write_free)
/* clang-format on */
DEFINE_LIBRARY(libarchive, ARCHIVE_FUNCTIONS, "libarchive.so.13", "libarchive13")

#define MAX_TAR_TIME 077777777777ULL
#define STEP (1 << 18) /* whole pages */

struct tarball_writer {
	struct libarchive lib;
	struct archive *archive;
	struct encoder *encoder;
	struct sink *sink;
	time_t date;
};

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

static int compare_names(const void *a, const void *b)
{
	const struct tarball_member *left = a, *right = b;

	return strcmp(left->name, right->name);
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
		if (S_ISDIR(st->st_mode))
			TRY(add_children(members, member->name, member->source, arena));
		else
			TRY(mapping__open_watched(&member->contents, member->source));
	}
	vec__sort(members, compare_names);
	return NULL;
}

void tarball_members__free(tarball_member_vec *members)
{
	vec__for_each(member, members)
		mapping__close(&member->contents);
	vec__free(members);
}

struct error *tarball__source_date(time_t *date)
{
	const char *text = getenv("SOURCE_DATE_EPOCH") ?: "";
	u64 seconds = strtoull(text, NULL, 10);

	*date = *text ? (time_t)seconds : -1;
	if (text[strspn(text, "0123456789")])
		return error__new(
			"SOURCE_DATE_EPOCH is '%s', not a number of seconds since 1970 as 'date +%%s' prints it",
			text);
	if (seconds > MAX_TAR_TIME)
		return error__new(
			"SOURCE_DATE_EPOCH is %s, but a tar file holds no time after %llu", text,
			MAX_TAR_TIME);
	return NULL;
}

static struct error *write_error(const struct tarball_writer *writer)
{
	return error__new("cannot write %s: %s", writer->sink->name,
			  writer->lib.archive_error_string(writer->archive) ?: "libarchive failed");
}

static struct error *write_header(struct tarball_writer *writer,
				  const struct tarball_member *member)
{
	const struct libarchive *lib = &writer->lib;
	struct archive_entry *entry = lib->archive_entry_new();
	/* Once unpacked, a member is no more readable than the archive was. */
	struct stat st = {
		.st_mode = member->link_target		 ? S_IFLNK | 0777 :
			   S_ISDIR(member->stat.st_mode) ? S_IFDIR | 0700 :
							   S_IFREG | 0600,
		.st_size = (off_t)member->contents.size,
		.st_mtime = writer->date < 0 ? member->stat.st_mtime : writer->date,
	};

	if (!entry)
		out_of_memory();
	lib->archive_entry_copy_stat(entry, &st);
	lib->archive_entry_copy_pathname(entry, member->name);
	if (member->link_target)
		lib->archive_entry_copy_symlink(entry, member->link_target);

	int status = lib->archive_write_header(writer->archive, entry);

	lib->archive_entry_free(entry);
	return status < ARCHIVE_WARN ? write_error(writer) : NULL;
}

static struct error *write_member(struct tarball_writer *writer,
				  const struct tarball_member *member)
{
	char *bytes = member->contents.bytes;

	encoder__set_stored(writer->encoder, member->is_compressed);
	TRY(write_header(writer, member));
	for (size_t done = 0, step; done < member->contents.size; done += step) {
		step = min(member->contents.size - done, STEP);
		if (writer->lib.archive_write_data(writer->archive, bytes + done, step) !=
		    (ssize_t)step)
			return write_error(writer);
		/* Otherwise every member would stay resident. */
		madvise(bytes + done, step, MADV_DONTNEED);
	}
	return NULL;
}

static la_ssize_t add_bytes(struct archive *archive UNUSED, void *context, const void *bytes,
			    size_t size)
{
	struct tarball_writer *writer = context;

	if (writer->sink->error)
		return -1;
	encoder__add(writer->encoder, cursor__of(bytes, size));
	return (la_ssize_t)size;
}

static struct error *write_members(struct tarball_writer *writer, const tarball_member_vec *members)
{
	const struct libarchive *lib = &writer->lib;

	/* Without blocking, libarchive holds back no bytes of a member. */
	if (lib->archive_write_set_format_gnutar(writer->archive) ||
	    lib->archive_write_set_bytes_per_block(writer->archive, 0) ||
	    lib->archive_write_open(writer->archive, writer, NULL, add_bytes, NULL))
		return write_error(writer);
	vec__for_each(member, members)
		TRY(write_member(writer, member));
	if (lib->archive_write_close(writer->archive))
		return write_error(writer);
	encoder__finish(writer->encoder);
	return NULL;
}

struct error *tarball__write(struct sink *sink, const char *name, const tarball_member_vec *members,
			     struct progress *progress)
{
	struct tarball_writer writer = { .sink = sink };
	u64 size = 0;

	TRY(tarball__source_date(&writer.date));
	TRY(libarchive__load(&writer.lib));
	writer.archive = writer.lib.archive_write_new();
	writer.encoder = encoder__new(sink, name, progress);
	vec__for_each(member, members)
		size += member->contents.size;
	if (progress)
		progress__start(progress, "Packing", size);

	AUTO_ERROR struct error *err = write_members(&writer, members);

	if (progress)
		progress__end(progress);
	writer.lib.archive_write_free(writer.archive);
	encoder__free(writer.encoder);
	/* Where the sink failed, its error has the cause. */
	return err && !sink->error ? take(err) : sink__finish(sink);
}
