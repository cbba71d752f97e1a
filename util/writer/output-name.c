// SPDX-License-Identifier: GPL-2.0-or-later
#include "writer/output-name.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "data/format.h"
#include "io/file.h"
#include "io/log.h"
#include "io/trust.h"
#include "sys/procfs.h"

#define MAX_LINKS 40
#define DIR_LOCK_WAIT_MS 1000

/* Opens a recording, or the one in a directory. */
static int open_data(const char *path, struct stat *st)
{
	AUTO_FREE char *inside = xasprintf("%s/" DIRECTORY_DATA, path);
	int fd = -1;

	error__free(file__open_regular(file__exists(inside) ? inside : path, &fd, st));
	return fd;
}

static bool read_header(int fd, struct file_header *header)
{
	return pread(fd, header, sizeof(*header), 0) == sizeof(*header) &&
	       format__is_magic(header->magic);
}

bool output_name__is_directory(const char *path)
{
	struct file_header header;
	struct stat st;

	if (stat(path, &st) || !S_ISDIR(st.st_mode))
		return false;

	AUTO_CLOSE int fd = open_data(path, &st);

	return read_header(fd, &header);
}

static const char *dir_of(const char *path, struct arena *arena)
{
	return arena__printf(arena, "%s/", path__directory(arena, path));
}

/* Another user's symlink is followed only into a directory that this user owns. */
static struct error *check_link(const char *path, const struct stat *link, const char *target)
{
	AUTO_ARENA struct arena arena = {};
	struct stat dir;

	TRY(trust__check_output(path));
	if (trust__owner(link) ||
	    (stat(dir_of(target, &arena), &dir) == 0 && dir.st_uid == link->st_uid))
		return NULL;
	return error__new(
		"refusing to write to %s: it is another user's link to %s, in a folder that is not theirs",
		path, target);
}

struct error *output_name__resolve(const char *path, char **target)
{
	AUTO_ARENA struct arena arena = {};
	const char *at = path;
	struct stat st;

	for (int links = 0; lstat(at, &st) == 0 && S_ISLNK(st.st_mode); links++) {
		AUTO_FREE char *text = file__read_link(at);

		if (!text || links == MAX_LINKS)
			return error__new("cannot create %s: %s", path,
					  strerror(text ? ELOOP : errno));

		const char *next = *text == '/' || !strchr(at, '/') ?
					   arena__strdup(&arena, text) :
					   arena__printf(&arena, "%s%s", dir_of(at, &arena), text);

		TRY(check_link(at, &st, next));
		at = next;
	}
	*target = xstrdup(at);
	return NULL;
}

/* Unlinks only the known members of a recording directory, so one with other files in it stays. */
static void remove_recording(const char *path)
{
	static const char *const members[] = { "kcore", "kallsyms", "modules", "build-ids" };
	/* The directory may be another user's, so no link in it is followed. */
	const int flags = O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC;
	AUTO_CLOSE int dir = open(path, flags), kcore = openat(dir, DIRECTORY_KCORE, flags);
	AUTO_ARENA struct arena arena = {};

	if (dir >= 0 && output_name__is_directory(path)) {
		for (size_t i = 0; kcore >= 0 && i < ARRAY_SIZE(members); i++)
			unlinkat(kcore, members[i], 0);
		unlinkat(dir, DIRECTORY_KCORE, AT_REMOVEDIR);
		unlinkat(dir, DIRECTORY_DATA, 0);
		for (int i = 0; !unlinkat(dir, arena__printf(&arena, DIRECTORY_DATA ".%d", i), 0);)
			i++;
	}
	remove(path);
}

/* The temporary name of a file that is still being written when a later run takes its name. */
static char *running_name(const char *path, const struct stat *st)
{
	return xasprintf("%s.running-%ju", path, (uintmax_t)st->st_ino);
}

/* Renames the recording at @from to its running_name() if a writer still holds its flock(). */
static struct error *move_if_running(const char *from, const char *path)
{
	struct stat st;
	AUTO_CLOSE int fd = open_data(from, &st);

	if (fd < 0 || flock(fd, LOCK_SH | LOCK_NB) == 0 || errno != EWOULDBLOCK)
		return NULL;

	AUTO_FREE char *name = running_name(path, &st);

	if (rename(from, name))
		return error__system("cannot move %s, which is still being written", from);
	log__warn("%s is still being written. It is %s until that run ends, and then %s again.",
		  from, name, path);
	return NULL;
}

static bool failed_at_start(const char *path)
{
	struct early_outcome outcome;
	struct file_header header;
	struct stat st;
	AUTO_CLOSE int fd = open_data(path, &st);

	return read_header(fd, &header) &&
	       pread(fd, &outcome, sizeof(outcome),
		     (off_t)(header.data.offset - sizeof(outcome))) == sizeof(outcome) &&
	       outcome.feature == EARLY_FEATURE_OUTCOME && outcome.flags & OUTCOME_FAILED_AT_START;
}

/*
 * Renames @path to NAME.old, or to NAME.failed if that would replace a good recording with a run
 * that failed at its start.
 */
static struct error *rotate_previous(const char *path, bool in_dir)
{
	AUTO_FREE char *old = xasprintf("%s.old", path), *failure = xasprintf("%s.failed", path);
	struct stat st;

	TRY(move_if_running(path, path));
	if (lstat(path, &st) || !(st.st_size || in_dir || S_ISDIR(st.st_mode)))
		return NULL;

	const char *name =
		failed_at_start(path) && file__exists(old) && !failed_at_start(old) ? failure : old;

	TRY(move_if_running(name, name));
	remove_recording(name);
	return rename(path, name) ? error__system("cannot keep the earlier %s as %s", path, name) :
				    NULL;
}

/* Serializes renames between runs. It times out, since any program may flock() the directory. */
static int lock_dir(const char *path)
{
	AUTO_ARENA struct arena arena = {};
	int fd = open(dir_of(path, &arena), O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	for (int waited = 0; waited < DIR_LOCK_WAIT_MS && fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) &&
			     errno == EWOULDBLOCK;
	     waited++)
		usleep(1000);
	return fd;
}

/*
 * pkexec replaces itself by us, so our parent is its user's. The variable alone proves nothing: a
 * script that the user may run as root passes it on, and need not mean to share what it records.
 */
static bool was_started_by(uid_t user)
{
	const char *invoker = secure_getenv("PKEXEC_UID");
	AUTO_ARENA struct arena arena = {};
	struct proc_task parent;
	u64 uid;

	return invoker && text__to_u64(invoker, &uid) && uid == user &&
	       procfs__read_task(getppid(), &arena, &parent) && parent.uid == user;
}

/* hotspot makes an empty file, has root record into it through pkexec, and then reads it. */
static void keep_invokers_ownership(const char *path, int fd)
{
	struct stat st;

	if (!geteuid() && lstat(path, &st) == 0 && S_ISREG(st.st_mode) && !st.st_size &&
	    was_started_by(st.st_uid) && fchown(fd, st.st_uid, st.st_gid))
		log__warn_error(error__system("cannot give %s to its former owner", path));
}

struct error *output_name__publish(const char *path, struct new_file *file, bool in_dir)
{
	AUTO_CLOSE int lock = lock_dir(path);

	flock(file->fd, LOCK_EX | LOCK_NB);
	TRY(new_file__link(file));
	if (!in_dir)
		keep_invokers_ownership(path, file->fd);
	TRY(rotate_previous(path, in_dir));
	if (in_dir) {
		if (mkdir(path, 0700))
			return error__system("cannot create %s", path);
		free(file->path);
		file->path = xasprintf("%s/" DIRECTORY_DATA, path);
	}
	return new_file__publish(file);
}

/* linkat() fails for an inode whose link count has dropped to 0, so the contents are copied. */
static struct error *restore_deleted(const char *path, int fd, off_t size)
{
	AUTO_NEW_FILE struct new_file copy = {};

	log__warn("%s was deleted while it was being written; writing it again", path);
	TRY(new_file__open(&copy, path));
	for (off_t done = 0; done < size;)
		if (sendfile(copy.fd, fd, &done, size - done) <= 0)
			return error__system("cannot write %s", path);
	TRY(rotate_previous(path, false));
	return new_file__publish(&copy);
}

struct error *output_name__reclaim(const char *path, int fd, bool in_dir)
{
	AUTO_CLOSE int lock = lock_dir(path);
	struct stat st;

	if (fstat(fd, &st))
		return error__system("cannot write %s", path);

	AUTO_FREE char *name = running_name(path, &st);
	struct error *err = NULL;

	if (!st.st_nlink && !in_dir)
		err = restore_deleted(path, fd, st.st_size);
	else if (file__exists(name) && !(err = rotate_previous(path, in_dir)) && rename(name, path))
		err = error__system("cannot rename %s to %s", name, path);
	flock(fd, LOCK_UN);
	return err;
}
