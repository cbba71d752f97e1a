/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which event of one recording is compared with which of another, in every format. */
#pragma once

#include "replay/session.h"

enum side {
	SIDE_OLD,
	SIDE_NEW,
	SIDE_COUNT
};

struct event_pair {
	u32 events[SIDE_COUNT];
};

typedef VEC(struct event_pair) event_pair_vec;

struct pairing_side {
	const char *name;
	const struct event_list *events;
	const weight_vec *totals; /* by event */
};

/*
 * Pairs the events that have samples, each at most once and in the order of the old side. With
 * @warns it warns of those that are left over. It fails if there is no pair.
 */
struct error *event_pairs__make(event_pair_vec *pairs, const struct pairing_side *sides,
				bool warns);
/* The pair that has this event, or NULL. */
const struct event_pair *event_pairs__find(const event_pair_vec *pairs, enum side side, u32 event);
