// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/jit-copies.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "base/clock.h"
#include "cache/directory.h"
#include "cache/lock.h"
#include "io/log.h"

#define UPDATE_INTERVAL 200000000
#define COMPARED_SIZE 256

struct jit_copy {
	const struct dso *dso;
	struct jit_process process; /* its ->dir is NULL if it was never found */
	/* A jitdump, or the /tmp of a container so that it outlasts the container; else -1. */
	int pinned_fd;
	/* Programs with one pid, in turn or each in its own namespace, may write to one file. */
	struct jit_copy *earlier;
	bool has_later, ended_by_exec;
	u64 ended; /* by the wall clock; 0 while it runs */

	int fd;	   /* of the copy, or -1 */
	char *dir; /* where that was last put */
	struct stat original;
	off_t size;
	bool is_sampled, has_exited, has_warned;
};

static struct jit_copy *copy_of(const struct jit_copies *copies, const struct dso *dso)
{
	return dso ? hashmap__get_pointer(&copies->all, dso->index) : NULL;
}

static void pin_original(struct jit_copy *copy, const struct mmap_record *mmap)
{
	AUTO_MAPPED_FILE struct mapped_file dump = {};
	bool is_dump = copy->dso->kind == DSO_JITDUMP;
	struct stat st;

	if (is_dump && mapped_file__find(&dump, mmap))
		error__free(file__open_regular(dump.route, &copy->pinned_fd, &st));
	if (!is_dump && jit_process__find(&copy->process, mmap->pid) &&
	    !streq(copy->process.dir, "/tmp"))
		copy->pinned_fd = open(copy->process.dir, O_PATH | O_DIRECTORY | O_CLOEXEC);
}

/* A key that identifies the original file, which may not exist yet. */
static u64 key_of_original(const struct jit_copy *copy)
{
	const char *name = copy->process.dir ? copy->process.name : copy->dso->key.path;
	struct stat st = {};

	if (copy->pinned_fd >= 0)
		fstat(copy->pinned_fd, &st);
	else if (copy->dso->kind == DSO_JITDUMP)
		st.st_ino = copy->dso->key.instance;
	name = path__base(name);
	return hash__bytes(name, strlen(name)) + hash__u64(st.st_ino) + 3 * hash__u64(st.st_dev);
}

void jit_copies__note_mapping(struct jit_copies *copies, const struct dso *dso,
			      const struct mmap_record *mmap)
{
	if (copy_of(copies, dso))
		return;

	struct jit_copy *copy = xmalloc(sizeof(*copy));

	*copy = (struct jit_copy){ dso, .pinned_fd = -1, .fd = -1 };
	hashmap__set_pointer(&copies->all, dso->index, copy);
	pin_original(copy, mmap);

	u64 key = key_of_original(copy);

	if ((copy->earlier = hashmap__get_pointer(&copies->by_original, key)))
		copy->earlier->has_later = true;
	hashmap__set_pointer(&copies->by_original, key, copy);
}

void jit_copies__note_sample(struct jit_copies *copies, const struct dso *dso)
{
	struct jit_copy *copy = copy_of(copies, dso);

	if (copy && !copy->is_sampled) {
		copy->is_sampled = true;
		vec__push(&copies->sampled, copy);
	}
	if (dso->dump)
		jit_copies__note_sample(copies, dso->dump);
}

/* The open descriptors would keep a file system from being unmounted. */
static void release(struct jit_copy *copy)
{
	guard__close(&copy->pinned_fd);
	guard__close(&copy->fd);
	copy->pinned_fd = copy->fd = -1;
}

void jit_copies__note_end(struct jit_copies *copies, const struct dso *dso, u64 wall_time,
			  bool by_exec)
{
	struct jit_copy *copy = copy_of(copies, dso);

	if (copy) {
		copy->ended = wall_time;
		copy->ended_by_exec = by_exec;
	}
	if (dso->dump)
		jit_copies__note_end(copies, dso->dump, wall_time, by_exec);
}

void jit_copies__note_exit(struct jit_copies *copies, const struct dso *dso)
{
	struct jit_copy *copy = copy_of(copies, dso);

	if (copy)
		copy->has_exited = true;
	if (copy && !copy->is_sampled)
		release(copy);
	if (dso->dump)
		jit_copies__note_exit(copies, dso->dump);
}

static struct error *open_map(struct jit_copy *copy, int *fd, struct stat *st)
{
	const struct jit_process *process = &copy->process;
	AUTO_JIT_PROCESS struct jit_process now = {};
	AUTO_FREE char *path = copy->pinned_fd >= 0 ? xasprintf("/proc/self/fd/%d/%s",
								copy->pinned_fd, process->name) :
			       process->dir ? xasprintf("%s/%s", process->dir, process->name) :
					      xstrdup(copy->dso->key.path);

	if (!failed(jit__open_original(path, process->user, fd, st)))
		return NULL;
	/* A server may have given up root since it mapped its code. */
	if (file__exists(path) && !copy->has_exited &&
	    jit_process__find(&now, (int)copy->dso->key.instance))
		copy->process.user = now.user;
	return jit__open_original(path, process->user, fd, st);
}

/* A runtime may also write its whole map again, as the JVM does. */
static bool has_only_grown(const struct jit_copy *copy, int original, const struct stat *st)
{
	char ours[COMPARED_SIZE], theirs[COMPARED_SIZE];
	ssize_t size = min(copy->size, COMPARED_SIZE);

	return copy->fd >= 0 && st->st_ino == copy->original.st_ino && st->st_size >= copy->size &&
	       pread(copy->fd, ours, size, copy->size - size) == size &&
	       pread(original, theirs, size, copy->size - size) == size &&
	       !memcmp(ours, theirs, size);
}

/*
 * A file that first appears after the program's end, with no later program of that pid, was written
 * for it by a profiling agent.
 */
static bool is_from_another_program(const struct jit_copy *copy, int original,
				    const struct stat *st)
{
	u64 written = clock__from_timespec(st->st_mtim), latest = written + clock__file_time_lag();

	if (copy->earlier && latest < copy->earlier->ended)
		return true;
	if (copy->size && has_only_grown(copy, original, st))
		return false;
	if (copy->has_later)
		return latest > copy->ended;
	return copy->size && copy->ended && (copy->ended_by_exec ? latest : written) > copy->ended;
}

static struct error *open_original(struct jit_copy *copy, int *fd, struct stat *st)
{
	if (copy->dso->kind == DSO_JIT)
		TRY(open_map(copy, fd, st));
	else if ((*fd = fcntl(copy->pinned_fd, F_DUPFD_CLOEXEC, 0)) < 0 || fstat(*fd, st))
		return error__coded(ENOENT, "%s is gone", copy->dso->key.path);
	if (jit_process__predates(&copy->process, st) || is_from_another_program(copy, *fd, st))
		return error__coded(ESTALE, "%s is another program's", copy->dso->key.path);
	return jit__check_size(copy->dso, copy->dso->key.path, st);
}

static struct error *append(struct jit_copy *copy, int original, off_t size)
{
	for (ssize_t sent = 1; copy->size < size && sent;)
		if ((sent = sendfile(copy->fd, original, &copy->size, size - copy->size)) < 0)
			return error__system("cannot copy %s to the cache", copy->dso->key.path);
	return NULL;
}

/* A reader of this file alone knows nothing of the programs that had the pid in earlier ones. */
static bool is_first_of_its_pid(const struct jit_copy *copy, struct jit_copies *copies)
{
	u64 key = 2 * copy->dso->key.instance + (copy->dso->kind == DSO_JITDUMP);

	if (!hashmap__get(&copies->first_in_file, key) || !copy->dso->key.generation)
		hashmap__set(&copies->first_in_file, key, copy->dso->index + 1ULL);
	return hashmap__get(&copies->first_in_file, key) == copy->dso->index + 1ULL;
}

/* The files of one run share a copy, as hard links. */
static struct error *create_copy(struct jit_copy *copy, struct jit_copies *copies)
{
	AUTO_FREE char *name = jit__saved_name(copy->dso, is_first_of_its_pid(copy, copies));
	AUTO_CLOSE int lock = -1, dir = -1;

	TRY(cache__lock(copies->cache, false, &lock));
	TRY(cache_dir__open(copies->cache, copies->dir, true, &dir));
	if (copy->fd < 0 || !cache_dir__share_file(dir, name, copy->fd)) {
		guard__close(&copy->fd);
		unlinkat(dir, name, 0);
		copy->fd = openat(dir, name, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, 0600);
		copy->size = 0;
		if (copy->fd < 0)
			return error__system("cannot copy %s to the cache", copy->dso->key.path);
	}
	free(copy->dir);
	copy->dir = xstrdup(copies->dir);
	return NULL;
}

/* Whether a file that was written anew may be that of an exec whose record is still to come. */
static bool is_too_new(const struct jit_copy *copy, const struct jit_copies *copies,
		       const struct stat *st)
{
	return !copy->ended &&
	       clock__from_timespec(st->st_mtim) + clock__file_time_lag() > copies->known_until;
}

static struct error *update(struct jit_copy *copy, struct jit_copies *copies, bool is_last)
{
	bool is_placed = copy->dir && streq(copy->dir, copies->dir);
	AUTO_CLOSE int original = -1;
	struct stat st;
	AUTO_ERROR struct error *err = open_original(copy, &original, &st);

	if (err && err->code != ENOENT && err->code != ESTALE)
		return error__prefix(take(err), "ignoring the names of generated code");
	/*
	 * An existing copy is kept. An empty one keeps a reader from using another process's map.
	 */
	if (err)
		return !is_placed && (copy->fd >= 0 || copy->process.is_foreign ||
				      copy->dso->key.generation || copy->has_later ||
				      err->code == ESTALE) ?
			       create_copy(copy, copies) :
			       NULL;
	if (is_placed && st.st_ino == copy->original.st_ino &&
	    !file__has_changed(&copy->original, &st))
		return NULL;
	if (!has_only_grown(copy, original, &st)) {
		/* A truncation shows in the size before it shows in the time. */
		if (copy->size && (!st.st_size || (!is_last && is_too_new(copy, copies, &st))))
			return is_placed ? NULL : create_copy(copy, copies);
		guard__close(&copy->fd);
		copy->fd = -1;
	}
	TRY(is_placed && copy->fd >= 0 ? NULL : create_copy(copy, copies));
	copy->original = st;
	return append(copy, original, st.st_size);
}

void jit_copies__update(struct jit_copies *copies, const struct cache *cache, const char *dir,
			bool now)
{
	size_t kept = 0;

	if (!now && clock__now() - copies->updated < UPDATE_INTERVAL)
		return;
	copies->cache = cache;
	free(copies->dir);
	copies->dir = xstrdup(dir);
	vec__for_each(it, &copies->sampled) {
		struct jit_copy *copy = *it;
		AUTO_ERROR struct error *err = update(copy, copies, now || copy->has_exited);

		if (err && !copy->has_warned)
			log__warn("%s", err->message);
		copy->has_warned |= err != NULL;
		if (copy->has_exited)
			release(copy);
		else
			copies->sampled.items[kept++] = copy;
		copy->is_sampled = !copy->has_exited;
	}
	copies->sampled.len = kept;
	copies->updated = clock__now();
	/* The ring buffers are drained before the next update. */
	copies->known_until = clock__read(CLOCK_REALTIME);
}

void jit_copies__start_file(struct jit_copies *copies)
{
	vec__for_each(copy, &copies->sampled)
		(*copy)->is_sampled = false;
	copies->sampled.len = 0;
	hashmap__free(&copies->first_in_file);
}

void jit_copies__free(struct jit_copies *copies)
{
	hashmap__for_each(entry, &copies->all) {
		struct jit_copy *copy = entry->pointer;

		release(copy);
		jit_process__free(&copy->process);
		free(copy->dir);
		free(copy);
	}
	hashmap__free(&copies->all);
	hashmap__free(&copies->by_original);
	hashmap__free(&copies->first_in_file);
	vec__free(&copies->sampled);
	free(copies->dir);
}
