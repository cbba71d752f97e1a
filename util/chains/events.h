/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The events of record --call-graph unwind: as the kernel samples them, and as they are written. */
#pragma once

#include "measure/setup.h"

/* Whether any event has its stacks unwound as they are recorded. */
bool chain_events__are_wanted(const struct selection *selection);
/* Refuses what such an event cannot be recorded with. */
struct error *chain_events__check(const struct measure_setup *setup);
/* Copies @sampled, whose ids are those of the selection, with the attrs that the file gets. */
void chain_events__describe(struct event_list *written, const struct event_list *sampled,
			    const struct measure_setup *setup);
