/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which system calls are recorded, and the filter that makes the kernel leave out all others. */
#pragma once

#include "syscall/table.h"

/* A chosen one, or one without which the names of descriptors would be wrong. */
bool syscall__is_recorded(const struct syscall *syscall, bool follows_descriptors);
/* For both events of raw_syscalls, in the table's arena; NULL if all passes. Some call must be
 * chosen. */
const char *kernel_filter__build(struct syscall_table *table, bool follows_descriptors,
				 const int_vec *ignored_pids);
