/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Probes that last for one run. Their group is named after this process, so they clash with no
 * others, and a later run can delete those that a killed run left behind.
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
/* Deletes those of killed runs, as placing any does. */
void temporary_probes__remove_left_over(void);
