/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The limits on descriptors, tasks and memory that a benchmark may run into. */
#pragma once

#include "base/error.h"

/* Raises the soft limit on descriptors to the hard one. */
void resources__raise_descriptor_limit(void);
/* Refuses a size that would only wake the OOM killer. */
struct error *resources__check_memory(u64 bytes);
/* Locks present and future memory, for as long as the process lives. New threads get small stacks.
 */
struct error *resources__lock_memory(void);
/* An error that says "cannot @action" for errno, and names the limit behind it. */
struct error *resources__error(const char *action) ERROR_MAKER;
