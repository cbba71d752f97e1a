/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The .dwp and .dwo files of a program that was built with -gsplit-dwarf. */
#pragma once

#include "base/vec.h"

/* Where they may be, besides the directories of the debug file and of the compiler.
 */
struct split_paths {
	const char *root;	 /* may be NULL */
	const char *program;	 /* its path under the root */
	const string_vec *named; /* such files that the user gave; may be NULL */
	bool stays_in_root;
	string_vec copies; /* directories that may have them under the names of a split_file */
};

struct split_file {
	const char *name; /* a hexadecimal number that identifies it, and .dwp or .dwo */
	const char *path;
};

typedef VEC(struct split_file) split_file_vec;
