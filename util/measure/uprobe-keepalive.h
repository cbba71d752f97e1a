/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The kernel keeps a uprobe's breakpoints in a process only while some counter names one of its
 * tasks. But at a context switch it may swap the inherited counters of two tasks, and when one of
 * them then exits, the other loses its breakpoints without a word.
 *
 * From Linux 6.12 on, one inherited event that reads its count into samples rules out the swap.
 * Before that, a thread gives each new process a counter of its own for each uprobe, which is not
 * inherited and so never swapped.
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
/* It comes after the last of those. */
struct error *uprobe_keepalive__start(struct uprobe_keepalive *keepalive);
void uprobe_keepalive__free(struct uprobe_keepalive *keepalive);
