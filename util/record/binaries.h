/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Follows the records as they are drained, to learn which binaries the recording needs. Each is
 * opened when it is mapped, so it is still the right file when it is cached. It starts zeroed.
 */
#pragma once

#include "record/stash.h"
#include "symbol/machine.h"

struct binary {
	const struct dso *dso;

	struct build_id id;
	struct digest digest;
	struct elf_file *file; /* until it goes to the stash */
	struct stat stat;      /* of that file when it was opened */
	char *symbols;	       /* those of a module that has no file */
	uid_t user;	       /* whom the process of a JIT dso was last seen to run as */
	bool needed;
	bool is_ours; /* its path leads to it in our mount namespace too */
};

struct binaries {
	const struct cache *cache; /* NULL if nothing will be cached */
	bool samples_come_late;	   /* long after their threads may have ended */
	struct machine machine;
	struct stash stash;
	u64 copied;		/* bytes of the files that are held in memory */
	struct hashmap unwound; /* the versions of the address spaces whose files are all needed */
	VEC(struct binary) all; /* by dso index */
	struct intern_table paths;
	VEC(u32) first_builds;	  /* dso indexes, by the id of the path */
	struct kallsyms kallsyms; /* read at most once for a batch */
	struct buf new_build_ids; /* records for the newly needed; the caller empties it */
	int_vec exited[2];	  /* threads that ended in this batch and in the one before */
};

/* This may rewrite an MMAP2 record to name its file by build-id. Says whether any file was new. */
bool binaries__scan(struct binaries *binaries, const struct event_list *events, struct buf *batch);
/* Caches those that are needed. A failure is only a warning: the recording is still good. */
void binaries__cache(struct binaries *binaries, const char *jit_folder);
/* Appends the processes that are running, as far as the records have shown. */
void binaries__list_processes(const struct binaries *binaries, int_vec *pids);
void binaries__free(struct binaries *binaries);
