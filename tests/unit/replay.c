// SPDX-License-Identifier: GPL-2.0-or-later
/* Feeding recordings to consumers: handlers, typed fields, windows, and what is freed between them.
 */
#include "unit.h"

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "replay/replay.h"
#include "writer/compress.h"
#include "writer/writer.h"

#define SECOND 1000000000ULL
#define TRACEPOINT_ID 7
#define FORMAT                                                                   \
	"name: note\nID: 7\nformat:\n"                                           \
	"\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n\n" \
	"\tfield:short delta;\toffset:2;\tsize:2;\tsigned:1;\n"                  \
	"\tfield:__data_loc char[] text;\toffset:4;\tsize:4;\tsigned:0;\n"       \
	"\nprint fmt: \"%d\", REC->delta\n"

/* Writes a recording of one tracepoint, whose samples have a weight and a data source. */
struct maker {
	struct event_list events;
	struct writer writer;
	struct compressor compressor;
	bool compresses;
	struct buf records;
};

static void maker__open(struct maker *maker, int fd, bool is_pipe)
{
	struct tracing_source source = { "", "", .printk_formats = "" };
	struct event *event = event_list__add(
		&maker->events,
		&(struct perf_event_attr){ PERF_TYPE_TRACEPOINT, .config = TRACEPOINT_ID,
					   .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID |
							  PERF_SAMPLE_TIME | PERF_SAMPLE_RAW |
							  PERF_SAMPLE_WEIGHT_STRUCT |
							  PERF_SAMPLE_DATA_SRC,
					   .sample_id_all = 1 });

	event__set_name(event, "test:note");
	maker->writer =
		(struct writer){ { xstrdup("recording"), .fd = dup(fd) }, .is_pipe = is_pipe };
	vec__push(&source.tracepoints, { "test", FORMAT, NULL });
	tracing__encode(&source, &maker->writer.features[FEATURE_TRACING_DATA]);
	vec__free(&source.tracepoints);
	assert_ok(writer__begin(&maker->writer, &maker->events));
}

static void add_sample(struct maker *maker, u16 cpumode, s32 pid, u64 time, u32 raw_size)
{
	static const u8 raw[1020] = { TRACEPOINT_ID, 0, 0xfe, 0xff, 8, 0, 4, 0, 'h', 'i', '\n' };
	struct buf *out = &maker->records;
	size_t start = record__start(out, PERF_RECORD_SAMPLE, cpumode);

	buf__u64(out, 0x1010);
	buf__u64(out, (u64)pid << 32 | pid);
	buf__u64(out, time);
	buf__u32(out, raw_size);
	buf__add(out, raw, raw_size);
	buf__u64(out, 3ULL << 48 | 2ULL << 32 | 1);
	buf__u64(out, 0x42);
	record__finish(out, start);
}

static void add_task_record(struct maker *maker, u32 type, s32 pid, u64 time)
{
	const u64 words[] = { 1ULL << 32 | pid, 1ULL << 32 | pid, time, (u64)pid << 32 | pid,
			      time };
	size_t start = record__start(&maker->records, type, 0);

	buf__add(&maker->records, words, sizeof(words));
	record__finish(&maker->records, start);
}

static void add_mapping(struct maker *maker, u16 cpumode, s32 pid, const char *path)
{
	size_t start = maker->records.len;

	mmap_record__encode(
		&(struct record_maker){ &maker->records, maker->events.all.items[0], .time = 1 },
		&(struct mmap_record){ pid, pid, 0x1000, 0x1000, .path = path,
				       .executable = true });
	memcpy(maker->records.data + start + sizeof(u32), &cpumode, sizeof(cpumode));
}

static void write_records(struct maker *maker, bool ends_round)
{
	AUTO_BUF struct buf packed = {};
	struct buf *out = maker->compresses ? &packed : &maker->records;

	if (maker->compresses)
		assert_ok(compressor__add(&maker->compressor, 1, &maker->records, &packed));
	if (ends_round)
		record__finish(out, record__start(out, RECORD_FINISHED_ROUND, 0));
	assert_ok(writer__add(&maker->writer, out->data, out->len));
	maker->records.len = 0;
}

static void maker__close(struct maker *maker)
{
	write_records(maker, false);
	assert_ok(writer__finish(&maker->writer));
	writer__close(&maker->writer);
	compressor__free(&maker->compressor);
	event_list__free(&maker->events);
	buf__free(&maker->records);
}

struct reader {
	struct session session;
	struct buf text;
	u64 samples, last_time;
	size_t most_segments, most_threads;
};

static void reader__close(struct reader *reader)
{
	session__close(&reader->session);
	buf__free(&reader->text);
}

#define AUTO_READER GUARD(reader__close)

static struct error *replay_fd(struct reader *reader, int fd, struct handler handler,
			       unsigned int needs)
{
	static struct global_options globals = { .buildid_dir = "/no/such/cache" };
	AUTO_FREE char *path = xasprintf("/proc/self/fd/%d", fd);

	TRY(session__open(&reader->session, &(struct session_options){ .globals = &globals,
								       .input = path,
								       .in_windows = true }));
	return replay__run(
		&reader->session,
		(struct consumer){ reader, (struct handler[]){ handler, {} }, .needs = needs });
}

static struct error *describe(void *state, const struct hit *hit)
{
	struct reader *reader = state;
	const struct sample *sample = &hit->sample;

	hit__text(hit, 0, &reader->text);
	buf__printf(&reader->text, " %" PRId64 " %" PRIu64 " %u %u %#" PRIx64,
		    (s64)hit__number(hit, 1), sample->weight, sample->weight2, sample->weight3,
		    sample->data_source);
	return NULL;
}

static struct error *replay_one(struct reader *reader, u32 raw_size, struct handler handler,
				unsigned int needs)
{
	AUTO_CLOSE int fd = memfd_create("recording", 0);
	struct maker maker = {};

	maker__open(&maker, fd, false);
	add_sample(&maker, PERF_RECORD_MISC_USER, 5, 1, raw_size);
	maker__close(&maker);
	return replay_fd(reader, fd, handler, needs);
}

#define DESCRIBE(name, ...)                \
	((struct handler){ name, describe, \
			   .fields = { __VA_ARGS__, { "delta", .type = NUMBER_FIELD } } })

TEST(a_handler_gets_typed_fields_the_weight_and_the_data_source)
{
	AUTO_READER struct reader reader = {};

	assert_ok(replay_one(&reader, 12, DESCRIBE("test:n*", { "text", .type = TEXT_FIELD }),
			     NEEDS_TIME));
	assert_string_equal(buf__string(&reader.text), "hi\\x0a -2 1 2 3 0x42");
}

TEST(what_a_consumer_needs_and_the_recording_lacks_is_an_error)
{
	const struct {
		struct handler handler;
		u32 raw_size, needs;
		const char *message;
	} cases[] = {
		{ DESCRIBE("test:other", { "text", .type = TEXT_FIELD }), 12, 0,
		  "no event test:other" },
		{ DESCRIBE("test:note", { "txet", .type = TEXT_FIELD }), 12, 0, "no field 'txet'" },
		{ DESCRIBE("test:note", { "text", .type = NUMBER_FIELD }), 12, 0,
		  "is not a number" },
		{ DESCRIBE("test:note", { "delta", .type = TEXT_FIELD }), 12, 0, "is not text" },
		{ DESCRIBE("test:note", { "text", .type = TEXT_FIELD }), 4, 0,
		  "too short for its fields" },
		{ DESCRIBE("test:note", { "text", .type = TEXT_FIELD }), 12, NEEDS_CPU,
		  "have no CPU" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		AUTO_READER struct reader reader = {};

		assert_error(
			replay_one(&reader, cases[i].raw_size, cases[i].handler, cases[i].needs),
			cases[i].message);
		assert_int_equal(reader.text.len, 0);
	}
}

TEST(an_optional_handler_may_have_no_event)
{
	AUTO_READER struct reader reader = {};

	assert_ok(replay_one(&reader, 12,
			     (struct handler){ "test:other", describe, .is_optional = true }, 0));
	assert_int_equal(reader.text.len, 0);
}

static struct error *check_order(void *state, const struct hit *hit)
{
	struct reader *reader = state;

	assert_true(hit->sample.time > reader->last_time);
	reader->last_time = hit->sample.time;
	reader->samples++;
	reader->most_segments = max(reader->most_segments, reader->session.recording.segments.len);
	reader->most_threads = max(reader->most_threads, hit->threads->by_tid.len);
	return NULL;
}

#define ROUNDS 70
#define ROUND_SAMPLES 1000ULL

/* 70 MB from two CPUs, one of which is drained a round later than the other. */
static void write_rounds(int fd, bool is_pipe, bool compresses, bool has_rounds)
{
	struct maker maker = { .compresses = compresses };

	maker__open(&maker, fd, is_pipe);
	for (u64 round = 1; round <= ROUNDS; round++) {
		for (u64 cpu = 0; cpu < 2; cpu++)
			for (u64 i = 0; i < ROUND_SAMPLES; i += 2)
				add_sample(&maker, PERF_RECORD_MISC_USER, 5,
					   (round + 1 - cpu) * ROUND_SAMPLES + i + cpu, 1020);
		write_records(&maker, has_rounds);
	}
	maker__close(&maker);
}

/* Returns how many segments were mapped at most. */
static size_t replay_rounds(bool is_pipe, bool compresses, bool has_rounds)
{
	AUTO_READER struct reader reader = {};
	int ends[2], status = 0;

	if (!is_pipe) {
		write_rounds(ends[0] = memfd_create("recording", 0), false, compresses, has_rounds);
	} else if (assert_int_equal(pipe(ends), 0), fork()) {
		close(ends[1]);
	} else {
		write_rounds(ends[1], true, compresses, has_rounds);
		_exit(0);
	}
	assert_ok(replay_fd(&reader, ends[0], (struct handler){ ANY_SAMPLE, .handle = check_order },
			    0));
	close(ends[0]);
	wait(&status);
	assert_int_equal(status, 0);
	assert_int_equal(reader.samples, ROUNDS * ROUND_SAMPLES);
	return reader.most_segments;
}

TEST(pipes_and_compressed_records_are_replayed_in_order_a_few_segments_at_a_time)
{
	assert_in_range(replay_rounds(true, false, true), 2, 3);
	assert_in_range(replay_rounds(false, true, true), 2, 4);
	assert_in_range(replay_rounds(true, true, true), 2, 4);
}

TEST(a_stream_without_rounds_is_still_sorted)
{
	assert_in_range(replay_rounds(true, false, false), 8, 10);
}

static struct error *load_program(void *state, const struct hit *hit)
{
	struct reader *reader = state;
	struct dso *program = threads__get(hit->threads, 6, 6)->space->program;

	if (!reader->samples++) {
		dso__load(program, &reader->session.machine.dsos.context);
		assert_non_null(program->binary);
	}
	return NULL;
}

/* Process 6 maps a file that is opened at once, and whose recorded build-id comes 40 MB later. */
static struct error *replay_late_build_id(struct reader *reader, s32 sampled_pid)
{
	AUTO_CLOSE int fd = memfd_create("recording", 0);
	struct maker maker = {};

	maker__open(&maker, fd, true);
	add_mapping(&maker, PERF_RECORD_MISC_USER, 6, "/proc/self/exe");
	maker.compresses = true;
	for (u64 time = 2; time < 40000; time++) {
		add_sample(&maker, PERF_RECORD_MISC_USER, sampled_pid, time, 1020);
		if (time % 1000 == 0)
			write_records(&maker, true);
	}
	build_id_record__encode(&maker.records,
				&(struct build_id_record){ { .size = 20, .bytes = { 1 } },
							   "/proc/self/exe",
							   .cpumode = PERF_RECORD_MISC_USER });
	maker__close(&maker);
	return replay_fd(reader, fd, (struct handler){ ANY_SAMPLE, .handle = load_program }, 0);
}

TEST(a_late_build_id_replaces_a_file_that_was_opened_unless_samples_were_resolved_in_it)
{
	AUTO_READER struct reader unsampled = {}, sampled = {};

	assert_ok(replay_late_build_id(&unsampled, 5));

	const struct dso *program =
		threads__get(&unsampled.session.machine.threads, 6, 6)->space->program;

	assert_false(program->loaded);
	assert_int_equal(*program->id.bytes, 1);
	assert_error(replay_late_build_id(&sampled, 6), "only after its samples");
}

TEST(dead_processes_are_freed_as_the_replay_goes_on)
{
	AUTO_CLOSE int fd = memfd_create("recording", 0);
	AUTO_READER struct reader reader = {};
	struct maker maker = {};

	maker__open(&maker, fd, false);
	add_mapping(&maker, PERF_RECORD_MISC_USER, 1, "/no/such/file");
	for (s32 pid = 2; pid < 50002; pid++) {
		add_task_record(&maker, PERF_RECORD_FORK, pid, pid * SECOND);
		add_sample(&maker, PERF_RECORD_MISC_USER, pid, pid * SECOND + 1, 12);
		add_task_record(&maker, PERF_RECORD_EXIT, pid, pid * SECOND + 2);
	}
	maker__close(&maker);
	assert_ok(replay_fd(&reader, fd, (struct handler){ ANY_SAMPLE, .handle = check_order }, 0));
	assert_int_equal(reader.samples, 50000);
	assert_in_range(reader.most_threads, 2, MACHINE_WINDOW_SIZE);
}

static struct error *name_dso(void *state, const struct hit *hit)
{
	struct reader *reader = state;
	const struct dso *dso = locations__dso(&reader->session.locations, hit->location);

	buf__printf(&reader->text, "%c %s\n", dso->level, dso->short_name);
	return NULL;
}

TEST(each_guest_has_mappings_of_its_own)
{
	AUTO_CLOSE int fd = memfd_create("recording", 0);
	AUTO_READER struct reader reader = {};
	struct maker maker = {};

	maker__open(&maker, fd, false);
	add_mapping(&maker, PERF_RECORD_MISC_USER, 5, "/no/qemu");
	add_mapping(&maker, PERF_RECORD_MISC_GUEST_KERNEL, 0, "[guest.kernel.kallsyms]_text");
	add_mapping(&maker, PERF_RECORD_MISC_GUEST_KERNEL, 6, "[guest.kernel.kallsyms.6]_text");
	add_mapping(&maker, PERF_RECORD_MISC_GUEST_USER, 5, "/bin/sh");
	add_sample(&maker, PERF_RECORD_MISC_USER, 5, 2, 12);
	add_sample(&maker, PERF_RECORD_MISC_GUEST_KERNEL, 5, 3, 12);
	add_sample(&maker, PERF_RECORD_MISC_GUEST_KERNEL, 6, 4, 12);
	add_sample(&maker, PERF_RECORD_MISC_KERNEL, 5, 5, 12);
	/* The pid of a sample that the host took says nothing of the guest's process. */
	add_sample(&maker, PERF_RECORD_MISC_GUEST_USER, 5, 6, 12);
	maker__close(&maker);
	assert_ok(replay_fd(&reader, fd, (struct handler){ ANY_SAMPLE, .handle = name_dso }, 0));
	assert_string_equal(buf__string(&reader.text),
			    ". qemu\ng [guest.kernel.kallsyms]\ng [guest.kernel.kallsyms.6]\n"
			    "k [unknown]\nu [unknown]\n");
}

TEST(a_sample_from_a_counter_inside_a_guest_has_that_guest_s_process)
{
	static const u64 index[] = { 1, 77, 0, 0, 0, 9, 0 }; /* counter 77 is in guest 9 */
	GUARD(machine__free) struct machine machine = {};
	AUTO_BUF struct buf bytes = {};
	struct map_cache cache = {};
	struct record record;

	machine__apply(&machine, &(struct record){ RECORD_ID_INDEX,
						   .body = cursor__of(index, sizeof(index)) });
	mmap_record__encode(&(struct record_maker){ &bytes, .event = &(struct event){} },
			    &(struct mmap_record){ 5, 5, 0x1000, 0x1000, .path = "/bin/sh" });
	assert_true(record__read((struct cursor[]){ cursor__of(bytes.data, bytes.len) },
				 &(struct event_list){}, &record));
	record.misc = PERF_RECORD_MISC_GUEST_USER;
	record.id = 77;
	assert_true(machine__apply(&machine, &record));
	assert_int_equal(machine.threads.by_tid.len, 0);

	struct map_snapshot maps = machine__snapshot(&machine, NULL);

	machine__add_guest_maps(&machine, 77, &(struct sample){ .pid = 5, .tid = 5 }, &maps);

	const struct map *map =
		map_snapshot__find(&maps, &cache, PERF_RECORD_MISC_GUEST_USER, 0x1010);

	assert_non_null(map);
	dso__load(map->dso, &machine.dsos.context);
	assert_string_equal(map->dso->key.path, "/bin/sh");
	assert_null(map->dso->binary);
}

RUN_TESTS(T(a_handler_gets_typed_fields_the_weight_and_the_data_source),
	  T(what_a_consumer_needs_and_the_recording_lacks_is_an_error),
	  T(an_optional_handler_may_have_no_event),
	  T(pipes_and_compressed_records_are_replayed_in_order_a_few_segments_at_a_time),
	  T(a_stream_without_rounds_is_still_sorted),
	  T(a_late_build_id_replaces_a_file_that_was_opened_unless_samples_were_resolved_in_it),
	  T(dead_processes_are_freed_as_the_replay_goes_on), T(each_guest_has_mappings_of_its_own),
	  T(a_sample_from_a_counter_inside_a_guest_has_that_guest_s_process))
