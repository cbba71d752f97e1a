/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Probes that last for one run. The kernel has them in a group named after this process, so they
 * clash with nobody's, and a later run can tell that those of a killed one are left over.
 */
#pragma once

#include "probe/events/batch.h"

/* It starts zeroed, and the caller fills ->defs. Closing it removes the probes. */
struct temporary_probes {
	struct probe_defs defs;
	struct batch batch; /* ->added has the events */
	char *group;
};

struct error *temporary_probes__place(struct temporary_probes *probes);
void temporary_probes__close(struct temporary_probes *probes);
