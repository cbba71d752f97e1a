/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * All the dsos of a recording, and the build-id of each path. It starts zeroed and owns them.
 *
 * In a series of recordings a key finds only a dso of the open one, or an earlier dso that is
 * surely of the same binary and has the symbols that a new one would get.
 */
#pragma once

#include "base/intern.h"
#include "binary/dso.h"

typedef VEC(struct dso *) dso_vec;

struct dsos {
	struct dso_context context;
	struct rb_tree tree;
	u32 count; /* their indexes are below this */
	struct intern_table build_paths;
	VEC(struct build_id_record) build_ids; /* by the id of the path */
	const char *kernel_path;	       /* NULL unless the table of build-ids names it */

	u32 recording;	      /* the open one of a series, counted from 1; 0 without a series */
	bool keeps_paths;     /* a binary is another dso at each of its paths */
	bool keeps_addresses; /* the kernel's code is another dso at each of its addresses */
	struct intern_table binaries; /* a dso's ->binary_id is an id in this, plus one */
	VEC(dso_vec) earlier;	      /* by that id: the dsos of the recordings that are closed */
	struct arena contexts;	      /* theirs */
};

#define dsos__for_each(dso_, dsos)                                            \
	for (struct dso *dso_ = (struct dso *)rb__first(&(dsos)->tree); dso_; \
	     dso_ = (struct dso *)rb__next(&dso_->node))

/* Records the build-id of a path. It applies to the dsos that are created later. */
void dsos__add_build_id(struct dsos *dsos, const struct build_id_record *build);
/* The record for the path of a dso, or NULL. */
const struct build_id_record *dsos__find_build_id(const struct dsos *dsos, const struct dso *dso);
bool dsos__has_build_id(const struct dsos *dsos, const char *path);

struct dso *dsos__find(const struct dsos *dsos, const struct dso_key *key);
/* Creates the dso if it is new. */
struct dso *dsos__get(struct dsos *dsos, const struct dso_key *key, enum dso_kind kind);
/* The dso that stands for unmapped addresses in a cpumode. */
struct dso *dsos__unknown(struct dsos *dsos, unsigned int cpumode);
/*
 * For the kernel or a module: the first dso of the series that has the symbols of the same code,
 * wherever that was loaded; or else @dso. A mapping of it makes the stacks of all boots alike.
 */
struct dso *dsos__first_load(struct dsos *dsos, struct dso *dso);
/*
 * Closes a recording of a series. Those of @created without ->is_in_use are freed, and the others
 * renumbered. @created has the dsos with the highest indexes, in order.
 */
void dsos__end_recording(struct dsos *dsos, const dso_vec *created);
/* Frees the dsos without ->is_in_use. The others are renumbered, and their marks cleared. */
void dsos__free_unused(struct dsos *dsos);
void dsos__free(struct dsos *dsos);

int dso__compare_indexes(const void *left, const void *right);
