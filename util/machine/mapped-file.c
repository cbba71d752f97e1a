// SPDX-License-Identifier: GPL-2.0-or-later
#include "machine/mapped-file.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <linux/magic.h>
#include <sys/ioctl.h>
#include <sys/sysmacros.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/arena.h"
#include "base/clock.h"
#include "io/file.h"
#include "sys/procfs.h"

#define MAX_REMEMBERED 65536

void mapped_files__start(struct mapped_files *files, const struct event_list *events)
{
	files->events = events;
	files->started = clock__read(CLOCK_REALTIME);
}

void mapped_files__await_tick(const struct mapped_files *files)
{
	while (files->started - clock__read(CLOCK_REALTIME_COARSE) - 1 < clock__file_time_lag())
		usleep(200);
}

void mapped_files__set_batch(struct mapped_files *files, struct cursor batch)
{
	files->batch = batch;
	files->is_indexed = false;
	hashmap__free(&files->exits);
	hashmap__free(&files->execs);
	hashmap__free(&files->next_mapping);
	if (files->last_mapping.len > MAX_REMEMBERED)
		hashmap__free(&files->last_mapping);
}

void mapped_files__free(struct mapped_files *files)
{
	mapped_files__set_batch(files, (struct cursor){});
	hashmap__free(&files->last_mapping);
}

/* On overlayfs and btrfs, stat() gives another device than the MMAP2 record does. */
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

u64 mapped_files__wall_time(struct mapped_files *files, u64 time)
{
	return wall_clock__at(&files->clock, &files->events->all.items[0]->attr, time);
}

static u64 key_in_process(const struct mmap_record *mmap)
{
	return mmap_record__inode_key(mmap) + hash__u64(mmap->offset ^ (u64)mmap->pid << 32);
}

static void keep_latest(struct hashmap *times, u64 key, u64 time)
{
	if (time)
		hashmap__set(times, key, max(hashmap__get(times, key), time));
}

static void index_batch(struct mapped_files *files)
{
	struct task_record task;
	struct comm_record comm;
	struct mmap_record mmap;
	struct record record;

	for (struct cursor stream = files->batch; record__read(&stream, files->events, &record);) {
		if (record.type == PERF_RECORD_EXIT && task_record__decode(&record, &task))
			keep_latest(&files->exits, (u32)task.pid, record.time);
		if (record.type == PERF_RECORD_COMM && record.misc & PERF_RECORD_MISC_COMM_EXEC &&
		    comm_record__decode(&record, &comm))
			keep_latest(&files->execs, (u32)comm.pid, record.time);
		if (record.type != PERF_RECORD_MMAP2 || !mmap_record__decode(&record, &mmap) ||
		    !mmap.executable)
			continue;
		keep_latest(&files->next_mapping, mmap_record__inode_key(&mmap), mmap.time);
		keep_latest(&files->next_mapping, key_in_process(&mmap), mmap.time);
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

static bool is_in_window(const struct hashmap *times, u64 key, u64 start, u64 end)
{
	u64 time = hashmap__get(times, key);

	return time > start && time < end;
}

static bool ended_in_window(const struct mapped_files *files, const struct mmap_record *mmap,
			    u64 window_end)
{
	u32 pid = mmap->pid;

	/* Its exit may be in the next batch. */
	return is_in_window(&files->execs, pid, mmap->time, window_end) ||
	       (hashmap__get(&files->exits, pid) < window_end &&
		procfs__has_ended(mmap->pid, true));
}

/* Records this mapping. Returns whether the previous one with @key was within a timestamp tick. */
static bool repeats_quickly(struct mapped_files *files, u64 key, u64 time)
{
	u64 before = hashmap__get(&files->last_mapping, key);

	hashmap__set(&files->last_mapping, key, time);
	return before && time - before < clock__file_time_lag();
}

bool mapped_file__is_unmodified(const struct mapped_file *found, struct mapped_files *files,
				const struct mmap_record *mmap)
{
	/* mtime can be set back. But ctime also changes when a file is renamed or deleted. */
	u64 changed = clock__from_timespec(found->stat.st_ctim);
	u64 written = found->is_at_path ? changed :
					  min(changed, clock__from_timespec(found->stat.st_mtim));

	if (!mmap->time || mmap->build_id.size || written < files->started ||
	    written > clock__read(CLOCK_REALTIME))
		return true;

	u64 mapped = mapped_files__wall_time(files, mmap->time),
	    latest = written + clock__file_time_lag();
	u64 key = mmap_record__inode_key(mmap), own_key = key_in_process(mmap);
	bool is_in_loop = repeats_quickly(files, key, mmap->time);
	bool is_reloaded = repeats_quickly(files, own_key, mmap->time);

	if (written > mapped || latest <= mapped)
		return written <= mapped;

	/*
	 * The file's timestamp is too coarse to order the write and the mmap. Usually the file was
	 * just built. It can have been written afterwards only if it was unmapped by then. That is
	 * assumed if the process mapped it again, or if the process exited and the file is old or
	 * is run in a loop.
	 */
	u64 window_end = mmap->time + latest - mapped;

	if (!files->is_indexed)
		index_batch(files);
	if (is_reloaded || is_in_window(&files->next_mapping, own_key, mmap->time, window_end))
		return false;
	return !ended_in_window(files, mmap, window_end) ||
	       !(is_in_loop || is_in_window(&files->next_mapping, key, mmap->time, window_end) ||
		 existed_before(found, files->started));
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

	if (mapped_file__find(&found, mmap) && mapped_file__is_unmodified(&found, files, mmap))
		error__free(mapped_file__open(&found, mmap, &file));
	return file;
}
