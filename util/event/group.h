/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which events of a selection are in one group. A group's events follow their leader. */
#pragma once

#include "event/selection.h"

/*
 * For the group just added, from the event @first on. A new group starts at each event of another
 * hardware PMU, and each is confined to the CPUs of its PMU.
 */
struct error *event_group__fit_to_pmus(struct selection *selection, u32 first);
/* Makes one group of all events. */
struct error *event_group__join_all(struct selection *selection);
/* Lets the members that need a counter go their own way. Returns false if there are none. */
bool event_group__split(struct selection *selection, const struct event *leader);
/* If @event leads a group, the next member takes over. */
void event_group__replace_leader(struct selection *selection, const struct event *event);
