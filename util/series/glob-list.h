/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The value of --hosts or --files. It starts zeroed, and then matches every name. */
#pragma once

#include "base/error.h"
#include "base/text.h"

struct glob_list {
	const char *option;
	string_vec globs;
	VEC(bool) has_matched;
	struct arena arena;
};

/* @text may be NULL. */
struct error *glob_list__parse(struct glob_list *list, const char *option, const char *text);
/* Whether a glob matches @name, or else its base name if it @is_path. */
bool glob_list__matches(struct glob_list *list, const char *name, bool is_path);
/* Warns of each glob that has matched nothing. */
void glob_list__warn(const struct glob_list *list);
void glob_list__free(struct glob_list *list);
