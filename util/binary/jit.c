// SPDX-License-Identifier: GPL-2.0-or-later
#include "binary/jit.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "binary/jit-map.h"
#include "cache/directory.h"
#include "cache/lock.h"
#include "io/file.h"
#include "io/log.h"
#include "io/trust.h"
#include "sys/namespace.h"
#include "sys/procfs.h"

#define MAX_DUMP (4ULL << 30)
#define ANY_USER ((uid_t)-1)
/* The start of a process and the time of a file come from different clocks. */
#define CLOCK_SLACK 2000000000ULL

bool jit_process__find(struct jit_process *process, int pid)
{
	AUTO_LOCATED struct located_file tmp = {};
	AUTO_ARENA struct arena arena = {};
	struct proc_task task;
	struct proc_stat stat;

	if (!procfs__read_task(pid, &arena, &task) || !procfs__read_stat(pid, &stat) ||
	    failed(namespace__locate(pid, "/tmp", false, &tmp)))
		return false;

	bool shares_tmp = file__is_same(tmp.outer, "/tmp");

	/* The process may have exited meanwhile, and then its /tmp is unknown. */
	if (!shares_tmp && !file__exists(tmp.outer))
		return false;
	free(process->dir);
	*process = (struct jit_process){ shares_tmp ? xstrdup("/tmp") : take(tmp.outer),
					 .user = task.uid, stat.started,
					 !shares_tmp || task.own_pid != pid };
	snprintf(process->name, sizeof(process->name), "perf-%d.map", task.own_pid);
	return true;
}

bool jit_process__predates(const struct jit_process *process, const struct stat *map)
{
	return clock__from_timespec(map->st_ctim) + CLOCK_SLACK < process->started;
}

void jit_process__free(struct jit_process *process)
{
	free(take(process->dir));
}

/*
 * Anyone may have put a file of that name in /tmp, or a symlink or hard link to one that they
 * cannot read.
 */
struct error *jit__open_original(const char *path, uid_t user, int *fd, struct stat *st)
{
	AUTO_CLOSE int opened = -1;
	struct stat name;

	TRY(file__open_regular(path, &opened, st));
	if (lstat(path, &name) || name.st_ino != st->st_ino || name.st_dev != st->st_dev)
		return error__new("%s is a link", path);
	if (user != ANY_USER && !trust__owner(st) && st->st_uid != user)
		return error__new("%s is another user's; report -f uses it anyway", path);
	if (user != ANY_USER && st->st_nlink > 1)
		return error__new("%s is a hard link", path);
	*fd = take_fd(&opened);
	return NULL;
}

struct error *jit__check_size(const struct dso *dso, const char *path, const struct stat *st)
{
	u64 limit = dso->kind == DSO_JITDUMP ? MAX_DUMP : FILE_READ_MAX;

	return (u64)st->st_size > limit ? file__too_large(path, limit) : NULL;
}

char *jit__cache_dir(const char *hostname, u64 first_sample_time)
{
	return xasprintf(CACHE_JIT "/%016" PRIx64,
			 hash__bytes(hostname, strlen(hostname)) ^ first_sample_time);
}

/* The pid is the recorded one. The runtimes of two containers may give their files one name. */
char *jit__saved_name(const struct dso *dso, bool is_first)
{
	AUTO_FREE char *name = xasprintf(dso->kind == DSO_JITDUMP ? "jit-%d.dump" : "perf-%d.map",
					 (int)dso->key.instance);

	return is_first ? take(name) : xasprintf("%s-%" PRIu64, name, dso->key.generation);
}

char *jit__saved(const struct dso *dso, const struct dso_context *context)
{
	const struct cache *cache = context->paths.cache;
	AUTO_FREE char *later = jit__saved_name(dso, false), *first = jit__saved_name(dso, true);
	/* 0.1.0 saved a dump under its own name. */
	const char *names[] = { later, first, path__base(dso->key.path) };

	for (size_t i = 0; i < ARRAY_SIZE(names) && cache && cache->root && context->jit_dir; i++) {
		AUTO_FREE char *path =
			xasprintf("%s/%s/%s", cache->root, context->jit_dir, names[i]);

		if (file__exists(path)) {
			cache__mark_used(cache, context->jit_dir);
			return take(path);
		}
	}
	return NULL;
}

/* The file itself is not resolved, since a link is refused. The caller frees the path. */
static char *path_under_root(const char *root, const char *path)
{
	AUTO_ARENA struct arena arena = {};
	AUTO_FREE char *dir = root__resolve(root, path__directory(&arena, path));

	return xasprintf("%s/%s", dir ?: root, path__base(path));
}

/* The recorded process may still be running, in namespaces of its own. */
static struct error *open_original(const struct dso *dso, const struct dso_context *context,
				   int *fd, struct stat *st)
{
	AUTO_JIT_PROCESS struct jit_process process = {};
	AUTO_LOCATED struct located_file dump = {};
	int pid = (int)dso->key.instance;
	bool is_running = context->recording_ended && !context->paths.root &&
			  jit_process__find(&process, pid) &&
			  process.started <= context->recording_ended;
	AUTO_FREE char *path =
		is_running && dso->kind == DSO_JIT ?
			xasprintf("%s/%s", process.dir, process.name) :
		is_running && process.is_foreign &&
				!failed(namespace__locate(pid, dso->key.path, false, &dump)) ?
			take(dump.outer) :
			path_under_root(context->paths.root, dso->key.path);
	uid_t user = context->trusts_any_owner ? ANY_USER : is_running ? process.user : 0;

	TRY(jit__open_original(path, user, fd, st));
	if (is_running && jit_process__predates(&process, st))
		return error__new("%s is older than process %d", path, pid);
	return jit__check_size(dso, path, st);
}

/* A descriptor is -1 for a file that is not there, or is not to be used. */
struct jit_files {
	int saved, original;
	struct stat saved_stat, original_stat;
};

static void jit_files__close(struct jit_files *files)
{
	guard__close(&files->saved);
	guard__close(&files->original);
}

static void warn_unless_absent(struct error *err)
{
	if (err && err->code != ENOENT)
		log__warn("ignoring the names of generated code: %s", err->message);
	error__free(err);
}

static struct jit_files open_files(const struct dso *dso, const struct dso_context *context)
{
	AUTO_FREE char *saved = jit__saved(dso, context);
	struct jit_files files = { .saved = -1, .original = -1 };
	AUTO_CLOSE int fd = -1;
	struct error *err = saved ? file__open_regular(saved, &fd, &files.saved_stat) ?:
				    jit__check_size(dso, saved, &files.saved_stat) :
				    NULL;

	files.saved = err ? -1 : take_fd(&fd);
	warn_unless_absent(err);
	guard__close(&fd);
	fd = -1;
	if (context->ignores_runtime_files)
		return files;
	err = open_original(dso, context, &fd, &files.original_stat);
	/*
	 * An empty copy means that, as of its mtime, the file of that name was not this process's.
	 */
	if (!err && (files.saved < 0 || files.saved_stat.st_size ||
		     clock__from_timespec(files.original_stat.st_mtim) >
			     clock__from_timespec(files.saved_stat.st_mtim)))
		files.original = take_fd(&fd);
	if (saved)
		error__free(err);
	else
		warn_unless_absent(err);
	return files;
}

static void read_text(int fd, struct buf *text)
{
	if (fd >= 0 && failed(file__read_fd(fd, "a JIT map", text)))
		text->len = 0;
}

void jit__read_map(const struct dso *dso, const struct dso_context *context, struct buf *text)
{
	GUARD(jit_files__close) struct jit_files files = open_files(dso, context);
	AUTO_BUF struct buf later = {};

	read_text(files.saved, text);
	read_text(files.original, text->len ? &later : text);
	if (later.len)
		jit_map__extend(text, &later);

	/* Whole lines before a damaged part are still of use. */
	struct error *err =
		strchr(buf__string(text), '\n') ? NULL : file__check_lines(dso->key.path, text);

	if (err)
		text->len = 0;
	warn_unless_absent(err);
}

/* The header has the pid, and the time at which the file was begun. */
static bool is_same_dump(int saved, int original)
{
	u8 ours[JITDUMP_HEADER_SIZE] = {}, theirs[JITDUMP_HEADER_SIZE] = {};
	ssize_t size = pread(saved, ours, sizeof(ours), 0);

	return size >= 0 && pread(original, theirs, size, 0) == size &&
	       !memcmp(ours, theirs, sizeof(ours));
}

void jit__map_dump(const struct dso *dso, const struct dso_context *context, struct mapping *file)
{
	GUARD(jit_files__close) struct jit_files files = open_files(dso, context);
	bool takes_original =
		files.original >= 0 &&
		(files.saved < 0 || (files.original_stat.st_size > files.saved_stat.st_size &&
				     is_same_dump(files.saved, files.original)));
	int fd = takes_original ? files.original : files.saved;
	const struct stat *st = takes_original ? &files.original_stat : &files.saved_stat;

	if (fd >= 0)
		warn_unless_absent(mapping__open_fd(file, fd, st->st_size, dso->key.path));
}

struct error *jit__save(const struct dso *dso, const struct dso_context *context)
{
	AUTO_FREE char *saved = jit__saved(dso, context);
	AUTO_FREE char *name = jit__saved_name(dso, !dso->key.generation);
	AUTO_MAPPING struct mapping dump = {};
	AUTO_CLOSE int lock = -1, dir = -1;
	AUTO_BUF struct buf text = {};
	struct stat st;

	TRY(dso->dump ? jit__save(dso->dump, context) : NULL);
	if (dso->kind == DSO_JITDUMP)
		jit__map_dump(dso, context, &dump);
	else
		jit__read_map(dso, context, &text);

	struct cursor bytes = dump.size ? mapping__cursor(&dump) : cursor__of(text.data, text.len);

	if (!bytes.left || (saved && stat(saved, &st) == 0 && (size_t)st.st_size == bytes.left))
		return NULL;
	TRY(cache__lock(context->paths.cache, false, &lock));
	TRY(cache_dir__open(context->paths.cache, context->jit_dir, true, &dir));
	return cache_dir__put_file(dir, name, (struct file_contents){ bytes, -1, .mode = 0600 });
}
