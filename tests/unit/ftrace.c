// SPDX-License-Identifier: GPL-2.0-or-later
/* The parts of kperf ftrace that the guests' kernels do not reach at will, on files in their place.
 */
#include "unit.h"

#include <ftw.h>
#include <stdio.h>

#include "ftrace/histogram.h"
#include "ftrace/layout.h"
#include "io/file.h"

#define PAGE 256
#define ENTRY_ID 11
#define RETURN_ID 10
#define FORMAT(name, id, more)                                                   \
	"name: " name "\nID: " id "\nformat:\n"                                  \
	"\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n\n" \
	"\tfield:unsigned long func;\toffset:8;\tsize:8;\tsigned:0;\n"           \
	"\tfield:int depth;\toffset:16;\tsize:4;\tsigned:1;\n" more "\nprint fmt: \"\"\n"

static char root_path[] = "/tmp/kperf-ftrace-XXXXXX";
static const struct tracefs root = { root_path };

static void put_file(const char *name, const void *bytes, size_t size)
{
	AUTO_ARENA struct arena arena = {};
	const char *path = arena__printf(&arena, "%s/%s", root_path, name);

	assert_ok(file__make_directories(path__directory(&arena, path), 0700));

	FILE *file = fopen(path, "w");

	assert_non_null(file);
	assert_int_equal(fwrite(bytes, 1, size, file), size);
	fclose(file);
}

static void put_text(const char *name, const char *text)
{
	put_file(name, text, strlen(text));
}

/* A page of @words, after a loss of @lost records if that is not 0. */
static void add_page(struct buf *pages, u64 time, u64 lost, const u32 *words, size_t count)
{
	buf__u64(pages, time);
	buf__u64(pages, count * 4 | (lost ? 3ULL << 30 : 0));
	buf__add(pages, words, count * 4);
	buf__u64(pages, lost);
	buf__fill(pages, 0, PAGE - pages->len % PAGE);
}

#define ADD_PAGE(pages, time, lost, ...) \
	add_page(pages, time, lost, (u32[]){ __VA_ARGS__ }, ARRAY_SIZE(((u32[]){ __VA_ARGS__ })))
#define HEADER(type, delta) ((type) | (delta) << 5)

/* "TIME:FIRST_WORD/SIZE" for each record up to @until, and "TIME-END:lost N" for a loss. */
static const char *read_records(struct ftrace_buffers *buffers, u64 until, struct buf *text)
{
	const struct raw_record *record;

	text->len = 0;
	assert_ok(ftrace_buffers__refill(buffers));
	while (!failed(ftrace_buffers__next(buffers, until, &record))) {
		if (!record)
			return buf__string(text);

		struct cursor bytes = record->bytes;

		if (record->gap_end)
			buf__printf(text, "%" PRIu64 "-%" PRIu64 ":lost %" PRIu64 " ", record->time,
				    record->gap_end, record->lost);
		else
			buf__printf(text, "%" PRIu64 ":%u/%zu ", record->time, cursor__u32(&bytes),
				    record->bytes.left);
	}
	return "failed";
}

TEST(records_of_all_cpus_come_in_time_order)
{
	GUARD(ftrace_buffers__close) struct ftrace_buffers buffers = {};
	AUTO_BUF struct buf first = {}, second = {}, third = {}, text = {};

	/* A short record, a discarded one, a long one, and the end of the page. */
	ADD_PAGE(&first, 100, 0, HEADER(1, 5), 1, HEADER(29, 2), 8, 0, HEADER(0, 3), 12, 2, 0,
		 HEADER(29, 0), 99);
	ADD_PAGE(&first, 300, 7, HEADER(1, 0), 3);
	/* An extended delta, and an absolute time. */
	ADD_PAGE(&second, 107, 0, HEADER(1, 0), 4, HEADER(1, 93), 5, HEADER(30, 1), 1, HEADER(1, 0),
		 6, HEADER(31, 9), 2, HEADER(1, 1), 7);
	/* The second record is cut off. */
	ADD_PAGE(&third, 1 << 30, 0, HEADER(1, 0), 8, HEADER(5, 0), 0);
	put_text("events/header_page", "\tfield: char data;\toffset:16;\tsize:240;\tsigned:0;\n");
	put_file("per_cpu/cpu0/trace_pipe_raw", first.data, first.len);
	put_file("per_cpu/cpu1/trace_pipe_raw", second.data, second.len);
	put_file("per_cpu/cpu2/trace_pipe_raw", third.data, third.len);
	assert_ok(ftrace_buffers__open(&buffers, &root, &(int_vec){ (int[]){ 2, 1, 0 }, 3, 3 }));
	assert_string_equal(read_records(&buffers, 200, &text),
			    "105:1/4 107:4/4 110:2/8 110-300:lost 7 200:5/4 ");
	assert_string_equal(read_records(&buffers, 1 << 29, &text),
			    "300:3/4 134217929:6/4 268435466:7/4 ");
	assert_string_equal(read_records(&buffers, UINT64_MAX, &text), "failed");
}

struct graph {
	struct ftrace_options options;
	struct ftrace_formats formats;
	struct ftrace_tasks tasks;
	struct ftrace_calls calls;
	struct ftrace_call call;
};

static void graph__open(struct graph *graph)
{
	put_text("events/ftrace/funcgraph_entry/format", FORMAT("funcgraph_entry", "11", ""));
	put_text("events/ftrace/funcgraph_exit/format", FORMAT("funcgraph_exit", "10", ""));
	assert_ok(ftrace_formats__read(&graph->formats, &root, FTRACE_ENTRY));
	assert_ok(ftrace_formats__read(&graph->formats, &root, FTRACE_RETURN));
	graph->calls = (struct ftrace_calls){ &graph->options, .tasks = &graph->tasks };
}

static void graph__close(struct graph *graph)
{
	ftrace_calls__free(&graph->calls);
	ftrace_tasks__free(&graph->tasks);
	ftrace_formats__free(&graph->formats);
}

/* Returns the duration of a whole call, or 0. */
static u64 add(struct graph *graph, u64 time, int cpu, u32 pid, u32 id, u32 address, u32 depth)
{
	u32 words[] = { id, pid, address, 0, depth };
	struct raw_record raw = { time, cpu, .bytes = cursor__of(words, sizeof(words)) };
	struct ftrace_record record;

	ftrace_formats__decode(&graph->formats, &raw, &record);
	return ftrace_calls__add(&graph->calls, &record, &graph->call) && graph->call.is_whole ?
		       graph->call.duration :
		       0;
}

TEST(calls_are_paired_by_task_and_each_cpu_has_its_own_idle_task)
{
	GUARD(graph__close) struct graph graph = {};

	graph__open(&graph);
	add(&graph, 10, 0, 0, ENTRY_ID, 1, 0);
	add(&graph, 11, 1, 0, ENTRY_ID, 1, 0);
	add(&graph, 12, 0, 7, ENTRY_ID, 1, 0);
	/* Its return is not seen. */
	add(&graph, 13, 0, 7, ENTRY_ID, 2, 1);
	assert_int_equal(add(&graph, 20, 0, 0, RETURN_ID, 1, 0), 10);
	assert_int_equal(add(&graph, 31, 1, 0, RETURN_ID, 1, 0), 20);
	assert_int_equal(add(&graph, 42, 1, 7, RETURN_ID, 1, 0), 30);
	assert_int_equal(add(&graph, 50, 1, 7, RETURN_ID, 1, 0), 0);
	assert_int_equal(graph.calls.entered - graph.calls.whole, 1);
}

TEST(no_call_is_paired_across_a_loss_on_any_cpu)
{
	GUARD(graph__close) struct graph graph = {};

	graph__open(&graph);
	add(&graph, 10, 0, 7, ENTRY_ID, 1, 0);
	ftrace_calls__note_loss(&graph.calls, &(struct raw_record){ 20, 1, .gap_end = 50 });
	add(&graph, 30, 0, 8, ENTRY_ID, 1, 0);
	add(&graph, 55, 0, 9, ENTRY_ID, 1, 0);
	assert_int_equal(add(&graph, 60, 0, 7, RETURN_ID, 1, 0), 0);
	assert_int_equal(add(&graph, 61, 0, 8, RETURN_ID, 1, 0), 0);
	assert_int_equal(add(&graph, 62, 0, 9, RETURN_ID, 1, 0), 7);
	assert_int_equal(graph.calls.broken, 2);
}

static void assert_line(struct graph_options graph, struct graph_line line, const char *expected)
{
	AUTO_BUF struct buf out = {};
	struct ftrace_options options = { .target.online = { (int[]){ 0, 15 }, 2, 2 },
					  .graph = graph };

	line.function = &(struct ftrace_function){ .title = "f" };
	line.call.is_whole = true;
	ftrace_layout__graph_line(&(struct ftrace_layout){ &options, &out }, &line);
	assert_string_equal(buf__string(&out), expected);
}

TEST(a_line_has_the_mark_of_its_duration_and_its_return_value)
{
	const struct graph_options plain = {}, value = { .retval = true },
				   hex = { .retval_hex = true };

	assert_line(plain, (struct graph_line){ LINE_LEAF, .call.duration = 10000 },
		    "  0)   10.000 us   |  f();\n");
	assert_line(plain, (struct graph_line){ LINE_LEAF, .call.duration = 123456789 },
		    "  0) @ 123456.7 us |  f();\n");
	assert_line(plain, (struct graph_line){ LINE_CLOSING, .call.duration = 12000000000 },
		    "  0) $ 12000000 us |  }\n");
	assert_line(value, (struct graph_line){ LINE_LEAF, .value = 0xffffffea },
		    "  0)   0.000 us    |  f(); /* = -22 */\n");
	assert_line(value, (struct graph_line){ LINE_CLOSING, .value = 16 },
		    "  0)   0.000 us    |  } /* f = 0x10 */\n");
	assert_line(hex, (struct graph_line){ LINE_LEAF, .value = 0xffffffea },
		    "  0)   0.000 us    |  f(); /* = 0xffffffea */\n");
}

/* The start of the bucket that a duration falls into. */
static u64 bucket_of(struct duration_histogram wanted, u64 duration)
{
	AUTO_DURATION_HISTOGRAM struct duration_histogram histogram = wanted;
	size_t bucket = 0;

	assert_ok(duration_histogram__init(&histogram));
	duration_histogram__add(&histogram, duration);
	while (!histogram.counts.items[bucket])
		bucket++;
	return histogram.starts.items[bucket];
}

TEST(a_bucket_holds_what_its_label_says)
{
	const struct duration_histogram powers = {}, fine = { .in_nanoseconds = true },
					linear = { .width = 30, .low = 100, .high = 200 };

	assert_int_equal(bucket_of(powers, 999), 0);
	assert_int_equal(bucket_of(powers, 999999), 512000);
	assert_int_equal(bucket_of(powers, 2000000), 2000000);
	assert_int_equal(bucket_of(powers, UINT64_MAX), 1000000000);
	assert_int_equal(bucket_of(fine, 999), 512);
	assert_int_equal(bucket_of(linear, 99999), 0);
	assert_int_equal(bucket_of(linear, 199999), 190000);
	assert_int_equal(bucket_of(linear, 200000), 200000);
}

static int remove_one(const char *path, const struct stat *st UNUSED, int kind UNUSED,
		      struct FTW *walk UNUSED)
{
	return remove(path);
}

static int make_root(void **state UNUSED)
{
	return !mkdtemp(root_path);
}

static int remove_root(void **state UNUSED)
{
	return nftw(root_path, remove_one, 8, FTW_DEPTH | FTW_PHYS);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		T(records_of_all_cpus_come_in_time_order),
		T(calls_are_paired_by_task_and_each_cpu_has_its_own_idle_task),
		T(no_call_is_paired_across_a_loss_on_any_cpu),
		T(a_line_has_the_mark_of_its_duration_and_its_return_value),
		T(a_bucket_holds_what_its_label_says),
	};

	return cmocka_run_group_tests(tests, make_root, remove_root);
}
