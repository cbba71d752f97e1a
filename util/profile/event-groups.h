/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which events are shown side by side. The rows of a group are the leader's, then the members'. */
#pragma once

#include "cli/options.h"
#include "replay/session.h"

struct group_position {
	u32 leader; /* an event */
	u32 member; /* the index in the group, from 0 */
	u32 size;   /* of the group that it leads; 0 if it leads none */
};

typedef VEC(struct group_position) group_position_vec;

/*
 * Fills in the position of each event. By default, the groups are those that were recorded, less
 * the members that are not in the same recordings as their leader.
 */
void event_groups__arrange(group_position_vec *positions, const struct session *session,
			   enum choice grouping);
