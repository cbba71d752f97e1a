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

/* @comp_dir is DW_AT_comp_dir, and @root where the source tree is now; either may be NULL. */
struct error *source_file__read(struct source_file *source, const char *path, const char *comp_dir,
				const char *root);
void source_file__free(struct source_file *source);
