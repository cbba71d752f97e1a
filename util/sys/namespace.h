/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Resolves paths in the mount namespace of another process. */
#pragma once

#include "io/root.h"

/* As root__locate(), for any path in the mount namespace of @pid, or in ours if that is 0. */
struct error *namespace__locate(int pid, const char *path, bool may_be_gone,
				struct located_file *file);

/* Whether we are in the first pid namespace, whose ids are those in the fields of tracepoints. */
bool namespace__has_first_pids(void);
/* How far our time namespace's CLOCK_MONOTONIC is ahead of the kernel's, modulo 2^64. */
u64 namespace__monotonic_offset(void);
