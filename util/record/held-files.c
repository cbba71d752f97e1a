// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/held-files.h"

#include <sys/resource.h>
#include <unistd.h>

#include "base/file.h"

/* Each takes a mapping, of which a process may have about 65,000, and perhaps a descriptor. */
#define MOST_FILES 16384
#define COPY_BUDGET (256 << 20)

static int descriptor_limit(void)
{
	struct rlimit limit = {};

	getrlimit(RLIMIT_NOFILE, &limit);
	return (int)min(limit.rlim_cur / 2, INT32_MAX);
}

bool held_files__have_room(const struct held_files *held, u64 size)
{
	return size <= (COPY_BUDGET - min(held->copied, COPY_BUDGET)) / 2;
}

static struct elf_file *take_file(struct held_files *held, struct held_file *slot)
{
	if (slot->file && slot->file->is_copy)
		held->copied -= slot->file->bytes.left;
	hashmap__remove(&held->by_dso, slot->dso);
	return take(slot->file);
}

static void let_go(struct held_files *held, size_t index)
{
	struct held_file *slot = &held->slots.items[index];

	elf_file__close(take_file(held, slot));
	guard__close(&slot->fd);
	if (hashmap__get(&held->by_inode, slot->inode_key) == index + 1)
		hashmap__remove(&held->by_inode, slot->inode_key);
}

void held_files__add(struct held_files *held, struct held_file file)
{
	size_t index = held->slots.len;

	if (index < MOST_FILES) {
		vec__resize(&held->slots, index + 1);
	} else {
		index = held->oldest++ % MOST_FILES;
		let_go(held, index);
	}
	/* The cache and the files yet to be opened need descriptors too. */
	held->descriptor_limit = held->descriptor_limit ?: descriptor_limit();
	if (file.fd > held->descriptor_limit)
		close(take_fd(&file.fd));
	held->slots.items[index] = file;
	held->copied += file.file->is_copy ? file.file->bytes.left : 0;
	hashmap__set(&held->by_dso, file.dso, index + 1);
	hashmap__set(&held->by_inode, file.inode_key, index + 1);
}

struct elf_file *held_files__take(struct held_files *held, u32 dso)
{
	u64 number = hashmap__get(&held->by_dso, dso);

	return number ? take_file(held, &held->slots.items[number - 1]) : NULL;
}

u64 held_files__version(const struct held_files *held, u64 inode_key)
{
	u64 number = hashmap__get(&held->by_inode, inode_key);
	const struct held_file *slot = number ? &held->slots.items[number - 1] : NULL;
	struct stat now;

	return slot && (slot->is_packaged ||
			(fstat(slot->fd, &now) == 0 && !file__has_changed(&slot->stat, &now))) ?
		       slot->version :
		       0;
}

void held_files__free(struct held_files *held)
{
	for (size_t i = 0; i < held->slots.len; i++)
		let_go(held, i);
	vec__free(&held->slots);
	hashmap__free(&held->by_dso);
	hashmap__free(&held->by_inode);
}
