/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The user's pager, as a child process. It starts zeroed. */
#pragma once

#include "base/common.h"

struct pager {
	int pid, saved_stdout;
};
#define AUTO_PAGER GUARD(pager__finish)

/* If it is @wanted and standard output is a terminal, sends that through the pager. */
void pager__start(struct pager *pager, bool wanted);
/* Waits until the user has left the pager. */
void pager__finish(struct pager *pager);
