/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A hybrid CPU or big.LITTLE records an event once for each kind of core: cpu_atom/cycles/ and so
 * on. */
#pragma once

#include "data/event.h"

bool hybrid__names_core(const char *event);
/*
 * Makes one event of those copies, named as on any other CPU. The first takes over the others' ids
 * and totals, and they become dummy events, so that no index changes.
 */
void hybrid__merge_events(struct event_list *events);
