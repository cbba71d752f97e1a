// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>

#include "base/pool.h"
#include "base/suggest.h"
#include "base/text.h"
#include "bench/epoll.h"
#include "bench/futex.h"
#include "bench/layouts.h"
#include "bench/mem.h"
#include "bench/sched.h"
#include "bench/syscall.h"
#include "bench/uprobe.h"
#include "builtin.h"
#include "io/log.h"
#include "output/stdout.h"

#define SECOND 1000000000ULL
#define QUICK_DIVISOR 100

/* What holds for every benchmark. Each level of the command gets a copy from the one above. */
struct common {
	enum bench_format format;
	u64 repeat; /* 0 for the benchmark's default */
	bool quick;
	bool is_one_of_all;
	/* For "all": the command above it, and what that can run. */
	const struct invocation *above;
	const struct syntax *syntax;
};

/* A benchmark's own options have the letters f and r. */
#define OUTPUT_OPTIONS(common, format_letter, repeat_letter)                                  \
	OPT_GROUP(OPT_ENUM(format_letter, "format", &(common)->format,                        \
			   VALUES("default", "simple", "json"), "how to print the results"),  \
		  OPT_CALLBACK(repeat_letter, "repeat", parse_repeat, &(common)->repeat, "n", \
			       "run each benchmark n times, and show the mean"))

#define RUNTIME_OPTION(runtime)                                      \
	OPT_CALLBACK('r', "runtime", parse_runtime, runtime, "time", \
		     "how long to run: seconds, or a time such as 200ms")

static struct error *parse_repeat(void *value, const char *text)
{
	u64 *repeat = value;

	if (!text__to_u64(text, repeat) || !*repeat)
		return error__usage("option --repeat takes a whole number from 1 up, not '%s'",
				    text);
	return NULL;
}

static struct error *parse_runtime(void *value, const char *text)
{
	AUTO_FREE char *seconds = xasprintf("%ss", text);
	u64 *runtime = value;

	if ((!text__to_duration(text, runtime) && !text__to_duration(seconds, runtime)) ||
	    !*runtime || *runtime > INT64_MAX)
		return error__usage(
			"option --runtime takes whole seconds or a time such as 200ms, not '%s'",
			text);
	return NULL;
}

/* There is none while a command is only asked for its help. */
static struct common inherit(const struct invocation *invocation)
{
	return invocation->parent ? *(const struct common *)invocation->parent : (struct common){};
}

/* The default for a number of loops or a run time. */
static u64 length(const struct invocation *invocation, u64 full)
{
	return inherit(invocation).quick ? max(full / QUICK_DIVISOR, 1) : full;
}

/* Such as "sched/pipe". The caller frees it. */
static char *full_name(const struct invocation *invocation)
{
	char *name = xstrdup(strchr(invocation->name, ' ') + 1);

	*strchrnul(name, ' ') = '/';
	return name;
}

/* One benchmark's command line. The members after the gap start zeroed. */
struct request {
	const struct invocation *invocation;
	const struct option *options;

	struct common common;
};

/* A number may be 0 only if that is its default. */
static struct error *parse(struct request *request)
{
	AUTO_FREE char *usage = xasprintf("kperf %s [OPTIONS]", request->invocation->name);
	const struct option options[] = {
		{ .type = OPTION_GROUP, .value = (void *)request->options },
		OUTPUT_OPTIONS(&request->common, 0, 0),
		{},
	};
	AUTO_VEC option_vec rows = {};
	AUTO_VEC int_vec least = {};

	request->common = inherit(request->invocation);
	options__flatten(request->options, &rows);
	vec__for_each(row, &rows)
		vec__push(&least, (*row)->type == OPTION_NUMBER && *(u64 *)(*row)->value);
	TRY(command__parse(request->invocation, SYNTAX(usage, options)));
	for (size_t i = 0; i < rows.len; i++) {
		const u64 *number =
			rows.items[i]->type == OPTION_NUMBER ? rows.items[i]->value : NULL;

		if (number && (*number < (u64)least.items[i] || *number > INT32_MAX))
			return error__usage(
				"option --%s takes a number from %d to %d, not %" PRIu64,
				rows.items[i]->name, least.items[i], INT32_MAX, *number);
	}
	return NULL;
}

static struct error *print_title(const struct request *request)
{
	AUTO_FREE char *name = full_name(request->invocation);
	AUTO_BUF struct buf out = {};

	if (request->common.is_one_of_all && request->common.format != BENCH_FORMAT_JSON)
		buf__printf(&out, "# Running %s benchmark...\n", name);
	else if (request->common.format == BENCH_FORMAT_DEFAULT)
		buf__printf(&out, "# Running '%s' benchmark:\n", name);
	return buf__flush(&out);
}

static void print_options(struct json *json, const struct option *table)
{
	AUTO_VEC option_vec rows = {};

	options__flatten(table, &rows);
	json__begin_object(json, "options");
	vec__for_each(row, &rows) {
		const struct option *option = *row;

		if (option->type == OPTION_NUMBER && option->given && !*option->given &&
		    !*(u64 *)option->value)
			json__null(json, option->name);
		else if (option->type == OPTION_FLAG)
			json__bool(json, option->name, *(bool *)option->value);
		else if (option->type == OPTION_NUMBER)
			json__u64(json, option->name, *(u64 *)option->value);
		else if (option->type == OPTION_STRING)
			json__string(json, option->name, *(const char **)option->value);
		else if (option->callback == parse_runtime)
			json__seconds(json, option->name, *(u64 *)option->value);
	}
	json__end_object(json);
}

static struct error *print_runs(const struct request *request, const struct benchmark *benchmark,
				void *bench)
{
	AUTO_FREE char *name = full_name(request->invocation);
	AUTO_BENCH_REPORT struct bench_report report = { request->common.format,
							 .runs = request->common.repeat		 ?:
									 benchmark->default_runs ?:
									 1 };

	bench_report__begin(&report, name);
	print_options(&report.json, request->options);
	return bench_report__run(&report, benchmark, bench);
}

static struct error *run(const struct request *request, const struct benchmark *benchmark,
			 void *bench)
{
	return print_title(request) ?: print_runs(request, benchmark, bench);
}

/* For a benchmark whose options need no further check. */
static struct error *parse_and_run(const struct invocation *invocation,
				   const struct option *options, const struct benchmark *benchmark,
				   void *bench)
{
	struct request request = { invocation, .options = options };

	return parse(&request) ?: run(&request, benchmark, bench);
}

static struct error *cmd_pipe(const struct invocation *invocation)
{
	struct sched_bench bench = { length(invocation, 1000000), .write_size = 4 };
	const char *cgroups = NULL;
	const struct option options[] = {
		OPT_NUMBER('l', "loop", &bench.loops, "n", "the round trips (default: 1000000)"),
		OPT_NUMBER('s', "write-size", &bench.write_size, "bytes",
			   "the size of a message (default: 4)"),
		OPT_FLAG('T', "threaded", &bench.threads, "use threads, not processes"),
		OPT_FLAG('n', "nonblocking", &bench.nonblocking, "wait in epoll_wait, not in read"),
		OPT_STRING('G', "cgroups", &cgroups, "first,second",
			   "put the two tasks in these cgroups"),
		{},
	};
	struct request request = { invocation, .options = options };

	TRY(parse(&request));

	AUTO_FREE char *names = xstrdup(cgroups ?: ",");
	char *second = names;

	bench.cgroups[0] = strsep(&second, ",");
	bench.cgroups[1] = second;
	if (!second || strchr(second, ','))
		return error__usage("option --cgroups takes two names with a comma, not '%s'",
				    cgroups);
	return run(&request, &sched_pipe_benchmark, &bench);
}

static struct error *cmd_messaging(const struct invocation *invocation)
{
	struct sched_bench bench = { length(invocation, 100), .groups = length(invocation, 10) };
	const struct option options[] = {
		OPT_NUMBER('g', "group", &bench.groups, "n",
			   "the groups of 40 tasks (default: 10)"),
		OPT_NUMBER('l', "nr_loops", &bench.loops, "n",
			   "the messages from each sender to each receiver (default: 100)"),
		OPT_FLAG('p', "pipe", &bench.pipes, "use pipes, not sockets"),
		OPT_FLAG('t', "thread", &bench.threads, "use threads, not processes"),
		{},
	};

	return parse_and_run(invocation, options, &sched_messaging_benchmark, &bench);
}

static struct error *run_syscall(const struct invocation *invocation, enum bench_syscall call,
				 u64 loops)
{
	struct syscall_bench bench = { call, length(invocation, loops) };
	const struct option options[] = {
		OPT_NUMBER('l', "loop", &bench.loops, "n", "the number of calls"),
		{},
	};

	return parse_and_run(invocation, options, &syscall_benchmark, &bench);
}

static struct error *cmd_getppid(const struct invocation *invocation)
{
	return run_syscall(invocation, BENCH_GETPPID, 10000000);
}

static struct error *cmd_getpgid(const struct invocation *invocation)
{
	return run_syscall(invocation, BENCH_GETPGID, 10000000);
}

static struct error *cmd_fork(const struct invocation *invocation)
{
	return run_syscall(invocation, BENCH_FORK, 10000);
}

static struct error *cmd_execve(const struct invocation *invocation)
{
	return run_syscall(invocation, BENCH_EXECVE, 10000);
}

static struct error *list_functions(const struct mem_function *function)
{
	AUTO_BUF struct buf out = {};

	buf__puts(&out, "Available functions:\n");
	for (; function->name; function++)
		buf__printf(&out, "\t%s ... %s\n", function->name, function->description);
	return buf__flush(&out);
}

static struct error *check_function(const struct mem_function *functions, const char *name)
{
	struct suggestions near = { .typed = name };

	for (const struct mem_function *function = functions; function->name; function++)
		if (streq(name, "all") || streq(name, function->name))
			return NULL;
	for (; functions->name; functions++)
		suggestions__consider(&near, functions->name);
	return suggestions__offer(
		&near, "", error__usage("there is no function '%s' (-f help lists them)", name));
}

static struct error *parse_sizes(struct mem_bench *bench, const char *chunk, const char *page)
{
	if (!text__to_size(bench->size_text ?: "", &bench->size) || !bench->size)
		return error__usage("option --size takes a size such as 64KB or 1GB, not '%s'",
				    bench->size_text ?: "");
	if (chunk && (!text__to_size(chunk, &bench->chunk_size) || bench->chunk_size > bench->size))
		return error__usage(
			"option --chunk takes a size up to that of the buffer, not '%s'", chunk);
	if (page &&
	    (!text__to_size(page, &bench->page_size) || bench->page_size < 4096 ||
	     bench->page_size > (1ULL << 30) || __builtin_popcountll(bench->page_size) != 1))
		return error__usage("option --page takes a size such as 4KB, 2MB or 1GB, not '%s'",
				    page);
	return NULL;
}

static struct error *run_mem(const struct invocation *invocation, bool copies)
{
	const struct mem_function *functions = copies ? mem_copy_functions : mem_fill_functions;
	struct mem_bench bench = { functions, copies, "1MB", .loops = 1 };
	const char *name = NULL, *chunk = NULL, *page = NULL;
	const struct option options[] = {
		OPT_STRING('s', "size", &bench.size_text, "size",
			   "the size of a buffer, in B, KB, MB, GB or TB (default: 1MB)"),
		OPT_STRING('f', "function", &name, "name",
			   "the function to measure; 'help' lists them (default: all)",
			   .values = VALUES("all", "help", "default")),
		OPT_NUMBER('l', "nr_loops", &bench.loops, "n", "the passes over it (default: 1)"),
		OPT_STRING('k', "chunk", &chunk, "size", "how much each call does (default: all)"),
		OPT_STRING('p', "page", &page, "size", "the size of the buffers' pages",
			   .values = VALUES("4KB", "2MB", "1GB")),
		OPT_FLAG('c', "cycles", &bench.cycles, "count cycles, not time"),
		{},
	};
	struct request request = { invocation, .options = options };

	TRY(parse(&request) ?: parse_sizes(&bench, chunk, page));

	const char *wanted = name ?: "all";

	if (streq(wanted, "help"))
		return list_functions(functions);
	TRY(check_function(functions, wanted) ?: print_title(&request));
	for (; (name = bench.function->name); bench.function++)
		if (streq(wanted, "all") || streq(wanted, name))
			TRY(print_runs(&request, &mem_benchmark, &bench));
	return NULL;
}

static struct error *cmd_memcpy(const struct invocation *invocation)
{
	return run_mem(invocation, true);
}

static struct error *cmd_memset(const struct invocation *invocation)
{
	return run_mem(invocation, false);
}

#define FUTEX_OPTIONS(bench)                                                                       \
	OPT_GROUP(OPT_NUMBER('t', "threads", &(bench)->threads, "n",                               \
			     "the number of threads (default: one for each CPU)"),                 \
		  OPT_FLAG('S', "shared", &(bench)->is_shared, "use shared futexes, not private"), \
		  OPT_FLAG('s', "silent", &(bench)->is_silent, "print only the average"),          \
		  OPT_NUMBER('b', "buckets", &(bench)->buckets, "n",                               \
			     "the size of the process's hash table; 0 for the global one",         \
			     .given = &(bench)->has_buckets),                                      \
		  OPT_FLAG('m', "mlockall", &(bench)->locks_memory, "lock all memory"))

static struct error *run_futex(const struct request *request, const struct benchmark *benchmark,
			       struct futex_bench *bench)
{
	if (bench->buckets == 1 || __builtin_popcountll(bench->buckets) > 1)
		return error__usage("option --buckets takes 0, or a power of two from 2 up");
	if (bench->buckets && bench->is_shared)
		return error__usage(
			"shared futexes are in the global hash table, so -S cannot be used with -b");
	return futex_bench__prepare(bench) ?: run(request, benchmark, bench);
}

static struct error *cmd_hash(const struct invocation *invocation)
{
	struct futex_bench bench = { pool__cpu_count(), length(invocation, 10 * SECOND),
				     .futexes = 1024 };
	const struct option options[] = {
		FUTEX_OPTIONS(&bench),
		RUNTIME_OPTION(&bench.runtime),
		OPT_NUMBER('f', "futexes", &bench.futexes, "n",
			   "the futexes of each thread (default: 1024)"),
		{},
	};
	struct request request = { invocation, .options = options };

	return parse(&request) ?: run_futex(&request, &futex_hash_benchmark, &bench);
}

static struct error *cmd_lock_pi(const struct invocation *invocation)
{
	struct futex_bench bench = { pool__cpu_count(),
				     .runtime = length(invocation, 10 * SECOND) };
	const struct option options[] = {
		FUTEX_OPTIONS(&bench),
		RUNTIME_OPTION(&bench.runtime),
		OPT_FLAG('M', "multi", &bench.own_locks, "give each thread a lock of its own"),
		{},
	};
	struct request request = { invocation, .options = options };

	return parse(&request) ?: run_futex(&request, &futex_lock_pi_benchmark, &bench);
}

static struct error *cmd_wake(const struct invocation *invocation)
{
	struct futex_bench bench = { pool__cpu_count(), .at_once = 1 };
	const struct option options[] = {
		FUTEX_OPTIONS(&bench),
		OPT_NUMBER('w', "nwakes", &bench.at_once, "n",
			   "the threads that each call wakes (default: 1)"),
		{},
	};
	struct request request = { invocation, .options = options };

	return parse(&request) ?: run_futex(&request, &futex_wake_benchmark, &bench);
}

static struct error *cmd_wake_parallel(const struct invocation *invocation)
{
	struct futex_bench bench = { .threads = pool__cpu_count() };
	const struct option options[] = {
		FUTEX_OPTIONS(&bench),
		OPT_NUMBER('w', "nwakers", &bench.wakers, "n",
			   "the threads that wake them (default: as many)"),
		{},
	};
	struct request request = { invocation, .options = options };

	TRY(parse(&request));
	bench.wakers = bench.wakers ?: bench.threads;
	if (bench.threads % bench.wakers)
		return error__usage("%" PRIu64 " wakers cannot share %" PRIu64
				    " threads evenly; make --threads a multiple of --nwakers",
				    bench.wakers, bench.threads);
	bench.at_once = bench.threads / bench.wakers;
	return run_futex(&request, &futex_wake_parallel_benchmark, &bench);
}

static struct error *cmd_requeue(const struct invocation *invocation)
{
	struct futex_bench bench = { pool__cpu_count(), .at_once = 1 };
	bool broadcast = false, has_count = false;
	const struct option options[] = {
		FUTEX_OPTIONS(&bench),
		OPT_NUMBER('q', "nrequeue", &bench.at_once, "n",
			   "the threads that each call moves (default: 1)", .given = &has_count),
		OPT_FLAG('B', "broadcast", &broadcast, "move them all in one call"),
		OPT_FLAG('p', "pi", &bench.requeue_pi, "move them to a priority-inheriting futex"),
		{},
	};
	struct request request = { invocation, .options = options };

	TRY(parse(&request));
	if (broadcast && has_count)
		return error__usage("-B and -q cannot be used together");
	if (broadcast)
		bench.at_once = bench.threads;
	return run_futex(&request, &futex_requeue_benchmark, &bench);
}

#define EPOLL_OPTIONS(bench, verbose)                                                        \
	OPT_GROUP(                                                                           \
		OPT_NUMBER('t', "threads", &(bench)->threads, "n", "the number of threads"), \
		RUNTIME_OPTION(&(bench)->runtime),                                           \
		OPT_NUMBER('f', "nfds", &(bench)->descriptors, "n",                          \
			   "the descriptors for each thread (default: 64)"),                 \
		OPT_NUMBER('N', "nested", &(bench)->nesting, "n",                            \
			   "put the epoll instance inside this many others"),                \
		OPT_FLAG('R', "randomize", &(bench)->is_random,                              \
			 "take the descriptors in random order"),                            \
		OPT_FLAG('n', "noaffinity", &(bench)->is_unpinned,                           \
			 "let the threads run on any CPU"),                                  \
		OPT_COUNT('v', "verbose", verbose, "show the descriptors and the threads' CPUs"))

static struct error *run_epoll(struct request *request, const struct benchmark *benchmark,
			       struct epoll_bench *bench, const unsigned int *verbose)
{
	TRY(parse(request));
	if (bench->nesting > EPOLL_MAX_NESTING)
		return error__usage("option --nested takes at most %d, which is the kernel's limit",
				    EPOLL_MAX_NESTING);
	log__set_level(*verbose, false);
	return run(request, benchmark, bench);
}

static struct error *cmd_epoll_wait(const struct invocation *invocation)
{
	/* One CPU is left to the writer. */
	size_t others = pool__cpu_count() - 1;
	struct epoll_bench bench = { others ?: 1, 64, .runtime = length(invocation, 8 * SECOND) };
	unsigned int verbose = 0;
	const struct option options[] = {
		EPOLL_OPTIONS(&bench, &verbose),
		OPT_FLAG('m', "multiq", &bench.own_instances, "give each thread its own instance"),
		OPT_FLAG('B', "nonblocking", &bench.nonblocking, "poll, and never sleep"),
		OPT_FLAG('E', "edge", &bench.edge_triggered, "use EPOLLET"),
		OPT_FLAG('S', "oneshot", &bench.one_shot, "use EPOLLONESHOT"),
		{},
	};

	return run_epoll(&(struct request){ invocation, .options = options }, &epoll_wait_benchmark,
			 &bench, &verbose);
}

static struct error *cmd_epoll_ctl(const struct invocation *invocation)
{
	struct epoll_bench bench = { pool__cpu_count(), 64,
				     .runtime = length(invocation, 8 * SECOND) };
	unsigned int verbose = 0;
	const struct option options[] = { EPOLL_OPTIONS(&bench, &verbose), {} };

	return run_epoll(&(struct request){ invocation, .options = options }, &epoll_ctl_benchmark,
			 &bench, &verbose);
}

static struct error *run_uprobe(const struct invocation *invocation, enum bench_probe probe)
{
	struct uprobe_bench bench = { probe, length(invocation, 100000) };
	const struct option options[] = {
		OPT_NUMBER('l', "loop", &bench.loops, "n", "the number of calls (default: 100000)"),
		{},
	};

	return parse_and_run(invocation, options, &uprobe_benchmark, &bench);
}

static struct error *cmd_baseline(const struct invocation *invocation)
{
	return run_uprobe(invocation, BENCH_NO_PROBE);
}

static struct error *cmd_empty(const struct invocation *invocation)
{
	return run_uprobe(invocation, BENCH_UPROBE);
}

static struct error *cmd_empty_ret(const struct invocation *invocation)
{
	return run_uprobe(invocation, BENCH_URETPROBE);
}

/* Runs a sibling of "all". For a collection, that is its own "all". */
static struct error *run_sibling(struct common common, const char *name)
{
	const char *args[] = { name, streq(common.above->name, "bench") ? "all" : NULL, NULL };
	struct invocation above = *common.above;
	AUTO_BUF struct buf out = {};

	above.args = args;
	common.is_one_of_all = true;

	bool is_collection = args[1];
	struct error *err = command__dispatch(&above, common.syntax, &common);

	if (!is_collection && common.format != BENCH_FORMAT_JSON)
		buf__putc(&out, '\n');
	return err ?: buf__flush(&out);
}

/* It goes on after a benchmark that fails, but not after a signal or a closed output. */
static struct error *cmd_all(const struct invocation *invocation)
{
	struct common common = inherit(invocation);
	AUTO_FREE char *usage = xasprintf("kperf %s [OPTIONS]", invocation->name);
	const struct option options[] = { OUTPUT_OPTIONS(&common, 0, 0), {} };
	bool has_failed = false;

	TRY(command__parse(invocation, SYNTAX(usage, options)));
	for (const struct command *each = common.syntax->subcommands; each->run != cmd_all;
	     each++) {
		struct error *err = run_sibling(common, each->name);

		if (err && (err->status != STATUS_FAILURE || err->code == EPIPE))
			return err;
		has_failed |= err != NULL;
		log__error(err);
	}
	return has_failed ? error__exit(STATUS_FAILURE) : NULL;
}

/* What perf has under this name, and kperf has not. */
static struct error *refuse_missing(const struct invocation *invocation)
{
	static const char *const missing[] = {
		"bench numa",
		"bench internals",
		"bench breakpoint",
		"bench mem find_bit",
		"bench mem mmap",
		"bench sched seccomp-notify",
		"bench uprobe trace_printk",
		"bench uprobe trace_printk_ret",
	};
	AUTO_FREE char *name = xasprintf("%s %s", invocation->name, *invocation->args);

	for (size_t i = 0; i < ARRAY_SIZE(missing); i++)
		if (streq(name, missing[i]))
			return error__new(
				"kperf lacks perf's '%s'; 'kperf help %s' lists what it has",
				*invocation->args, invocation->name);
	return NULL;
}

/* Without a name, it lists what there is. */
static struct error *dispatch(const struct invocation *invocation, const struct syntax *syntax,
			      struct common *common)
{
	struct invocation help = *invocation;

	help.query = QUERY_HELP;
	TRY(command__parse(invocation, syntax));
	TRY(*invocation->args ? refuse_missing(invocation) : command__parse(&help, syntax));
	common->above = invocation;
	common->syntax = syntax;
	return command__dispatch(invocation, syntax, common);
}

static struct error *run_collection(const struct invocation *invocation,
				    const struct command *benchmarks)
{
	struct common common = inherit(invocation);
	AUTO_FREE char *usage = xasprintf("kperf %s BENCHMARK [OPTIONS]", invocation->name);

	return dispatch(invocation, SYNTAX(usage, NULL, OPERANDS_ARE_COMMAND, benchmarks), &common);
}

#define COLLECTION(function, ...)                                                        \
	static struct error *function(const struct invocation *invocation)               \
	{                                                                                \
		static const struct command benchmarks[] = {                             \
			__VA_ARGS__, { "all", cmd_all, "Run each of these in turn" }, {} \
		};                                                                       \
                                                                                         \
		return run_collection(invocation, benchmarks);                           \
	}

/* clang-format off */
COLLECTION(cmd_bench_sched,
	{ "messaging", cmd_messaging, "Groups of tasks in which many write to many" },
	{ "pipe", cmd_pipe, "Two tasks that wake each other through pipes" })
COLLECTION(cmd_bench_syscall,
	{ "basic", cmd_getppid, "Call getppid()" },
	{ "getpgid", cmd_getpgid, "Call getpgid()" },
	{ "fork", cmd_fork, "Fork a child that exits, and wait for it" },
	{ "execve", cmd_execve, "Fork a child that runs true(1), and wait for it" })
COLLECTION(cmd_bench_mem,
	{ "memcpy", cmd_memcpy, "Copy a buffer" },
	{ "memset", cmd_memset, "Fill a buffer" })
COLLECTION(cmd_bench_futex,
	{ "hash", cmd_hash, "Look futexes up in the kernel's hash table" },
	{ "wake", cmd_wake, "Wake sleeping threads from one thread" },
	{ "wake-parallel", cmd_wake_parallel, "Wake them from several threads at once" },
	{ "requeue", cmd_requeue, "Move sleeping threads to another futex" },
	{ "lock-pi", cmd_lock_pi, "Take and release a priority-inheriting lock" })
COLLECTION(cmd_bench_epoll,
	{ "wait", cmd_epoll_wait, "Take events while another thread causes them" },
	{ "ctl", cmd_epoll_ctl, "Add, change and remove descriptors" })
COLLECTION(cmd_bench_uprobe,
	{ "baseline", cmd_baseline, "Call a function that has no probe" },
	{ "empty", cmd_empty, "Call it with a uprobe that only counts" },
	{ "empty_ret", cmd_empty_ret, "Call it with a uretprobe that only counts" })
/* clang-format on */

struct error *cmd_bench(const struct invocation *invocation)
{
	static const struct command collections[] = {
		{ "sched", cmd_bench_sched, "The scheduler, pipes and sockets" },
		{ "syscall", cmd_bench_syscall, "System calls" },
		{ "mem", cmd_bench_mem, "The bandwidth of memory" },
		{ "futex", cmd_bench_futex, "Futexes" },
		{ "epoll", cmd_bench_epoll, "Epoll under several threads" },
		{ "uprobe", cmd_bench_uprobe, "The cost of a uprobe's hit" },
		{ "all", cmd_all, "Run every benchmark" },
		{},
	};
	struct common common = {};
	const struct option options[] = {
		OUTPUT_OPTIONS(&common, 'f', 'r'),
		OPT_FLAG(0, "quick", &common.quick,
			 "cut the default loops and times to a hundredth"),
		{},
	};

	return dispatch(invocation,
			SYNTAX("kperf bench [OPTIONS] COLLECTION BENCHMARK [OPTIONS]\n"
			       "kperf bench [OPTIONS] [COLLECTION] all",
			       options, OPERANDS_ARE_COMMAND, collections),
			&common);
}
