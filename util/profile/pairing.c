// SPDX-License-Identifier: GPL-2.0-or-later
#include "profile/pairing.h"

#include "base/text.h"
#include "io/log.h"

const struct event_pair *event_pairs__find(const event_pair_vec *pairs, enum side side, u32 event)
{
	vec__for_each(pair, pairs)
		if (pair->events[side] == event)
			return pair;
	return NULL;
}

/* A bit for each of user space and the kernel, in each of the host and its guests. */
static unsigned int levels_of(const struct event *event)
{
	const struct perf_event_attr *attr = &event->attr;
	unsigned int levels = (attr->exclude_user ? 0 : 1) | (attr->exclude_kernel ? 0 : 2);

	return (attr->exclude_host ? 0 : levels) | (attr->exclude_guest ? 0 : levels << 2);
}

/* From the best to the worst. */
enum event_match {
	SAME_NAME,
	SAME_MODIFIERS,
	SAME_LEVELS,
	SHARED_LEVEL, /* root's "cpu-clock" can be compared with a user's "cpu-clock:u" */
	NO_MATCH
};

static enum event_match match_of(const struct event *old, const struct event *new)
{
	const struct perf_event_attr *a = &old->attr, *b = &new->attr;
	bool has_same_levels = levels_of(old) == levels_of(new);

	if (!has_same_levels && !(levels_of(old) & levels_of(new)))
		return NO_MATCH;
	if (streq(old->name, new->name))
		return SAME_NAME;
	if (a->type != b->type || a->config != b->config || a->type > PERF_TYPE_SOFTWARE)
		return NO_MATCH;
	if (a->exclude_user != b->exclude_user || a->exclude_kernel != b->exclude_kernel)
		return SHARED_LEVEL;
	return has_same_levels && a->exclude_idle == b->exclude_idle &&
			       a->precise_ip == b->precise_ip ?
		       SAME_MODIFIERS :
		       SAME_LEVELS;
}

static bool is_unpaired(const event_pair_vec *pairs, const struct pairing_side *sides,
			enum side side, const struct event *event)
{
	return sides[side].totals->items[event->index].samples &&
	       !event_pairs__find(pairs, side, event->index);
}

static void pair_by(event_pair_vec *pairs, const struct pairing_side *sides, enum event_match match)
{
	vec__for_each(old, &sides[SIDE_OLD].events->all)
		vec__for_each(new, &sides[SIDE_NEW].events->all)
			if (match_of(*old, *new) == match &&
			    is_unpaired(pairs, sides, SIDE_OLD, *old) &&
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
	for (enum event_match match = SAME_NAME; match < NO_MATCH; match++)
		pair_by(pairs, sides, match);
	vec__sort(pairs, compare_pairs);
	for (int side = 0; side < SIDE_COUNT && warns; side++)
		vec__for_each(event, &sides[side].events->all)
			if (is_unpaired(pairs, sides, side, *event))
				log__warn("only %s has samples of '%s'", sides[side].name,
					  (*event)->name);
	if (!pairs->len)
		return error__new("%s and %s have samples of no event in common",
				  sides[SIDE_OLD].name, sides[SIDE_NEW].name);
	return NULL;
}
