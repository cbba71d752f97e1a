// SPDX-License-Identifier: GPL-2.0-or-later
/* Decoding samples, and putting records in time order. */
#include "unit.h"

#include "base/buf.h"
#include "data/order.h"
#include "data/sample.h"

static void add_sample(struct buf *stream, const u64 *words, size_t count)
{
	struct perf_event_header header = { PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER,
					    8 + count * 8 };

	buf__add(stream, &header, sizeof(header));
	buf__add(stream, words, count * 8);
}

static struct event *add_event(struct event_list *events, u64 sample_type)
{
	const struct perf_event_attr attr = { .sample_type = sample_type, .sample_id_all = 1 };

	return event_list__add(events, &attr);
}

TEST(a_sample_is_decoded_only_when_whole)
{
	/* id, ip, pid and tid, time, period, and a chain of two. */
	const u64 words[] = { 31, 0x401000, 0x700000007, 555, 4000, 2, 0x401000, 0x402000 };
	GUARD(event_list__free) struct event_list events = {};
	AUTO_BUF struct buf stream = {};
	struct record record;
	struct sample sample;

	event_list__add_id(&events, add_event(&events, PERF_SAMPLE_IDENTIFIER), 30);
	event_list__add_id(&events,
			   add_event(&events, PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP |
						      PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
						      PERF_SAMPLE_PERIOD | PERF_SAMPLE_CALLCHAIN),
			   31);
	for (size_t count = 1; count <= ARRAY_SIZE(words); count++)
		add_sample(&stream, words, count);

	struct cursor rest = cursor__of(stream.data, stream.len);

	while (rest.left) {
		assert_true(record__read(&rest, &events, &record));
		assert_int_equal(sample__decode(&record, &sample), !rest.left);
	}
	assert_ptr_equal(sample.event, events.all.items[1]);
	assert_int_equal(sample.ip, 0x401000);
	assert_int_equal(sample.tid, 7);
	assert_int_equal(sample.time, 555);
	assert_int_equal(sample.period, 4000);
	assert_int_equal(sample.cpu, -1);
	assert_int_equal(sample.callchain.left, 16);
}

TEST(the_counters_of_branches_are_stepped_over)
{
	/* One branch and its counters, then the registers' ABI and one register. */
	const u64 words[] = { 1, 0x10, 0x20, 0, 0, PERF_SAMPLE_REGS_ABI_64, 0x401000 };
	struct event event = { .attr = { .sample_type =
						 PERF_SAMPLE_BRANCH_STACK | PERF_SAMPLE_REGS_USER,
					 .branch_sample_type = 1 << 19,
					 .sample_regs_user = 1 } };
	struct sample sample;

	assert_true(sample__decode(
		&(struct record){ .body = cursor__of(words, sizeof(words)), .event = &event },
		&sample));
	assert_int_equal(cursor__u64(&sample.user_registers), 0x401000);
}

TEST(a_record_with_a_wrong_size_is_not_read)
{
	const u16 sizes[] = { 0, 7, 9, UINT16_MAX };
	const struct event_list events = {};
	struct record record;

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		struct perf_event_header header = { PERF_RECORD_SAMPLE, 0, sizes[i] };
		struct cursor stream = cursor__of(&header, sizeof(header));

		assert_false(record__read(&stream, &events, &record));
		assert_int_equal(stream.left, sizeof(header));
	}
}

/* Each sample's ip is its place in the file. Times ascend, but jump back once in @run_length. */
static void check_merge(u64 seed, u64 count, u64 run_length)
{
	GUARD(event_list__free) struct event_list events = {};
	AUTO_BUF struct buf stream = {};
	AUTO_MERGE struct merge merge = {};
	struct order order = {};
	struct record record;
	u64 seen = 0, last_key = 0;

	add_event(&events, PERF_SAMPLE_IP | PERF_SAMPLE_TIME);
	for (u64 place = 1, time = 1; place <= count; place++) {
		time = next_random(&seed) % run_length ? time + next_random(&seed) % 3 :
							 1 + next_random(&seed) % 50;
		add_sample(&stream, (u64[]){ place, time }, 2);
	}
	for (struct cursor rest = cursor__of(stream.data, stream.len), at = rest;
	     record__read(&rest, &events, &record); at = rest)
		order__add(&order, at, at.left - rest.left, record__sort_time(&record));

	for (merge__start(&merge, &order, &events); merge__next(&merge, &record); seen++) {
		u64 key = record.time << 32 | cursor__u64(&record.body);

		assert_true(key > last_key);
		last_key = key;
	}
	assert_int_equal(seen, count);
	vec__free(&order.runs);
}

TEST(merging_is_a_stable_sort_by_time)
{
	for (u64 seed = 0; seed < 300; seed++)
		check_merge(seed, seed, 1 + seed % 20);
}

RUN_TESTS(T(a_sample_is_decoded_only_when_whole), T(the_counters_of_branches_are_stepped_over),
	  T(a_record_with_a_wrong_size_is_not_read), T(merging_is_a_stable_sort_by_time))
