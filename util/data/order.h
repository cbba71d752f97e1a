/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Puts records in time order without copying them. Each CPU's records are written in order, so a
 * recording is a few long ascending runs, and merging those is all the sorting there is.
 */
#pragma once

#include "data/event.h"

struct run {
	struct cursor rest;
	u64 time;      /* of the first record in ->rest */
	size_t serial; /* records of one time keep the order in which they were added */
};

/* It starts zeroed. The records must stay where they are until it is freed. */
struct order {
	VEC(struct run) runs;
	size_t serials;
	u64 last_time;
	bool is_run_open;  /* the last run may be made longer */
	bool ignores_time; /* the runs follow each other as they do in the file */
	bool keeps_rounds; /* set before the scan: each FINISHED_ROUND is one of the records */
	/* More records are to come, so a pass stops after those of ->end_time. */
	bool is_partial;
	u64 end_time;
	u64 replayed_until; /* the time that merge__stop() left off at */
};

/* 0 without sample_id_all: samples cannot be sorted among records that have no timestamp. */
static inline u64 record__sort_time(const struct record *record)
{
	return record->event && record->event->time_tail ? record->time : 0;
}

/* A record of an event without times stays behind the one before it, if other events have them. */
static inline u64 order__time_of(const struct order *order, const struct record *record)
{
	if (!record->event)
		return 0;
	return record->event->time_tail ? record->time : order->last_time;
}

/* Adds the @size bytes of one record, which @at is at the start of. */
static inline void order__add(struct order *order, struct cursor at, size_t size, u64 time)
{
	struct run *run = order->is_run_open ? vec__last(&order->runs) : NULL;

	if (unlikely(!run || time < order->last_time || run->rest.next + run->rest.left != at.next))
		run = vec__push(&order->runs, { cursor__take(&at, 0), time, order->serials++ });
	run->rest.left += size;
	order->last_time = time;
	order->is_run_open = true;
}

/* The next record starts a run, even if it happens to follow the last one in memory. */
static inline void order__end_run(struct order *order)
{
	order->is_run_open = false;
}

/* Replaces the records by all those of @stream, which holds only the kernel's record types. */
void order__set(struct order *order, struct cursor stream, const struct event_list *events);

/* An iterator over the records of an order: a k-way merge of its runs. */
struct merge {
	const struct event_list *events;
	struct order *order;
	size_t started; /* runs are sorted by their first time, and enter the heap when it comes */
	VEC(struct run) heap;
	struct run current;
	u64 horizon; /* ->current goes on until it reaches this time */
};

#define AUTO_MERGE GUARD(merge__free)

void merge__start(struct merge *merge, struct order *order, const struct event_list *events);
bool merge__switch_run(struct merge *merge, struct record *record);
/* Leaves in the order only the records that the pass has not reached, and frees the merge. */
void merge__stop(struct merge *merge);
void merge__free(struct merge *merge);

static inline bool merge__next(struct merge *merge, struct record *record)
{
	const u8 *before = merge->current.rest.next;

	if (record__read(&merge->current.rest, merge->events, record)) {
		if (record__sort_time(record) < merge->horizon)
			return true;
		merge->current.rest.left += merge->current.rest.next - before;
		merge->current.rest.next = before;
		merge->current.time = record__sort_time(record);
	} else {
		merge->current.rest.left = 0;
	}
	return merge__switch_run(merge, record);
}
