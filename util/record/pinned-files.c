// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/pinned-files.h"

#include <sys/resource.h>
#include <unistd.h>

#include "io/file.h"

/* Each takes a mapping, of which a process may have about 65,000, and perhaps a descriptor. */
#define MAX_FILES 16384
#define COPY_BUDGET (256 << 20)

static int descriptor_limit(void)
{
	struct rlimit limit = {};

	getrlimit(RLIMIT_NOFILE, &limit);
	return (int)min(limit.rlim_cur / 2, INT32_MAX);
}

bool pinned_files__have_room(const struct pinned_files *pinned, u64 size)
{
	return size <= (COPY_BUDGET - min(pinned->copied, COPY_BUDGET)) / 2;
}

static struct elf_file *take_file(struct pinned_files *pinned, struct pinned_file *slot)
{
	if (slot->file && slot->file->is_copy)
		pinned->copied -= slot->file->bytes.left;
	hashmap__remove(&pinned->by_dso, slot->dso);
	return take(slot->file);
}

static void unpin(struct pinned_files *pinned, size_t index)
{
	struct pinned_file *slot = &pinned->slots.items[index];

	elf_file__close(take_file(pinned, slot));
	guard__close(&slot->fd);
	if (hashmap__get(&pinned->by_inode, slot->inode_key) == index + 1)
		hashmap__remove(&pinned->by_inode, slot->inode_key);
}

void pinned_files__add(struct pinned_files *pinned, struct pinned_file file)
{
	size_t index = pinned->slots.len;

	if (index < MAX_FILES) {
		vec__resize(&pinned->slots, index + 1);
	} else {
		index = pinned->oldest++ % MAX_FILES;
		unpin(pinned, index);
	}
	/* The cache and the files yet to be opened need descriptors too. */
	pinned->descriptor_limit = pinned->descriptor_limit ?: descriptor_limit();
	if (file.fd > pinned->descriptor_limit)
		close(take_fd(&file.fd));
	pinned->slots.items[index] = file;
	pinned->copied += file.file->is_copy ? file.file->bytes.left : 0;
	hashmap__set(&pinned->by_dso, file.dso, index + 1);
	hashmap__set(&pinned->by_inode, file.inode_key, index + 1);
}

struct elf_file *pinned_files__take(struct pinned_files *pinned, u32 dso)
{
	u64 number = hashmap__get(&pinned->by_dso, dso);

	return number ? take_file(pinned, &pinned->slots.items[number - 1]) : NULL;
}

u64 pinned_files__version(const struct pinned_files *pinned, u64 inode_key)
{
	u64 number = hashmap__get(&pinned->by_inode, inode_key);
	const struct pinned_file *slot = number ? &pinned->slots.items[number - 1] : NULL;
	struct stat now;

	return slot && (slot->is_packaged ||
			(fstat(slot->fd, &now) == 0 && !file__has_changed(&slot->stat, &now))) ?
		       slot->version :
		       0;
}

void pinned_files__free(struct pinned_files *pinned)
{
	for (size_t i = 0; i < pinned->slots.len; i++)
		unpin(pinned, i);
	vec__free(&pinned->slots);
	hashmap__free(&pinned->by_dso);
	hashmap__free(&pinned->by_inode);
}
