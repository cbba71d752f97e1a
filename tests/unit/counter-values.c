// SPDX-License-Identifier: GPL-2.0-or-later
/* The periods of samples that carry counts. */
#include "unit.h"

#include "replay/counter-values.h"

#define PID 100
#define AUTO_VALUES GUARD(counter_values__free)

static const struct event inherited = { .attr.inherit = 1 }, of_cpu = {};

static u64 gain(struct counter_values *values, const struct event *event, s32 tid, u64 id,
		u64 value)
{
	return counter_values__advance(
		values, &(struct sample){ .event = event, .pid = PID, .tid = tid }, id, value);
}

static void apply(struct counter_values *values, u32 type, u16 misc, s32 tid)
{
	const s32 body[] = { PID, type == PERF_RECORD_EXIT ? 1 : tid, tid, 1, 0, 0 };

	counter_values__apply(
		values, &(struct record){ type, misc, .body = cursor__of(body, sizeof(body)) });
}

static void each_thread_has_its_own_count(void **state UNUSED)
{
	AUTO_VALUES struct counter_values values = {};

	assert_int_equal(gain(&values, &inherited, 100, 7, 5000), 5000);
	assert_int_equal(gain(&values, &inherited, 101, 7, 10), 10);
	assert_int_equal(gain(&values, &inherited, 101, 8, 3), 3);
	assert_int_equal(gain(&values, &inherited, 100, 7, 5001), 1);
	assert_int_equal(gain(&values, &inherited, 101, 7, 9000), 8990);
}

static void threads_share_the_counter_of_a_cpu(void **state UNUSED)
{
	AUTO_VALUES struct counter_values values = {};

	assert_int_equal(gain(&values, &of_cpu, 100, 7, 5000), 5000);
	assert_int_equal(gain(&values, &of_cpu, 101, 7, 5010), 10);
}

static void a_reused_tid_starts_from_zero(void **state UNUSED)
{
	AUTO_VALUES struct counter_values values = {};

	gain(&values, &inherited, 101, 7, 50);
	apply(&values, PERF_RECORD_EXIT, 0, 101);
	assert_int_equal(values.by_tid.len, 0);
	assert_int_equal(gain(&values, &inherited, 101, 7, 80), 80);
	assert_int_equal(gain(&values, &inherited, 101, 7, 30), 30);
}

static void a_thread_that_execs_keeps_its_count(void **state UNUSED)
{
	AUTO_VALUES struct counter_values values = {};

	gain(&values, &inherited, PID, 7, 10);
	gain(&values, &inherited, 101, 7, 5000);
	apply(&values, PERF_RECORD_EXIT, 0, PID);
	apply(&values, PERF_RECORD_COMM, PERF_RECORD_MISC_COMM_EXEC, PID);
	assert_int_equal(gain(&values, &inherited, PID, 7, 5020), 20);
}

RUN_TESTS(T(each_thread_has_its_own_count), T(threads_share_the_counter_of_a_cpu),
	  T(a_reused_tid_starts_from_zero), T(a_thread_that_execs_keeps_its_count))
