/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The sites at which a timed call of a program's function ends. A return is matched with its entry
 * by the stack frame, so unlike those of returns.h these may fire for other calls too, but must
 * never fire early.
 */
#pragma once

#include "probe/sites/site-finder.h"

/* Takes what returns__place() takes. Each site gets its ->step. */
void timed_returns__place(struct site_finder *finder, const struct site *copies, size_t count,
			  site_vec *sites);
