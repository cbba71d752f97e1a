// SPDX-License-Identifier: GPL-2.0-or-later
#include "list/descriptions.h"

#include "base/text.h"

static const struct {
	const char *name;
	struct description description;
} events[] = {
	{ "cycles", { "Clock cycles of the core", "Their length changes with its frequency" } },
	{ "instructions",
	  { "Instructions that were completed", "Those of a wrong guess do not count" } },
	{ "cache-references", { "Accesses to a cache", "Most CPUs count the last level" } },
	{ "cache-misses", { "Accesses that missed a cache", "Most CPUs count the last level" } },
	{ "branches",
	  { "Branch instructions that were completed", "Calls and returns count too" } },
	{ "branch-misses",
	  { "Branches that were mispredicted", "Each discards the work that followed it" } },
	{ "bus-cycles", { "Clock cycles of the bus", "They are slower than the core's" } },
	{ "stalled-cycles-frontend",
	  { "Cycles in which no instruction was issued",
	    "The core waited to fetch or decode one" } },
	{ "stalled-cycles-backend",
	  { "Cycles in which no instruction was completed",
	    "The core waited for memory or for a busy unit" } },
	{ "ref-cycles",
	  { "Clock cycles at a fixed rate", "Frequency scaling does not change them" } },
	{ "cpu-clock",
	  { "Nanoseconds by each CPU's timer",
	    "It needs no hardware counter, but cannot sample code that blocks interrupts" } },
	{ "task-clock",
	  { "Nanoseconds for which the task ran", "Time spent waiting does not count" } },
	{ "page-faults", { "Page faults", "Those that end in a signal count too" } },
	{ "context-switches",
	  { "Switches from one task to another", "They happen in the kernel, so :u counts none" } },
	{ "cpu-migrations",
	  { "Moves of a task to another CPU", "They happen in the kernel, so :u counts none" } },
	{ "minor-faults",
	  { "Page faults that needed no I/O", "The first touch of fresh memory is one" } },
	{ "major-faults",
	  { "Page faults that waited for I/O", "The page came from a file or from swap" } },
	{ "alignment-faults", { "Unaligned accesses that the kernel completed", "x86 has none" } },
	{ "emulation-faults", { "Instructions that the kernel emulated", "x86 has none" } },
	{ "dummy", { "Counts nothing", "It carries the records of mappings and tasks" } },
	{ "bpf-output",
	  { "Data from a BPF program", "It is what bpf_perf_event_output() writes" } },
	{ "cgroup-switches", { "Switches to a task of another cgroup", "It needs Linux 5.13" } },
	{ "duration_time", { "Nanoseconds of wall-clock time", "Only stat takes it" } },
	{ "user_time", { "Nanoseconds of CPU time in user mode", "Only stat takes it" } },
	{ "system_time", { "Nanoseconds of CPU time in the kernel", "Only stat takes it" } },
};

struct description description__of_name(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(events); i++)
		if (streq(events[i].name, name))
			return events[i].description;
	return (struct description){};
}

struct description description__of_cache_event(u64 config, struct arena *arena)
{
	static const char *const operations[] = { "Reads", "Writes", "Prefetches" };
	static const char *const caches[] = {
		"the level 1 data cache",  "the level 1 instruction cache",
		"the last-level cache",	   "the data TLB",
		"the instruction TLB",	   "the branch predictor",
		"the local node's memory",
	};

	return (struct description){
		arena__printf(arena, "%s that %s %s", operations[config >> 8 & 255],
			      config >> 16 ? "missed" : "went to", caches[config & 255]),
		"The kernel picks the nearest event that this CPU has"
	};
}
