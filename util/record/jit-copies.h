/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Copies the perf map files and jitdumps of the sampled processes to the cache while they grow, so
 * that the copies survive a killed recorder or a removed container. It starts zeroed.
 */
#pragma once

#include "binary/jit.h"
#include "machine/mapped-file.h"

struct jit_copies {
	const struct cache *cache;
	struct hashmap all;		/* by the dso's index */
	struct hashmap by_original;	/* the latest copy of each original file */
	struct hashmap first_in_file;	/* by pid and kind: a dso's index, plus one */
	VEC(struct jit_copy *) sampled; /* in this file of the recording, and still running */
	char *dir;			/* where those are kept; see jit__cache_dir() */
	u64 updated;
	u64 known_until; /* by the wall clock: every earlier exec has been noted */
};

/* For each mapping of generated code or of a dump, while the process may still be there. */
void jit_copies__note_mapping(struct jit_copies *copies, const struct dso *dso,
			      const struct mmap_record *mmap);
void jit_copies__note_sample(struct jit_copies *copies, const struct dso *dso);
/* Its program has exited, or has run another. */
void jit_copies__note_end(struct jit_copies *copies, const struct dso *dso, u64 wall_time,
			  bool by_exec);
/* No more of its samples will come. */
void jit_copies__note_exit(struct jit_copies *copies, const struct dso *dso);
/* Appends what is new to the copies in @dir. Without @now this is rate-limited. */
void jit_copies__update(struct jit_copies *copies, const struct cache *cache, const char *dir,
			bool now);
/* The next file of the recording needs only those that are sampled again. */
void jit_copies__start_file(struct jit_copies *copies);
void jit_copies__free(struct jit_copies *copies);
