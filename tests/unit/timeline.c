// SPDX-License-Identifier: GPL-2.0-or-later
/* The spans of a timeline. */
#include "unit.h"

#include "timeline/spans.h"

#define AUTO_SPANS GUARD(timeline_spans__free)
#define MS 1000000ULL

static void add(struct timeline_spans *spans, u32 track, u64 start, u64 end,
		enum thread_state state)
{
	timeline_spans__add(spans, (struct timeline_span){ start * MS, end * MS, track, state });
}

static void assert_span(const struct timeline_span *span, u64 start, u64 end,
			enum thread_state state)
{
	assert_int_equal(span->start, start * MS);
	assert_int_equal(span->end, end * MS);
	assert_int_equal(span->state, state);
}

static void sums_of_short_waits_are_left_out(void **state UNUSED)
{
	AUTO_SPANS struct timeline_spans spans = {};

	add(&spans, 0, 0, 10, THREAD_RUNNING);
	add(&spans, 0, 4, 11, THREAD_RUNNABLE);
	add(&spans, 0, 9, 20, THREAD_RUNNING);
	add(&spans, 0, 22, 30, THREAD_RUNNABLE);
	add(&spans, 0, 20, 300, THREAD_SLEEPING);
	timeline_spans__finish(&spans);
	assert_int_equal(spans.all.len, 2);
	assert_span(&spans.all.items[0], 0, 20, THREAD_RUNNING);
	assert_span(&spans.all.items[1], 20, 300, THREAD_SLEEPING);
}

static void a_long_run_of_short_pieces_survives_thinning(void **state UNUSED)
{
	AUTO_SPANS struct timeline_spans spans = { .limit = 10 };

	for (u64 time = 0; time < 100; time += 2)
		add(&spans, 0, time, time + 2, time % 4 ? THREAD_SLEEPING : THREAD_RUNNING);
	for (u64 time = 100; time < 200; time++)
		add(&spans, 1, time, time + 1, THREAD_RUNNING);
	timeline_spans__finish(&spans);
	assert_in_range(spans.shortest, 2 * MS + 1, 4 * MS);
	assert_int_equal(spans.all.len, 1);
	assert_span(spans.all.items, 100, 200, THREAD_RUNNING);
}

RUN_TESTS(T(sums_of_short_waits_are_left_out), T(a_long_run_of_short_pieces_survives_thinning))
