// SPDX-License-Identifier: GPL-2.0-or-later
#include "data/order.h"

void order__set(struct order *order, struct cursor stream, const struct event_list *events)
{
	struct record record;

	order->runs.len = 0;
	order__end_run(order);
	for (struct cursor at = stream; record__read(&stream, events, &record); at = stream)
		order__add(order, at, at.left - stream.left, order__time_of(order, &record));
}

static bool precedes(const struct run *a, const struct run *b)
{
	return a->time != b->time ? a->time < b->time : a->serial < b->serial;
}

static int compare_runs(const void *a, const void *b)
{
	return precedes(b, a) - precedes(a, b);
}

void merge__start(struct merge *merge, struct order *order, const struct event_list *events)
{
	for (size_t i = 0; order->ignores_time && i < order->runs.len; i++)
		order->runs.items[i].time = 0;
	vec__sort(&order->runs, compare_runs);
	order__end_run(order);
	*merge = (struct merge){ .events = events, .order = order };
}

static void push(struct merge *merge, const struct run *run)
{
	size_t at = merge->heap.len;

	vec__push(&merge->heap, *run);
	for (; at && precedes(run, &merge->heap.items[(at - 1) / 2]); at = (at - 1) / 2)
		merge->heap.items[at] = merge->heap.items[(at - 1) / 2];
	merge->heap.items[at] = *run;
}

/* Member by member: a copy of the whole would wait for the stores that have just changed it. */
static ALWAYS_INLINE void copy_run(struct run *to, const volatile struct run *from)
{
	to->rest.next = from->rest.next;
	to->rest.left = from->rest.left;
	to->rest.overrun = false;
	to->rest.swap = from->rest.swap;
	to->time = from->time;
	to->serial = from->serial;
}

/* Makes the earliest run of the heap the current one, and puts @added in. */
static ALWAYS_INLINE void exchange(struct merge *merge, const struct run *added)
{
	struct run *heap = merge->heap.items, run;
	size_t at = 0;

	copy_run(&run, added);
	copy_run(&merge->current, heap);
	for (size_t child; (child = at * 2 + 1) < merge->heap.len; at = child) {
		child += child + 1 < merge->heap.len && precedes(&heap[child + 1], &heap[child]);
		if (!precedes(&heap[child], &run))
			break;
		copy_run(&heap[at], &heap[child]);
	}
	copy_run(&heap[at], &run);
}

static const struct run *waiting_run(const struct merge *merge)
{
	return merge->started < merge->order->runs.len ? &merge->order->runs.items[merge->started] :
							 NULL;
}

bool merge__switch_run(struct merge *merge, struct record *record)
{
	const struct run *waiting = waiting_run(merge);

	if (waiting && (!merge->heap.len || precedes(waiting, merge->heap.items))) {
		push(merge, waiting);
		merge->started++;
		waiting = waiting_run(merge);
	}
	if (!merge->current.rest.left) {
		if (!merge->heap.len)
			return false;
		exchange(merge, &merge->heap.items[--merge->heap.len]);
	} else if (merge->heap.len && precedes(merge->heap.items, &merge->current)) {
		exchange(merge, &merge->current);
	}
	merge->horizon = merge->heap.len ? merge->heap.items[0].time : UINT64_MAX;
	if (waiting)
		merge->horizon = min(merge->horizon, waiting->time);
	if (merge->order->is_partial) {
		if (merge->current.time > merge->order->end_time)
			return false;
		merge->horizon = min(merge->horizon, merge->order->end_time);
	}
	if (merge->order->ignores_time)
		merge->horizon = UINT64_MAX;
	return record__read(&merge->current.rest, merge->events, record);
}

void merge__stop(struct merge *merge)
{
	struct order *order = merge->order;
	struct cursor ahead = merge->current.rest;
	struct record next;
	size_t kept = 0;

	if (record__read(&ahead, merge->events, &next)) {
		merge->current.time = record__sort_time(&next);
		vec__push(&merge->heap, merge->current);
	}
	/* Each of those came from a run that has been started, so there is room. */
	vec__for_each(run, &merge->heap)
		order->runs.items[kept++] = *run;
	for (size_t i = merge->started; i < order->runs.len; i++)
		order->runs.items[kept++] = order->runs.items[i];
	order->runs.len = kept;
	order->replayed_until = order->end_time;
	vec__for_each(run, &order->runs)
		order->replayed_until = min(order->replayed_until, run->time);
	merge__free(merge);
	*merge = (struct merge){ .events = merge->events, .order = order };
}

void merge__free(struct merge *merge)
{
	vec__free(&merge->heap);
}
