/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The symbols of code that a runtime generated. */
#pragma once

#include "symbol/dso.h"

/* Where the cache keeps a recording's JIT files, from its root. The caller frees it. */
char *jit__folder(const char *hostname, u64 first_sample_time);
/* The file that describes a JIT dso: the saved copy, or else the original. The caller frees it. */
char *jit__find(const struct dso *dso, const struct dso_context *context);
/* Copies that file and the process's jitdump, where they exist, into the recording's folder. */
struct error *jit__save(const struct dso *dso, const struct cache *cache, const char *folder);
/* Appends the symbols in a map, whose lines are "START SIZE NAME". They point into @text. */
void jit__parse_map(char *text, raw_symbol_vec *symbols);
