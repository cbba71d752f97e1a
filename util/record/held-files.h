/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Keeps the files that were mapped most recently, from their mapping until their first sample. By
 * then a file may have been deleted or overwritten. It starts zeroed.
 */
#pragma once

#include "base/hashmap.h"
#include "elf/file.h"

struct held_file {
	u32 dso;	       /* its index */
	struct elf_file *file; /* NULL once it has been taken */
	u64 inode_key, version;
	bool is_packaged;
	/* For any other, to see whether it was overwritten before it was deleted. It may be -1. */
	int fd;
	struct stat stat;
};

struct held_files {
	VEC(struct held_file) slots;
	size_t oldest;
	int descriptor_limit;
	struct hashmap by_dso, by_inode; /* to the slot, plus one */
	u64 copied;			 /* bytes of the files that are in memory */
};

/* Whether a file of this size may still be copied to memory. */
bool held_files__have_room(const struct held_files *held, u64 size);
/* It takes over the file and the descriptor, and may let go of the oldest. */
void held_files__add(struct held_files *held, struct held_file file);
/* The caller closes the file. Returns NULL if it is no longer held. */
struct elf_file *held_files__take(struct held_files *held, u32 dso);
/* The version of an inode that can no longer be found, if it has not changed since; else 0. */
u64 held_files__version(const struct held_files *held, u64 inode_key);
void held_files__free(struct held_files *held);
