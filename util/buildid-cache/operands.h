/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The files that the operands of kperf buildid-cache name: lists with commas, and directories with
 * all the ELF files below them. The struct starts zeroed but for its first members, and owns the
 * rest.
 */
#pragma once

#include "cache/local-search.h"
#include "io/root.h"

/* How paths are read. At most one of the last two is set. */
struct path_view {
	const struct cache *cache;
	const char *root;  /* --symfs */
	int namespace_pid; /* --target-ns */
};

struct operand {
	const char *typed; /* for messages */
	struct located_file names;
	enum operand_kind {
		OPERAND_BINARY,
		OPERAND_DEBUG,
		OPERAND_DWZ,
		OPERAND_SPLIT, /* a .dwp or .dwo file */
	} kind;
	struct build_id id; /* unknown for a compressed module, which is not unpacked for it */
	u64 inode;	    /* see file__key() */
	bool is_from_directory;
};

struct operands {
	const struct path_view *view;
	/* Optional: paths that count as one, commas and all, even if they are gone. */
	const struct intern_table *cached_paths;

	VEC(struct operand) files;
	bool has_failed; /* for some, whose errors have been printed */
	struct arena arena;
};

#define AUTO_OPERANDS GUARD(operands__free)

/* The root that paths start from, or NULL. */
const char *operands__root(struct operands *operands);
/* Appends the paths in the values of an option. */
void operands__split(struct operands *operands, const string_vec *lists, string_vec *paths);
struct error *operands__locate(const struct operands *operands, const char *typed, bool may_be_gone,
			       struct located_file *names);
/* Adds a file to ->files, or those below a directory. */
void operands__add(struct operands *operands, const char *typed);
/* Prints and frees @err, if there is one, and sets ->has_failed. */
void operands__fail(struct operands *operands, struct error *err);
/* Opens one, which must have a build-id. */
struct error *operand__open(const struct operand *operand, struct elf_file **file);
void operands__free(struct operands *operands);
