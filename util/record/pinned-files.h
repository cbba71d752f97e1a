/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Keeps recently mapped binaries open from their MMAP record until their first sample, by which
 * time a file may have been deleted or overwritten. It starts zeroed.
 */
#pragma once

#include "base/hashmap.h"
#include "elf/file.h"

struct pinned_file {
	u32 dso;	       /* its index */
	struct elf_file *file; /* NULL once it has been taken */
	u64 inode_key, version;
	bool is_packaged;
	/* For an unpackaged file, to detect that it was overwritten before its deletion; or -1. */
	int fd;
	struct stat stat;
};

struct pinned_files {
	VEC(struct pinned_file) slots;
	size_t oldest;
	int descriptor_limit;
	struct hashmap by_dso, by_inode; /* to the slot, plus one */
	u64 copied;			 /* bytes of the files that are in memory */
};

/* Whether a file of this size may still be copied to memory. */
bool pinned_files__have_room(const struct pinned_files *pinned, u64 size);
/* It takes over the file and the descriptor, and may evict the oldest file. */
void pinned_files__add(struct pinned_files *pinned, struct pinned_file file);
/* The caller closes the file. Returns NULL if it has been taken or evicted. */
struct elf_file *pinned_files__take(struct pinned_files *pinned, u32 dso);
/* The version of an inode that can no longer be found, if it has not changed since; else 0. */
u64 pinned_files__version(const struct pinned_files *pinned, u64 inode_key);
void pinned_files__free(struct pinned_files *pinned);
