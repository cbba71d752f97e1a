// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/pairing.h"

#include "base/log.h"
#include "base/text.h"

const struct event_pair *event_pairs__find(const event_pair_vec *pairs, enum side side, u32 event)
{
	vec__for_each(pair, pairs)
		if (pair->events[side] == event)
			return pair;
	return NULL;
}

static bool has_same_name(const struct event *a, const struct event *b)
{
	return streq(a->name, b->name);
}

/* Modifiers do not count, so root's "cpu-clock" can be compared with a user's "cpu-clock:u". */
static bool has_same_counter(const struct event *a, const struct event *b)
{
	return a->attr.type == b->attr.type && a->attr.config == b->attr.config &&
	       a->attr.type <= PERF_TYPE_SOFTWARE;
}

static bool is_unpaired(const event_pair_vec *pairs, const struct pairing_side *sides,
			enum side side, const struct event *event)
{
	return sides[side].totals->items[event->index].samples &&
	       !event_pairs__find(pairs, side, event->index);
}

static void pair_by(event_pair_vec *pairs, const struct pairing_side *sides,
		    bool (*match)(const struct event *, const struct event *))
{
	vec__for_each(old, &sides[SIDE_OLD].recording->events.all)
		vec__for_each(new, &sides[SIDE_NEW].recording->events.all)
			if (match(*old, *new) && is_unpaired(pairs, sides, SIDE_OLD, *old) &&
			    is_unpaired(pairs, sides, SIDE_NEW, *new))
				vec__push(pairs, { { (*old)->index, (*new)->index } });
}

static int compare_pairs(const void *left, const void *right)
{
	const struct event_pair *a = left, *b = right;

	return compare(a->events[SIDE_OLD], b->events[SIDE_OLD]);
}

struct error *event_pairs__make(event_pair_vec *pairs, const struct pairing_side *sides, bool warns)
{
	pair_by(pairs, sides, has_same_name);
	pair_by(pairs, sides, has_same_counter);
	vec__sort(pairs, compare_pairs);
	for (int side = 0; side < SIDE_COUNT && warns; side++)
		vec__for_each(event, &sides[side].recording->events.all)
			if (is_unpaired(pairs, sides, side, *event))
				log__warn("only %s has samples of '%s'",
					  sides[side].recording->path, (*event)->name);
	if (!pairs->len)
		return error__new("%s and %s have samples of no event in common",
				  sides[SIDE_OLD].recording->path, sides[SIDE_NEW].recording->path);
	return NULL;
}
