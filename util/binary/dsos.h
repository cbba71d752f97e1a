/* SPDX-License-Identifier: GPL-2.0-or-later */
/* All the dsos of a recording, and the build-id of each path. It starts zeroed and owns them. */
#pragma once

#include "base/intern.h"
#include "binary/dso.h"

struct dsos {
	struct dso_context context;
	struct rb_tree tree;
	u32 count; /* their indexes are below this */
	struct intern_table build_paths;
	VEC(struct build_id_record) build_ids; /* by the id of the path */
	const char *kernel_path;	       /* NULL unless the table of build-ids names it */
};

typedef VEC(struct dso *) dso_vec;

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
/* Frees the dsos without ->is_in_use. The others are renumbered, and their marks cleared. */
void dsos__free_unused(struct dsos *dsos);
void dsos__free(struct dsos *dsos);

int dso__compare_indexes(const void *left, const void *right);
