/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Follows the records as they are drained, to learn which binaries the recording needs. Each is
 * opened when it is mapped, so it is still the right file when it is cached. It starts zeroed.
 */
#pragma once

#include "symbol/machine.h"

struct binary {
	const struct dso *dso;

	struct build_id id;
	struct elf_file *file;
	char *symbols; /* those of a module that has no file */
	bool needed;
	bool is_ours; /* its path leads to it in our mount namespace too */
};

struct binaries {
	const struct cache *cache; /* NULL if nothing will be cached */
	struct machine machine;
	VEC(struct binary) all; /* by dso index */
	struct intern_table paths;
	VEC(struct build_id) first_ids; /* by the id of the path */
	struct kallsyms kallsyms;	/* read at most once for a batch */
	struct buf new_build_ids; /* records for those that have become needed; the caller empties
				     it */
	int_vec exited[2];	  /* threads that ended in this batch and in the one before */
};

/* This may rewrite an MMAP2 record to name its file by build-id. Says whether any file was new. */
bool binaries__scan(struct binaries *binaries, const struct event_list *events, struct buf *batch);
/* Caches those that are needed. A failure is only a warning: the recording is still good. */
void binaries__cache(struct binaries *binaries, const char *jit_folder);
void binaries__free(struct binaries *binaries);
