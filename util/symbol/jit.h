/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The symbols of code that a runtime generated. */
#pragma once

#include "symbol/dso.h"

/* Where the cache keeps a recording's JIT files, from its root. The caller frees it. */
char *jit__folder(const char *hostname, u64 first_sample_time);
/* The path of the saved copy of the file that describes a JIT dso, or NULL. The caller frees it. */
char *jit__saved(const struct dso *dso, const struct dso_context *context);
/* Opens that copy, or else the original. Gives -1, with a warning if the file is not to be used. */
int jit__open(const struct dso *dso, const struct dso_context *context, size_t *size);
/* Copies that file and the process's jitdump, where they exist, into the recording's folder. */
struct error *jit__save(const struct dso *dso, const struct dso_context *context);
/* Appends the symbols in a map, whose lines are "START SIZE NAME". They point into @text. */
void jit__parse_map(char *text, raw_symbol_vec *symbols);
