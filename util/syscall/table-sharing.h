/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Usually all threads of a process have one table of descriptors, and no other task has it. This
 * finds the running processes for which that does not hold. Without kcmp() it finds none.
 */
#pragma once

#include "base/vec.h"

/* Appends those of @all processes that share their table with another. */
void table_sharing__list_processes(const int_vec *all, int_vec *pids);
/* Whether a thread of the process has a table of its own. */
bool table_sharing__is_split(int pid);
