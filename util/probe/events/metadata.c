// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/events/metadata.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/hashmap.h"
#include "io/file.h"
#include "io/new-file.h"

#define METADATA_DIR REGISTRY_DIR "/events"
#define MAGIC "KPERFEV1"

struct field {
	const char *name;
	size_t offset, size;
	bool is_text;
};

#define MEMBER(name) (((struct probe_metadata *)NULL)->name)
#define NUMBER(name)                                                                      \
	{                                                                                 \
#name, offsetof(struct probe_metadata, name), sizeof(MEMBER(name)), false \
	}
#define TEXT(name)                                                    \
	{                                                             \
#name, offsetof(struct probe_metadata, name), 0, true \
	}

/* Every member of struct probe_options belongs here. One that a file lacks has its default. */
static const struct field fields[] = {
	TEXT(spec),
	NUMBER(options.max_probes),
	NUMBER(options.inlines),
	NUMBER(options.merge),
	NUMBER(options.inexact),
	NUMBER(options.uretprobe),
	NUMBER(options.missing),
	NUMBER(options.force),
	TEXT(options.source_root),
	TEXT(options.symfs),
	TEXT(build.module),
	TEXT(build.path),
	TEXT(build.name),
	TEXT(build.link),
	TEXT(build.id),
	NUMBER(build.fingerprint),
	NUMBER(build.modified),
	NUMBER(build.device),
	NUMBER(build.inode),
	NUMBER(build.load),
	TEXT(labels),
	TEXT(wanted_name),
	TEXT(function),
	NUMBER(is_ambiguous),
};

static void add_field(const struct field *field, const struct probe_metadata *metadata,
		      struct buf *out)
{
	const void *member = (const char *)metadata + field->offset;

	if (field->is_text && !*(const char *const *)member)
		return;
	if (field->is_text)
		buf__printf(out, "%s=%s", field->name, *(const char *const *)member);
	else
		buf__printf(out, "%s=%" PRIu64, field->name,
			    field->size == sizeof(u64) ? *(const u64 *)member :
			    field->size == sizeof(u32) ? *(const u32 *)member :
							 *(const bool *)member);
	buf__putc(out, '\0');
}

u64 probe_metadata__hash_options(const struct probe_metadata *metadata)
{
	AUTO_BUF struct buf text = {};

	for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
		if (starts_with(fields[i].name, "options."))
			add_field(&fields[i], metadata, &text);
	return hash__bytes(text.data, text.len);
}

static void set_field(const struct field *field, struct probe_metadata *metadata, const char *value)
{
	void *member = (char *)metadata + field->offset;
	u64 number = strtoull(value, NULL, 10);

	if (field->is_text)
		*(const char **)member = value;
	else if (field->size == sizeof(u64))
		*(u64 *)member = number;
	else if (field->size == sizeof(u32))
		*(u32 *)member = number;
	else
		*(bool *)member = number;
}

/*
 * Tells this event from any earlier one of its name. The kernel reuses an event's id, but not the
 * inode number of its directory in tracefs.
 */
static const char *stamp_of(const struct registry *registry, const char *name, struct arena *arena)
{
	AUTO_FREE char *boot = file__read_text("/proc/sys/kernel/random/boot_id");
	struct stat dir = {};
	u64 sites = 0;

	vec__for_each(probe, &registry->probes) {
		if (!streq(probe->name, name))
			continue;
		if (!sites)
			stat(arena__printf(arena, "%s/events/%s/%s", registry->tracefs.root,
					   probe->group, probe->event),
			     &dir);
		sites += hash__bytes(probe->line, strlen(probe->line));
	}
	return arena__printf(arena, MAGIC " %s %" PRIu64 " %016" PRIx64, boot ?: "-",
			     (u64)dir.st_ino, sites);
}

/* The metadata says which file to parse and where to put breakpoints, so only root's is trusted. */
static bool is_owned_by_root(const char *path)
{
	struct stat st;

	return lstat(path, &st) == 0 && !st.st_uid && !(st.st_mode & (S_IWGRP | S_IWOTH));
}

static bool dir_is_safe(void)
{
	return is_owned_by_root(REGISTRY_DIR) && is_owned_by_root(METADATA_DIR);
}

static bool is_complete(const struct probe_metadata *metadata)
{
	const struct probe_build *build = &metadata->build;

	return metadata->spec && metadata->wanted_name &&
	       (build->module ? build->id != NULL : !build->path || build->name);
}

bool probe_metadata__load(struct probe_metadata *metadata, const struct registry *registry,
			  const struct registered_probe *probe, struct arena *arena)
{
	const char *path = arena__printf(arena, METADATA_DIR "/%s", probe->name), *value;
	AUTO_BUF struct buf text = {};

	if (!is_owned_by_root(path) || !dir_is_safe() || failed(file__read(path, &text)))
		return false;

	struct cursor items = cursor__of(arena__copy(arena, text.data, text.len), text.len);

	if (!streq(cursor__string(&items) ?: "", stamp_of(registry, probe->name, arena)))
		return false;
	*metadata = (struct probe_metadata){ .options = PROBE_OPTION_DEFAULTS };
	for (const char *item; (item = cursor__string(&items));)
		for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
			if (skip_prefix(item, fields[i].name, &value) && *value == '=')
				set_field(&fields[i], metadata, value + 1);
	return is_complete(metadata);
}

/* Others may not open the directory, so they cannot hold its lock. */
static int lock_dir(void)
{
	int fd = dir_is_safe() ? open(METADATA_DIR, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;

	if (fd >= 0)
		flock(fd, LOCK_EX);
	return fd;
}

static struct error *make_dir(const char *path, mode_t mode)
{
	if (file__exists(path))
		return NULL;
	TRY(file__make_directories(path, mode));
	return chmod(path, mode) ? error__system("cannot create %s", path) : NULL;
}

/* Whoever may read dynamic_events may read the metadata. */
static void copy_access(const struct tracefs *tracefs, int fd)
{
	AUTO_FREE char *definitions = xasprintf("%s/dynamic_events", tracefs->root);
	struct stat st;

	if (stat(definitions, &st) == 0 && fchown(fd, 0, st.st_gid) == 0)
		fchmod(fd, 0600 | (st.st_mode & 0044));
}

struct error *probe_metadata__save(const struct probe_metadata *metadata,
				   const struct registry *registry, const char *name)
{
	AUTO_ARENA struct arena arena = {};
	AUTO_BUF struct buf text = {};

	TRY(make_dir(REGISTRY_DIR, 0755) ?: make_dir(METADATA_DIR, 0711));

	AUTO_CLOSE int lock = lock_dir();
	AUTO_NEW_FILE struct new_file file = {};

	if (lock < 0)
		return error__new(METADATA_DIR
				  " must be yours as root, and closed to other writers");
	buf__printf(&text, "%s%c", stamp_of(registry, name, &arena), '\0');
	for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
		add_field(&fields[i], metadata, &text);
	TRY(new_file__open(&file, arena__printf(&arena, METADATA_DIR "/%s", name)));
	copy_access(&registry->tracefs, file.fd);
	TRY(file__write_all(file.fd, text.data, text.len, file.path));
	return new_file__publish(&file);
}

void probe_metadata__remove_unused(const struct tracefs *tracefs)
{
	AUTO_CLOSE int dir = lock_dir();
	AUTO_ARENA struct arena arena = {};
	AUTO_VEC string_vec names = {};

	if (dir < 0 || failed(file__list_directory(METADATA_DIR, &arena, &names)))
		return;
	vec__for_each(name, &names) {
		char *event = arena__strdup(&arena, *name);
		const char *group = strsep(&event, ":");

		if (event && !tracefs__has_event(tracefs, group, event))
			unlinkat(dir, *name, 0);
	}
}
