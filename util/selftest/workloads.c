// SPDX-License-Identifier: GPL-2.0-or-later
#include "selftest/workloads.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/clock.h"
#include "sys/child.h"
#include "sys/own-code.h"

#define LOADS_PER_CLOCK_READ 200000
#define SLEEP_NS 1000000

/* The compiler must produce the value here, so a call before this is no tail call. */
#define KEEP(value) __asm__ volatile("" : : "r"(value) : "memory")

static OUT_OF_LINE void load(const volatile u64 *word, u64 count)
{
	while (count--)
		KEEP(*word);
}

bool workloads__load(struct workload_facts *facts)
{
	load(&facts->watched, WORKLOAD_LOADS);
	return true;
}

bool workloads__spin(struct workload_facts *facts)
{
	u64 start = clock__read(CLOCK_THREAD_CPUTIME_ID);

	while (facts->cpu_time < WORKLOAD_CPU_TIME) {
		load(&facts->watched, LOADS_PER_CLOCK_READ);
		facts->cpu_time = clock__read(CLOCK_THREAD_CPUTIME_ID) - start;
	}
	return true;
}

static long voluntary_switches(void)
{
	struct rusage usage = {};

	getrusage(RUSAGE_THREAD, &usage);
	return usage.ru_nvcsw;
}

/* A sleep whose time is up before it begins causes no switch. */
bool workloads__sleep(struct workload_facts *facts UNUSED)
{
	for (long end = voluntary_switches() + WORKLOAD_SLEEPS; voluntary_switches() < end;)
		if (nanosleep(&(struct timespec){ .tv_nsec = SLEEP_NS }, NULL))
			return false;
	return true;
}

static bool map_pages(struct workload_facts *facts, size_t count)
{
	size_t size = count * getpagesize();

	facts->pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	facts->page_count = count;
	if (facts->pages == MAP_FAILED)
		return false;
	/* A large page would serve many with one fault. A kernel without them refuses this. */
	madvise(facts->pages, size, MADV_NOHUGEPAGE);
	return true;
}

static OUT_OF_LINE bool touch(struct workload_facts *facts)
{
	for (size_t i = 0; i < facts->page_count; i++)
		((volatile char *)facts->pages)[i * getpagesize()] = 1;
	return true;
}

bool workloads__touch_pages(struct workload_facts *facts)
{
	return map_pages(facts, WORKLOAD_REPEATS) && touch(facts);
}

bool workloads__touch_many_pages(struct workload_facts *facts)
{
	return map_pages(facts, WORKLOAD_MANY_PAGES) && touch(facts);
}

bool workloads__touch_pages_in_child(struct workload_facts *facts)
{
	if (!map_pages(facts, WORKLOAD_MANY_PAGES))
		return false;

	int pid = child__fork();

	if (!pid)
		_exit(!touch(facts));
	return pid > 0 && child__wait(pid) == 0;
}

bool workloads__touch_pages_in_libc(struct workload_facts *facts)
{
	if (!map_pages(facts, WORKLOAD_REPEATS))
		return false;
	for (size_t i = 0; i < facts->page_count; i++)
		KEEP(rand_r((unsigned int *)(facts->pages + i * getpagesize())));
	return true;
}

/* A function that asks for its frame's address gets a frame pointer, whatever the flags. */
#define CALLER(name, level, callee, kept)                                     \
	static OUT_OF_LINE bool name(struct workload_facts *facts)            \
	{                                                                     \
		facts->return_addresses[level] = __builtin_return_address(0); \
                                                                              \
		bool is_done = callee(facts);                                 \
                                                                              \
		KEEP(kept);                                                   \
		return is_done;                                               \
	}

CALLER(inner_with_frame, 0, touch, __builtin_frame_address(0))
CALLER(middle_with_frame, 1, inner_with_frame, __builtin_frame_address(0))
CALLER(outer_with_frame, 2, middle_with_frame, __builtin_frame_address(0))
CALLER(inner, 0, touch, facts)
CALLER(middle, 1, inner, facts)
CALLER(outer, 2, middle, facts)

bool workloads__nest_with_frames(struct workload_facts *facts)
{
	return map_pages(facts, WORKLOAD_STACK_PAGES) && outer_with_frame(facts);
}

bool workloads__nest(struct workload_facts *facts)
{
	return map_pages(facts, WORKLOAD_STACK_PAGES) && outer(facts);
}

bool workloads__store(struct workload_facts *facts)
{
	for (u64 value = 1; value <= WORKLOAD_REPEATS; value++)
		*(volatile u64 *)&facts->watched = value;
	return true;
}

bool workloads__rename(struct workload_facts *facts UNUSED)
{
	char name[16];

	for (int value = 1; value <= WORKLOAD_REPEATS; value++) {
		snprintf(name, sizeof(name), "%d", value);
		if (prctl(PR_SET_NAME, name))
			return false;
	}
	return true;
}

bool workloads__write(struct workload_facts *facts UNUSED)
{
	static const char bytes[WORKLOAD_REPEATS];
	AUTO_CLOSE int fd = open("/dev/null", O_WRONLY | O_CLOEXEC);

	for (ssize_t size = 1; size <= WORKLOAD_REPEATS; size++)
		if (fd < 0 || write(fd, bytes, size) != size)
			return false;
	return true;
}

OUT_OF_LINE u64 workloads__double(u64 value)
{
	KEEP(value);
	return 2 * value;
}

bool workloads__call(struct workload_facts *facts UNUSED)
{
	/* Through a pointer, so that link-time optimisation cannot change how it is called. */
	u64 (*volatile function)(u64) = workloads__double;

	for (u64 value = 1; value <= WORKLOAD_REPEATS; value++)
		KEEP(function(value));
	return true;
}
