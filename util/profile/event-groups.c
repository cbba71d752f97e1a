// SPDX-License-Identifier: GPL-2.0-or-later
#include "profile/event-groups.h"

#include "io/log.h"
#include "series/series.h"

/* In one table, what a recording did not measure would look like a share of zero. */
static bool may_join(const struct session *session, u32 leader, u32 member, enum choice grouping)
{
	struct event *const *events = session->recording.events.all.items;

	if (series__has_together(session, leader, member))
		return true;
	if (grouping == CHOICE_YES)
		log__warn(
			"some recordings have only one of %s and %s, so a zero may mean that it was not measured",
			events[leader]->name, events[member]->name);
	return grouping == CHOICE_YES;
}

void event_groups__arrange(group_position_vec *positions, const struct session *session,
			   enum choice grouping)
{
	const struct event_list *events = &session->recording.events;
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
		if (!may_join(session, leader, i, grouping))
			leader = i;
		positions->items[i].leader = leader;
		positions->items[i].member = positions->items[leader].size++;
	}
}
