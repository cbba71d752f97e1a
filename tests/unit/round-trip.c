// SPDX-License-Identifier: GPL-2.0-or-later
/* Seeded properties: what is written reads back, and what is cut anywhere reads as a prefix. */
#include "unit.h"

#include <sys/mman.h>
#include <unistd.h>

#include "cache/probe-file.h"
#include "dwarf/scope/index.h"
#include "io/log.h"
#include "reader/reader.h"
#include "writer/compress.h"
#include "writer/writer.h"

#define FIELDS (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME)
#define RECORDS 24

static const char *const names[] = { "first", "second", "third" };

/* One of the letters is not ASCII. */
static const char *random_word(struct arena *arena, u64 *seed)
{
	char *word = arena__alloc(arena, 24);

	for (u64 length = 1 + next_random(seed) % 20; length--;)
		word[length] = "abcxyz_09./\xe9"[next_random(seed) % 12];
	return word;
}

static void add_record(const struct record_maker *maker, u64 *seed)
{
	AUTO_ARENA struct arena arena = {};
	const char *name = random_word(&arena, seed);
	s32 pid = (s32)next_random(seed);
	u64 sample[] = { maker->event->ids.items[0], next_random(seed), pid, maker->time };
	size_t start;

	switch (next_random(seed) % 4) {
	case 0:
		comm_record__encode(maker, &(struct comm_record){ pid, pid, name });
		break;
	case 1:
		mmap_record__encode(
			maker, &(struct mmap_record){ pid, pid, sample[1], 4096, .path = name });
		break;
	default:
		start = record__start(maker->out, PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER);
		buf__add(maker->out, sample, sizeof(sample));
		record__finish(maker->out, start);
	}
}

/* Fills @records, and @file with a recording of them. Odd seeds compress. */
static void write_recording(u64 seed, struct buf *records, struct buf *file)
{
	GUARD(event_list__free) struct event_list events = {};
	GUARD(compressor__free) struct compressor compressor = {};
	GUARD(writer__close) struct writer writer = { .is_pipe = seed & 2 };
	AUTO_CLOSE int fd = memfd_create("recording", 0);
	bool compress = seed & 1;

	for (u64 id = 1; id <= 3; id++) {
		struct event *event = event_list__add(
			&events, &(struct perf_event_attr){
					 .config = id, .sample_type = FIELDS, .sample_id_all = 1 });

		event_list__add_id(&events, event, id);
		event__set_name(event, names[id - 1]);
	}
	writer.file = (struct new_file){ xstrdup("recording"), .fd = dup(fd) };
	assert_ok(writer__begin(&writer, &events));
	for (u64 time = 1; time <= RECORDS; time++) {
		AUTO_BUF struct buf one = {}, packed = {};

		add_record(&(struct record_maker){ &one, events.all.items[next_random(&seed) % 3],
						   .time = time },
			   &seed);
		buf__add(records, one.data, one.len);
		assert_ok(compress ? compressor__add(&compressor, 1, &one, &packed) : NULL);
		assert_ok(writer__add(&writer, packed.data ?: one.data, packed.len ?: one.len));
	}
	assert_ok(writer__finish(&writer));
	lseek(fd, 0, SEEK_SET);
	assert_ok(file__read_fd(fd, "recording", file));
}

/* How many bytes of @records are read back from the start of @file; -1 if it is refused. */
static ssize_t read_back(const struct buf *file, size_t size, const struct buf *records)
{
	AUTO_CLOSE int fd = memfd_create("cut", 0);
	AUTO_FREE char *path = xasprintf("/proc/self/fd/%d", fd);
	AUTO_RECORDING struct recording recording = {};
	AUTO_MERGE struct merge merge = {};
	struct record record;
	size_t done = 0;

	assert_ok(file__write_all(fd, file->data, size, path));
	if (failed(recording__open(&recording, path, (struct read_options){})))
		return -1;
	for (merge__start(&merge, &recording.order, &recording.events);
	     merge__next(&merge, &record);) {
		if (record.type >= RECORD_ATTR)
			continue;
		assert_true(done + 8 + record.body.left <= records->len);
		assert_memory_equal(record.body.next - 8, records->data + done,
				    8 + record.body.left);
		assert_string_equal(record.event->name, names[record.event->attr.config - 1]);
		done += 8 + record.body.left;
	}
	return (ssize_t)done;
}

TEST(a_recording_reads_back_whole_and_cut_anywhere)
{
	log__set_level(0, true);
	for (u64 seed = 0; seed < 4; seed++) {
		AUTO_BUF struct buf records = {}, file = {};
		ssize_t before = -1;

		write_recording(seed, &records, &file);
		for (size_t size = 0; size <= file.len; size++) {
			ssize_t got = read_back(&file, size, &records);

			assert_true(got >= before);
			before = got;
		}
		assert_int_equal(before, records.len);
	}
}

TEST(a_mapping_reads_back)
{
	const struct event event = { .attr = { .sample_type = FIELDS, .sample_id_all = 1 } };
	char too_long[70000] = {};

	memset(too_long, '/', sizeof(too_long) - 1);
	for (u64 seed = 1, round = 0; round < 200; round++) {
		AUTO_ARENA struct arena arena = {};
		AUTO_BUF struct buf out = {};
		struct mmap_record read,
			written = { 7,
				    8,
				    next_random(&seed) << 12,
				    next_random(&seed),
				    .path = round ? random_word(&arena, &seed) : too_long,
				    .in_kernel = round & 1,
				    .executable = round & 2 };
		struct record record;

		written.build_id = build_id__of(&seed, next_random(&seed) % 9);
		mmap_record__encode(&(struct record_maker){ &out, &event, .time = 1 }, &written);

		struct cursor stream = cursor__of(out.data, out.len);

		assert_true(record__read(&stream, &(struct event_list){}, &record) && !stream.left);
		assert_true(mmap_record__decode(&record, &read));
		assert_string_equal(read.path, round ? written.path : "//toolong");
		assert_true(read.start == written.start && read.size == written.size);
		assert_true(read.in_kernel == written.in_kernel &&
			    read.executable == written.executable);
		assert_memory_equal(&read.build_id, &written.build_id, sizeof(read.build_id));
	}
}

TEST(cached_probes_read_back)
{
	AUTO_PROBE_FILE struct probe_file written = {}, read = {};
	AUTO_BUF struct buf text = {};

	for (u64 seed = 1, i = 0; i < 200; i++) {
		struct cached_probe *probe =
			probe_file__get(&written, i & 1, random_word(&written.arena, &seed));

		for (u64 count = 1 + next_random(&seed) % 3; count--;)
			vec__push(&probe->definitions,
				  arena__printf(&written.arena, "p:g/e %s",
						random_word(&written.arena, &seed)));
	}
	probe_file__format(&written, &text);
	probe_file__parse(&read, buf__string(&text));
	assert_int_equal(read.all.len, written.all.len);
	vec__for_each(probe, &written.all) {
		const struct cached_probe *twin =
			probe_file__get(&read, probe->is_marker, probe->spec);

		assert_int_equal(twin->definitions.len, probe->definitions.len);
		for (size_t i = 0; i < probe->definitions.len; i++)
			assert_string_equal(twin->definitions.items[i],
					    probe->definitions.items[i]);
	}
}

TEST(an_index_that_is_cut_or_changed_anywhere_is_refused)
{
	AUTO_BUF struct buf block = {};
	struct name_index index;

	buf__add(&block, &(struct index_header){ INDEX_MAGIC, 0, 5, 1, 1, 1, 6 },
		 sizeof(index.header));
	buf__u64(&block, 12);
	buf__add(&block, &(struct instance){ .entry = 0x1000 }, sizeof(struct instance));
	buf__add(&block, &(struct indexed_function){ .name = 1, .count = 1 },
		 sizeof(struct indexed_function));
	buf__add(&block, "\0main", 6);
	name_index__set_checksum(&block);
	for (size_t at = 0; at < block.len; at++) {
		assert_false(name_index__open(&index, cursor__of(block.data, at), 5));
		for (int bit = 0; bit < 8; bit++) {
			block.data[at] ^= 1 << bit;
			assert_false(
				name_index__open(&index, cursor__of(block.data, block.len), 5));
			block.data[at] ^= 1 << bit;
		}
	}
	assert_true(name_index__open(&index, cursor__of(block.data, block.len), 5));
	assert_string_equal(index.names + index.functions->name, "main");
}

RUN_TESTS(T(a_recording_reads_back_whole_and_cut_anywhere), T(a_mapping_reads_back),
	  T(cached_probes_read_back), T(an_index_that_is_cut_or_changed_anywhere_is_refused))
