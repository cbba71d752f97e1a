// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/mapped-file.h"

#include <linux/fs.h>
#include <linux/magic.h>
#include <sys/ioctl.h>
#include <sys/sysmacros.h>
#include <sys/vfs.h>

#include "base/arena.h"

/* These show stat() another device than the one that the kernel reports for a mapping. */
static bool has_stacked_devices(int fd)
{
	struct statfs fs;

	return fstatfs(fd, &fs) == 0 &&
	       (fs.f_type == OVERLAYFS_SUPER_MAGIC || fs.f_type == BTRFS_SUPER_MAGIC);
}

static bool is_mapped_file(const struct elf_file *file, const struct mmap_record *mmap)
{
	long generation = 0;

	if (mmap->build_id.size)
		return build_id__matches(&mmap->build_id, &file->build_id);
	if (file->stat.st_ino != mmap->inode)
		return false;
	if (file->stat.st_dev != makedev(mmap->major, mmap->minor))
		return has_stacked_devices(file->fd);
	/* A new file often gets a deleted one's inode number, but never its generation. */
	return !mmap->generation || ioctl(file->fd, FS_IOC_GETVERSION, &generation) ||
	       (u32)generation == (u32)mmap->generation;
}

struct elf_file *mapped_file__open(const struct mmap_record *mmap)
{
	AUTO_ARENA struct arena arena = {};
	const char *routes[] = {
		arena__printf(&arena, "/proc/%d/root%s", mmap->pid, mmap->path),
		mmap->path,
		arena__printf(&arena, "/proc/%d/map_files/%" PRIx64 "-%" PRIx64, mmap->pid,
			      mmap->start, mmap->start + mmap->size),
		arena__printf(&arena, "/proc/%d/exe", mmap->pid),
	};

	for (size_t i = 0; i < ARRAY_SIZE(routes); i++) {
		AUTO_ELF struct elf_file *file = NULL;

		if (!failed(elf_file__open(routes[i], &file)) && is_mapped_file(file, mmap))
			return take(file);
	}
	return NULL;
}
