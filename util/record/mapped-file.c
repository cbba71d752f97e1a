// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/mapped-file.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <linux/magic.h>
#include <sys/ioctl.h>
#include <sys/sysmacros.h>
#include <sys/vfs.h>

#include "base/arena.h"
#include "base/clock.h"
#include "base/file.h"
#include "sys/procfs.h"

#define MOST_REMEMBERED 65536

void mapped_files__start(struct mapped_files *files, const struct event_list *events)
{
	files->events = events;
	files->started = clock__read(CLOCK_REALTIME_COARSE);
}

void mapped_files__set_batch(struct mapped_files *files, struct cursor batch)
{
	files->batch = batch;
	files->is_indexed = false;
	hashmap__free(&files->exits);
	hashmap__free(&files->next_mapping);
	if (files->last_mapping.len > MOST_REMEMBERED)
		hashmap__free(&files->last_mapping);
}

void mapped_files__free(struct mapped_files *files)
{
	mapped_files__set_batch(files, (struct cursor){});
	hashmap__free(&files->last_mapping);
}

/* These show stat() another device than the one that the kernel reports for a mapping. */
static bool has_stacked_devices(const char *path)
{
	struct statfs fs;

	return statfs(path, &fs) == 0 &&
	       (fs.f_type == OVERLAYFS_SUPER_MAGIC || fs.f_type == BTRFS_SUPER_MAGIC);
}

static bool leads_to_inode(const char *path, const struct mmap_record *mmap, struct stat *st)
{
	AUTO_ELF struct elf_file *file = NULL;

	if (stat(path, st) || !S_ISREG(st->st_mode))
		return false;
	if (mmap->build_id.size)
		return !failed(elf_file__open(path, &file)) &&
		       build_id__matches(&mmap->build_id, &file->build_id);
	return st->st_ino == mmap->inode &&
	       (st->st_dev == makedev(mmap->major, mmap->minor) || has_stacked_devices(path));
}

bool mapped_file__find(struct mapped_file *found, const struct mmap_record *mmap)
{
	if (leads_to_inode(mmap->path, mmap, &found->stat)) {
		found->route = xstrdup(mmap->path);
		return found->is_ours = found->is_at_path = true;
	}

	AUTO_ARENA struct arena arena = {};
	int tid = procfs__live_thread(mmap->pid);
	const char *routes[] = {
		arena__printf(&arena, "/proc/%d/root%s", tid, mmap->path),
		arena__printf(&arena, "/proc/%d/map_files/%" PRIx64 "-%" PRIx64, tid, mmap->start,
			      mmap->start + mmap->size),
		arena__printf(&arena, "/proc/%d/exe", tid),
	};

	for (size_t i = 0; i < ARRAY_SIZE(routes) && !found->route; i++)
		if (leads_to_inode(routes[i], mmap, &found->stat)) {
			found->route = xstrdup(routes[i]);
			found->is_at_path = i == 0;
		}
	return found->route;
}

/* A file's time may be this much earlier than the write that set it. */
static u64 timestamp_lag(void)
{
	struct timespec tick = {};

	clock_getres(CLOCK_REALTIME_COARSE, &tick);
	return 2 * clock__from_timespec(tick);
}

static void index_batch(struct mapped_files *files)
{
	struct task_record task;
	struct mmap_record mmap;
	struct record record;

	for (struct cursor stream = files->batch; record__read(&stream, files->events, &record);) {
		if (record.type == PERF_RECORD_EXIT && task_record__decode(&record, &task) &&
		    task.pid == task.tid && record.time)
			hashmap__set(&files->exits, (u32)task.pid, record.time);
		if (record.type != PERF_RECORD_MMAP2 || !mmap_record__decode(&record, &mmap) ||
		    !mmap.executable || !mmap.time)
			continue;

		u64 key = mmap_record__inode_key(&mmap);

		hashmap__set(&files->next_mapping, key,
			     max(hashmap__get(&files->next_mapping, key), mmap.time));
	}
	files->is_indexed = true;
}

static bool existed_before(const struct mapped_file *found, u64 time)
{
	struct statx times;

	return statx(AT_FDCWD, found->route, 0, STATX_BTIME, &times) ||
	       !(times.stx_mask & STATX_BTIME) ||
	       times.stx_btime.tv_sec * 1000000000ULL + times.stx_btime.tv_nsec < time;
}

/*
 * The file was written so shortly before or after it was mapped that its time cannot tell which.
 * Usually it was just built. It is in doubt if it was mapped again as quickly, as in a loop that
 * rewrites it, or if it is an old file whose process ended soon enough to have run before the
 * write.
 */
static bool may_have_followed(const struct mapped_file *found, struct mapped_files *files,
			      const struct mmap_record *mmap, u64 before, u64 window_end)
{
	if (!files->is_indexed)
		index_batch(files);

	u64 next = hashmap__get(&files->next_mapping, mmap_record__inode_key(mmap));
	u64 exit = hashmap__get(&files->exits, (u32)mmap->pid);

	return (before && mmap->time - before < timestamp_lag()) ||
	       (next > mmap->time && next < window_end) ||
	       (exit > mmap->time && exit < window_end && existed_before(found, files->started));
}

bool mapped_file__is_as_mapped(const struct mapped_file *found, struct mapped_files *files,
			       const struct mmap_record *mmap)
{
	/* mtime can be put back. But ctime also moves when a file is renamed or deleted. */
	u64 changed = clock__from_timespec(found->stat.st_ctim);
	u64 written = found->is_at_path ? changed :
					  min(changed, clock__from_timespec(found->stat.st_mtim));

	if (!mmap->time || mmap->build_id.size || written < files->started ||
	    written > clock__read(CLOCK_REALTIME))
		return true;

	u64 mapped = wall_clock__at(&files->clock, &files->events->all.items[0]->attr, mmap->time);
	u64 key = mmap_record__inode_key(mmap), before = hashmap__get(&files->last_mapping, key);

	hashmap__set(&files->last_mapping, key, mmap->time);
	return written <= mapped &&
	       (written + timestamp_lag() <= mapped ||
		!may_have_followed(found, files, mmap, before,
				   mmap->time + written + timestamp_lag() - mapped));
}

/* A new file often gets a deleted one's inode number, but never its generation. */
static bool has_generation(int fd, const struct mmap_record *mmap)
{
	long generation = 0;

	return !mmap->generation || ioctl(fd, FS_IOC_GETVERSION, &generation) ||
	       (u32)generation == (u32)mmap->generation;
}

struct error *mapped_file__open(const struct mapped_file *found, const struct mmap_record *mmap,
				struct elf_file **result)
{
	AUTO_ELF struct elf_file *file = NULL;

	TRY(elf_file__open(found->route, &file));
	if (file->stat.st_ino != found->stat.st_ino || file->stat.st_dev != found->stat.st_dev ||
	    file__has_changed(&found->stat, &file->stat) || !has_generation(file->fd, mmap))
		return error__coded(ESTALE, "%s is another file by now", mmap->path);
	*result = take(file);
	return NULL;
}

void mapped_file__free(struct mapped_file *found)
{
	free(found->route);
}

struct elf_file *mapped_files__open(void *files, const struct mmap_record *mmap)
{
	AUTO_MAPPED_FILE struct mapped_file found = {};
	struct elf_file *file = NULL;

	if (mapped_file__find(&found, mmap) && mapped_file__is_as_mapped(&found, files, mmap))
		error__free(mapped_file__open(&found, mmap, &file));
	return file;
}
