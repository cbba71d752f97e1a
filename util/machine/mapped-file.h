/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Finds the inode that an MMAP2 record refers to, with the contents that it had then. The record's
 * path may by now name another file, or another one in our mount namespace, and the file may have
 * been overwritten.
 */
#pragma once

#include "data/records.h"
#include "elf/file.h"
#include "sys/wall-clock.h"

/* It starts zeroed. */
struct mapped_files {
	const struct event_list *events;
	u64 started; /* CLOCK_REALTIME */
	struct wall_clock clock;
	struct cursor batch;
	/* Timestamps. All but the last table hold the batch's latest, and are filled on demand. */
	struct hashmap exits, execs; /* by pid */
	struct hashmap next_mapping; /* by inode, and by inode and process */
	struct hashmap last_mapping; /* likewise: the last that was looked up */
	bool is_indexed;
};

struct mapped_file {
	char *route; /* a path that opens it from our mount namespace */
	struct stat stat;
	bool is_at_path; /* in the process's mount namespace or in ours */
	bool is_ours;	 /* in ours */
};

#define AUTO_MAPPED_FILE GUARD(mapped_file__free)

/* Files that were last written before this call are trusted without further checks. */
void mapped_files__start(struct mapped_files *files, const struct event_list *events);
/* Call it before enabling the events. It waits for CLOCK_REALTIME_COARSE to pass ->started. */
void mapped_files__await_tick(const struct mapped_files *files);
/* The records whose mappings will be asked about. They are borrowed. */
void mapped_files__set_batch(struct mapped_files *files, struct cursor batch);
void mapped_files__free(struct mapped_files *files);
/* Converts a record's timestamp to CLOCK_REALTIME. */
u64 mapped_files__wall_time(struct mapped_files *files, u64 time);

/* Finds the inode. Returns false if it is gone. */
bool mapped_file__find(struct mapped_file *found, const struct mmap_record *mmap);
/* Whether what was found surely has the contents that were mapped. */
bool mapped_file__is_unmodified(const struct mapped_file *found, struct mapped_files *files,
				const struct mmap_record *mmap);
/* Opens it, unless it has changed since it was found. */
struct error *mapped_file__open(const struct mapped_file *found, const struct mmap_record *mmap,
				struct elf_file **file);
void mapped_file__free(struct mapped_file *found);

/* All three steps, as a dso_context's ->open_mapped. Returns NULL if one fails. */
struct elf_file *mapped_files__open(void *files, const struct mmap_record *mmap);

static inline u64 mmap_record__inode_key(const struct mmap_record *mmap)
{
	return hash__u64(mmap->inode) + hash__u64((u64)mmap->major << 32 | mmap->minor) * 3;
}
