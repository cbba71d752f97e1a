/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds the events of this machine, and gives them to a lister. */
#pragma once

#include "cli/command.h"
#include "list/lister.h"

/* Sets ->core_pmu from a type such as "atom", which may be NULL, and checks ->unit. */
struct error *lister__choose_pmus(struct lister *lister, const char *cpu_type);
/* All but the SDT markers. */
void lister__add_kernel_events(struct lister *lister);
/* Those of @executable, or with NULL those in the cache. */
struct error *lister__add_markers(struct lister *lister, const char *executable,
				  struct global_options *globals);
