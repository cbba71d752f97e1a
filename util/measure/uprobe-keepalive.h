/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Keeps uprobe breakpoints in the processes of a run. The kernel leaves them in a process only
 * while some perf event targets one of its tasks. But at a context switch it may swap the inherited
 * event contexts of two tasks, and when one of them then exits, the other silently loses its
 * breakpoints.
 *
 * From Linux 6.12 on, one inherited event with PERF_SAMPLE_READ prevents the swap. On older
 * kernels, a non-inherited event is opened for each uprobe on each new process. That is done by a
 * real-time thread on the CPU of the fork, which preempts the parent before it can fork again or
 * switch to its child.
 */
#pragma once

#include "event/selection.h"

struct uprobe_keepalive;

/* Returns NULL if the run has no inherited uprobes. */
struct uprobe_keepalive *uprobe_keepalive__new(const struct selection *selection,
					       const struct target *target);
/* For each thread of the target. These accept NULL. */
struct error *uprobe_keepalive__add_thread(struct uprobe_keepalive *keepalive,
					   const struct target *target, int tid);
/* Call it after the last thread has been added. */
struct error *uprobe_keepalive__start(struct uprobe_keepalive *keepalive);
void uprobe_keepalive__free(struct uprobe_keepalive *keepalive);
