// SPDX-License-Identifier: GPL-2.0-or-later
#include "bench/mem.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/clock.h"
#include "bench/resources.h"
#include "bench/workers.h"
#include "measure/counters.h"
#include "sys/child.h"

#define HUGE_PAGES "/sys/kernel/mm/hugepages"

/* It is shared with the process that does the work. */
struct mem_run {
	const struct mem_bench *bench;
	u64 elapsed, cycles;
};

/* A hybrid CPU has a counter for each kind of core. */
static struct error *open_cycles(struct counters *counters, struct selection *selection)
{
	struct target target = {};

	TRY(selection__parse(selection, "cycles:u"));
	TRY(counters__open(counters, selection, &target, 0));
	if (counters->all.len == selection->events.all.len)
		return NULL;
	return error__new(
		"this machine cannot count cycles, as virtual machines often cannot; drop --cycles");
}

static u64 read_cycles(const struct counters *counters)
{
	u64 sum = 0, cycles;

	vec__for_each(counter, &counters->all)
		sum += read(counter->fd, &cycles, sizeof(cycles)) == sizeof(cycles) ? cycles : 0;
	return sum;
}

/* The buffer lasts until the process ends. */
static struct error *map_buffer(const struct mem_bench *bench, char **buffer)
{
	bool is_huge = bench->page_size && bench->page_size != (u64)getpagesize();
	int huge_flags =
		is_huge ? MAP_HUGETLB | __builtin_ctzll(bench->page_size) << MAP_HUGE_SHIFT : 0;

	*buffer = mmap(NULL, bench->size, PROT_READ | PROT_WRITE,
		       MAP_PRIVATE | MAP_ANONYMOUS | huge_flags, -1, 0);
	if (*buffer != MAP_FAILED)
		return NULL;
	if (!is_huge)
		return resources__error("allocate a buffer");
	if (errno != ENOMEM)
		return error__new("this machine has no pages of that size; see " HUGE_PAGES);
	return error__new("too few huge pages are free; reserve more in " HUGE_PAGES
			  "/hugepages-%" PRIu64 "kB/nr_hugepages",
			  bench->page_size / 1024);
}

static void run_pass(const struct mem_bench *bench, char *to, const char *from)
{
	u64 chunk = bench->chunk_size ?: bench->size;

	for (u64 at = 0; at < bench->size; at += chunk)
		bench->function->run(to + at, from ? from + at : NULL,
				     min(chunk, bench->size - at));
}

static bool is_filled(const char *buffer, size_t size)
{
	while (size && buffer[size - 1] == MEM_FILL_BYTE)
		size--;
	return !size;
}

static struct error *measure(struct workers *workers UNUSED, void *context, size_t index UNUSED)
{
	struct mem_run *run = context;
	const struct mem_bench *bench = run->bench;
	GUARD(selection__free) struct selection selection = { .only_counts = true };
	GUARD(counters__close) struct counters counters = {};
	char *to, *from = NULL;

	TRY(bench->cycles ? open_cycles(&counters, &selection) : NULL);
	TRY(map_buffer(bench, &to));
	TRY(bench->copies ? map_buffer(bench, &from) : NULL);
	if (from)
		memset(from, MEM_FILL_BYTE, bench->size);
	/* The first pass takes the page faults. */
	run_pass(bench, to, from);

	u64 cycles = read_cycles(&counters), start = clock__now();

	for (u64 loop = 0; loop < bench->loops; loop++)
		run_pass(bench, to, from);
	run->elapsed = clock__now() - start ?: 1;
	run->cycles = read_cycles(&counters) - cycles;
	if (bench->cycles && !run->cycles)
		return error__new(
			"the cycle counter did not run; others may hold all the counters");
	return is_filled(to, bench->size) ?
		       NULL :
		       error__new("'%s' has written the wrong bytes", bench->function->name);
}

/* If a cgroup's limit on memory kills the process, we are left to say so. */
static struct error *measure_in_child(struct mem_run *run)
{
	AUTO_WORKERS struct workers workers = { .are_processes = true };
	u64 elapsed;

	TRY(workers__add(&workers, 1, measure, run));
	return workers__start(&workers) ?: workers__finish(&workers, &elapsed);
}

struct error *mem_bench__run(void *context, struct bench_result *result)
{
	const struct mem_bench *bench = context;

	/* Huge pages are reserved apart from the available memory. */
	if (bench->page_size <= (u64)getpagesize())
		TRY(resources__check_memory(min(bench->size, UINT64_MAX / 2) *
					    (bench->copies ? 2 : 1)));

	struct mem_run *run = shared_memory__alloc(sizeof(*run));

	run->bench = bench;

	struct error *err = measure_in_child(run);

	result->elapsed = run->elapsed;
	result->count = run->cycles;
	shared_memory__free(run, sizeof(*run));
	return err;
}
