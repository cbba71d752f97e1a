/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The user's pager, as a child process. It starts zeroed. */
#pragma once

#include "base/common.h"

#define PAGER_VARIABLE "PERF_PAGER"

struct pager {
	int pid, terminal;
};
#define AUTO_PAGER GUARD(pager__finish)

/* If standard output is a terminal, sends it through the user's pager. */
void pager__start(struct pager *pager);
/* Waits until the user has left the pager. */
void pager__finish(struct pager *pager);
