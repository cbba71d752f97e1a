/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A function's parameters at its return probe. They are gone by then, so more probes fetch them at
 * the entry, and bpf/entry-values.h keeps them until the return.
 */
#pragma once

#include "probe/sites/site-finder.h"

/*
 * For checked @sites of a return probe, some of whose arguments cannot be read there: resolves all
 * the arguments, checks the sites again, and adds the sites of the entries, with STEP_ENTRY, after
 * those of each point.
 */
struct error *entry_arguments__resolve(struct site_finder *finder, site_vec *sites,
				       struct arena *arena);
