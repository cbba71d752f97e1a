/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A source file, by lines. It starts zeroed and owns its text. */
#pragma once

#include "base/buf.h"
#include "base/error.h"
#include "base/vec.h"

struct source_file {
	char *path;
	struct buf text;
	string_vec lines; /* without their endings */
};

#define AUTO_SOURCE GUARD(source_file__free)

/* Where sources are, if not where they were compiled. Either may be NULL. */
struct source_dirs {
	const char *tree; /* the only place to look */
	const char *root; /* of --symfs, which is tried first */
	u64 strip; /* how many leading directories ->tree replaces; with 0, as few as will do */
};

/* @comp_dir is DW_AT_comp_dir, or NULL. */
struct error *source_file__read(struct source_file *source, const char *path, const char *comp_dir,
				struct source_dirs dirs);
void source_file__free(struct source_file *source);
/* Appends a line with spaces for its tabs, safe for a terminal. */
void source_file__add_line(struct buf *out, const char *text);
