// SPDX-License-Identifier: GPL-2.0-or-later
#include "profile/event-groups.h"

void event_groups__arrange(group_position_vec *positions, const struct event_list *events,
			   enum choice grouping)
{
	bool has_groups = false;
	u32 first = UINT32_MAX;

	vec__for_each(event, &events->all)
		has_groups |= (*event)->leader != (*event)->index;
	vec__resize(positions, events->all.len);
	for (u32 i = 0; i < events->all.len; i++) {
		const struct event *event = events->all.items[i];
		u32 leader = min(event->leader, i);

		if (grouping == CHOICE_NO || event__is_dummy(event))
			leader = i;
		else if (grouping == CHOICE_YES && !has_groups)
			leader = first = min(first, i);
		if (leader != i)
			leader = positions->items[leader].leader;
		positions->items[i].leader = leader;
		positions->items[i].member = positions->items[leader].size++;
	}
}
