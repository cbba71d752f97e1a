/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Copies of the running kernel's code and symbols, for the readers of a recording. */
#pragma once

#include "cache/cache.h"

/* Into the directory of a recording. */
struct error *kernel_files__add_kcore(const char *output);
/* A failure is only a warning. */
void kernel_files__cache_kallsyms(const struct cache *cache);
/* Refuses the file of another build. */
struct error *kernel_files__cache_vmlinux(const struct cache *cache, const char *path);
