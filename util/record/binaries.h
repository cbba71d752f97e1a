/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Tracks the records as they are drained, to find the binaries that the recording needs. Each is
 * opened at its MMAP record, so that it is still the right file when it is cached. It starts zeroed
 * except for its first group of members.
 */
#pragma once

#include "machine/machine.h"
#include "record/cache-writer.h"
#include "record/jit-copies.h"
#include "record/pinned-files.h"
#include "sys/signals.h"

struct binary {
	const struct dso *dso;

	struct build_id id;
	struct digest digest;
	char *symbols;	/* those of a module that has no file */
	char *sections; /* of a module; see module_layout__report() */
	bool needed;
	bool is_ours;	    /* its path leads to it in our mount namespace too */
	bool is_unreadable; /* to us, but perhaps not to whoever reads the recording */
	bool was_overwritten;
};

struct binaries {
	const struct cache *cache; /* NULL if nothing will be cached */
	struct mapped_files *mapped_files;
	bool samples_come_late; /* long after their threads may have ended */
	bool skips_files;	/* no program or library is opened, or gets a build-id */
	bool needs_all;		/* each that is mapped is needed, sampled or not */

	struct machine machine;
	struct map_cache map_cache;
	struct cache_writer writer;
	struct pinned_files pinned;
	struct jit_copies jit;
	struct hashmap unwound; /* the versions of the address spaces whose files are all needed */
	VEC(struct binary) all; /* by dso index */
	struct intern_table paths;
	VEC(u32) first_builds;	    /* dso indexes, by the id of the path */
	struct intern_table warned; /* the paths that were said to have no symbols */
	struct kallsyms kallsyms;   /* read at most once for a batch */
	struct buf new_build_ids;   /* records for the newly needed; the caller empties it */
	int_vec exited[2];	    /* threads that ended in this batch and in the one before */
	bool has_cut_stacks;	    /* in this batch, so their dumps need trimming */
};

/*
 * Says whether any file was new. This changes the batch: an MMAP2 record may name its file by
 * build-id, and a sample with frame pointers keeps only the return addresses of its copy of the
 * stack.
 */
bool binaries__scan(struct binaries *binaries, const struct event_list *events, struct buf *batch);
/* Brings the copies of JIT maps up to date, if it is time to. See jit__cache_dir(). */
void binaries__save_jit_files(struct binaries *binaries, const char *jit_dir);
/* Waits until all that this file of the recording needs is cached. A failure is only a warning. */
void binaries__finish_file(struct binaries *binaries, const char *jit_dir);
/* Fetches the debug files that the needed programs and libraries lack, until a signal comes. */
void binaries__fetch_debug_files(const struct binaries *binaries, const struct cache *cache,
				 const struct signals *signals);
/* Appends the processes that are running, as far as the records have shown. */
void binaries__list_processes(const struct binaries *binaries, int_vec *pids);
void binaries__free(struct binaries *binaries);

/* The parts of binaries__scan() that binary-ids.c and binary-caching.c have. */
void binaries__note_mapping(struct binaries *binaries, const struct record *record);
/* Whether it is the build that the table of build-ids has for its path. */
bool binaries__is_first_build(struct binaries *binaries, const struct binary *binary);
void binaries__need(struct binaries *binaries, const struct dso *dso);
