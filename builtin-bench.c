// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/pool.h"
#include "base/suggest.h"
#include "base/text.h"
#include "bench/command.h"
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

static struct error *cmd_pipe(const struct invocation *invocation)
{
	struct sched_bench bench = { bench__length(invocation, 1000000), .write_size = 4 };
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
	struct bench_request request = { invocation, .options = options };

	TRY(bench_request__parse(&request));

	AUTO_FREE char *names = xstrdup(cgroups ?: ",");
	char *second = names;

	bench.cgroups[0] = strsep(&second, ",");
	bench.cgroups[1] = second;
	if (!second || strchr(second, ','))
		return error__usage("option --cgroups takes two names with a comma, not '%s'",
				    cgroups);
	return bench_request__run(&request, &sched_pipe_benchmark, &bench);
}

static struct error *cmd_messaging(const struct invocation *invocation)
{
	struct sched_bench bench = { bench__length(invocation, 100),
				     .groups = bench__length(invocation, 10) };
	const struct option options[] = {
		OPT_NUMBER('g', "group", &bench.groups, "n",
			   "the groups of 40 tasks (default: 10)"),
		OPT_NUMBER('l', "nr_loops", &bench.loops, "n",
			   "the messages from each sender to each receiver (default: 100)"),
		OPT_FLAG('p', "pipe", &bench.pipes, "use pipes, not sockets"),
		OPT_FLAG('t', "thread", &bench.threads, "use threads, not processes"),
		{},
	};

	return bench__parse_and_run(invocation, options, &sched_messaging_benchmark, &bench);
}

static struct error *run_syscall(const struct invocation *invocation, enum bench_syscall call,
				 u64 loops)
{
	struct syscall_bench bench = { call, bench__length(invocation, loops) };
	const struct option options[] = {
		OPT_NUMBER('l', "loop", &bench.loops, "n", "the number of calls"),
		{},
	};

	return bench__parse_and_run(invocation, options, &syscall_benchmark, &bench);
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
	struct bench_request request = { invocation, .options = options };

	TRY(bench_request__parse(&request) ?: parse_sizes(&bench, chunk, page));

	const char *wanted = name ?: "all";

	if (streq(wanted, "help"))
		return list_functions(functions);
	TRY(check_function(functions, wanted) ?: bench_request__print_title(&request));
	for (; (name = bench.function->name); bench.function++)
		if (streq(wanted, "all") || streq(wanted, name))
			TRY(bench_request__print_runs(&request, &mem_benchmark, &bench));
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

static struct error *run_futex(const struct bench_request *request,
			       const struct benchmark *benchmark, struct futex_bench *bench)
{
	if (bench->buckets == 1 || __builtin_popcountll(bench->buckets) > 1)
		return error__usage("option --buckets takes 0, or a power of two from 2 up");
	if (bench->buckets && bench->is_shared)
		return error__usage(
			"shared futexes are in the global hash table, so -S cannot be used with -b");
	return futex_bench__prepare(bench) ?: bench_request__run(request, benchmark, bench);
}

static struct error *cmd_hash(const struct invocation *invocation)
{
	struct futex_bench bench = { pool__cpu_count(), bench__length(invocation, 10 * SECOND),
				     .futexes = 1024 };
	const struct option options[] = {
		FUTEX_OPTIONS(&bench),
		BENCH_RUNTIME_OPTION(&bench.runtime),
		OPT_NUMBER('f', "futexes", &bench.futexes, "n",
			   "the futexes of each thread (default: 1024)"),
		{},
	};
	struct bench_request request = { invocation, .options = options };

	return bench_request__parse(&request) ?: run_futex(&request, &futex_hash_benchmark, &bench);
}

static struct error *cmd_lock_pi(const struct invocation *invocation)
{
	struct futex_bench bench = { pool__cpu_count(),
				     .runtime = bench__length(invocation, 10 * SECOND) };
	const struct option options[] = {
		FUTEX_OPTIONS(&bench),
		BENCH_RUNTIME_OPTION(&bench.runtime),
		OPT_FLAG('M', "multi", &bench.own_locks, "give each thread a lock of its own"),
		{},
	};
	struct bench_request request = { invocation, .options = options };

	return bench_request__parse(&request) ?:
						run_futex(&request, &futex_lock_pi_benchmark, &bench);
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
	struct bench_request request = { invocation, .options = options };

	return bench_request__parse(&request) ?: run_futex(&request, &futex_wake_benchmark, &bench);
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
	struct bench_request request = { invocation, .options = options };

	TRY(bench_request__parse(&request));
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
	struct bench_request request = { invocation, .options = options };

	TRY(bench_request__parse(&request));
	if (broadcast && has_count)
		return error__usage("-B and -q cannot be used together");
	if (broadcast)
		bench.at_once = bench.threads;
	return run_futex(&request, &futex_requeue_benchmark, &bench);
}

#define EPOLL_OPTIONS(bench, verbose)                                                        \
	OPT_GROUP(                                                                           \
		OPT_NUMBER('t', "threads", &(bench)->threads, "n", "the number of threads"), \
		BENCH_RUNTIME_OPTION(&(bench)->runtime),                                     \
		OPT_NUMBER('f', "nfds", &(bench)->descriptors, "n",                          \
			   "the descriptors for each thread (default: 64)"),                 \
		OPT_NUMBER('N', "nested", &(bench)->nesting, "n",                            \
			   "put the epoll instance inside this many others"),                \
		OPT_FLAG('R', "randomize", &(bench)->is_random,                              \
			 "take the descriptors in random order"),                            \
		OPT_FLAG('n', "noaffinity", &(bench)->is_unpinned,                           \
			 "let the threads run on any CPU"),                                  \
		OPT_COUNT('v', "verbose", verbose, "show the descriptors and the threads' CPUs"))

static struct error *run_epoll(struct bench_request *request, const struct benchmark *benchmark,
			       struct epoll_bench *bench, const unsigned int *verbose)
{
	TRY(bench_request__parse(request));
	if (bench->nesting > EPOLL_MAX_NESTING)
		return error__usage("option --nested takes at most %d, which is the kernel's limit",
				    EPOLL_MAX_NESTING);
	log__set_level(*verbose, false);
	return bench_request__run(request, benchmark, bench);
}

static struct error *cmd_epoll_wait(const struct invocation *invocation)
{
	/* One CPU is left to the writer. */
	size_t others = pool__cpu_count() - 1;
	struct epoll_bench bench = { others ?: 1, 64,
				     .runtime = bench__length(invocation, 8 * SECOND) };
	unsigned int verbose = 0;
	const struct option options[] = {
		EPOLL_OPTIONS(&bench, &verbose),
		OPT_FLAG('m', "multiq", &bench.own_instances, "give each thread its own instance"),
		OPT_FLAG('B', "nonblocking", &bench.nonblocking, "poll, and never sleep"),
		OPT_FLAG('E', "edge", &bench.edge_triggered, "use EPOLLET"),
		OPT_FLAG('S', "oneshot", &bench.one_shot, "use EPOLLONESHOT"),
		{},
	};

	return run_epoll(&(struct bench_request){ invocation, .options = options },
			 &epoll_wait_benchmark, &bench, &verbose);
}

static struct error *cmd_epoll_ctl(const struct invocation *invocation)
{
	struct epoll_bench bench = { pool__cpu_count(), 64,
				     .runtime = bench__length(invocation, 8 * SECOND) };
	unsigned int verbose = 0;
	const struct option options[] = { EPOLL_OPTIONS(&bench, &verbose), {} };

	return run_epoll(&(struct bench_request){ invocation, .options = options },
			 &epoll_ctl_benchmark, &bench, &verbose);
}

static struct error *run_uprobe(const struct invocation *invocation, enum bench_probe probe)
{
	struct uprobe_bench bench = { probe, bench__length(invocation, 100000) };
	const struct option options[] = {
		OPT_NUMBER('l', "loop", &bench.loops, "n", "the number of calls (default: 100000)"),
		{},
	};

	return bench__parse_and_run(invocation, options, &uprobe_benchmark, &bench);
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

#define COLLECTION(function, ...)                                                               \
	static struct error *function(const struct invocation *invocation)                      \
	{                                                                                       \
		static const struct command benchmarks[] = {                                    \
			__VA_ARGS__, { "all", bench__run_all, "Run each of these in turn" }, {} \
		};                                                                              \
                                                                                                \
		return bench__run_collection(invocation, benchmarks);                           \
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
		{ "all", bench__run_all, "Run every benchmark" },
		{},
	};
	struct bench_common common = {};
	const struct option options[] = {
		BENCH_OUTPUT_OPTIONS(&common, 'f', 'r'),
		OPT_FLAG(0, "quick", &common.quick,
			 "cut the default loops and times to a hundredth"),
		{},
	};

	return bench__dispatch(invocation,
			       SYNTAX("kperf bench [OPTIONS] COLLECTION BENCHMARK [OPTIONS]\n"
				      "kperf bench [OPTIONS] [COLLECTION] all",
				      options, OPERANDS_ARE_COMMAND, collections),
			       &common);
}
