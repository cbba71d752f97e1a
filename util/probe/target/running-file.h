/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Finds the file that running processes have mapped for a path, which may since have been replaced.
 */
#pragma once

#include "sys/procfs.h"

/*
 * @path is absolute and free of links. It is the name in the processes' own view, and *@access
 * opens it from here, if it still exists. Where they map an earlier file of that name, *@access
 * becomes a link under /proc to that file. It is an error if they map more than one.
 */
struct error *running_file__find(const int_vec *pids, const char *path, struct arena *arena,
				 const char **access);
/* A link to the file with this inode, if any process still runs it, or NULL. */
const char *running_file__find_inode(u64 device, u64 inode, struct arena *arena);
/* A path that opens the file of a mapping, in @arena. */
const char *running_file__path(int pid, const struct proc_mapping *mapping, struct arena *arena);
/* The name that the file behind a link under /proc has or had, in @arena, or NULL. */
const char *running_file__name(const char *link, struct arena *arena);
