/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The recordings that a path, a glob or a folder stands for. */
#pragma once

#include "base/error.h"
#include "base/text.h"

/*
 * Appends their paths, copied into @arena, in the order of their names. Whatever is named or
 * matches is taken. In a folder and its subfolders, only what is or is named like a recording.
 */
struct error *series_paths__expand(const char *operand, struct arena *arena, string_vec *paths);
/* Whether @word is named like a recording, or is a glob that matches a file. */
bool series_paths__resembles(const char *word);
/* Removes the later names of each file. Returns the first that it removed, or NULL. */
const char *series_paths__drop_repeats(string_vec *paths);
