// SPDX-License-Identifier: GPL-2.0-or-later
/* Counting and sampling each kind of event. */
#include "selftest/check.h"

#include <unistd.h>

#include "base/clock.h"

/* A build with sanitizers or without optimisation takes this many instructions for a load. */
#define MOST_EVENTS_PER_LOAD 50ULL
#define LOADS_PERIOD 500000
#define CLOCK_PERIOD 1000000

#define COUNTER_REMEDY "Stop other users of the counters, and set kernel.nmi_watchdog to 0."
#define KERNEL_REMEDY \
	"The kernel does not report its own events rightly; in a sandbox that emulates Linux, use a real one."
#define TRACEPOINT_REMEDY \
	"A BPF program on the tracepoint can drop its hits for everyone; 'bpftool perf' lists those."
#define BREAKPOINT_REMEDY \
	"Some hypervisors and emulators do not pass on the debug registers; change their settings."

/* Each load is an instruction, and the loop has few others. */
static struct error *count_loads(struct measurement *measurement, const char *event)
{
	u64 count;

	TRY(measurement__count(measurement, workloads__load, event, &count));
	return measurement__expect(measurement, "events", count, WORKLOAD_LOADS / 2,
				   WORKLOAD_LOADS * MOST_EVENTS_PER_LOAD);
}

static struct error *sample_loads(struct measurement *measurement, const char *event)
{
	u64 samples = WORKLOAD_LOADS / LOADS_PERIOD;

	measurement->setup.sampling.period = LOADS_PERIOD;
	TRY(measurement__sample(measurement, workloads__load, event));
	return measurement__expect(measurement, "samples", measurement->samples.len, samples / 2,
				   samples * MOST_EVENTS_PER_LOAD);
}

static struct error *count_hardware(struct measurement *measurement)
{
	return count_loads(measurement, "instructions:u");
}

static struct error *sample_hardware(struct measurement *measurement)
{
	return sample_loads(measurement, "instructions:u");
}

static struct error *count_cache(struct measurement *measurement)
{
	return count_loads(measurement, "L1-dcache-loads:u");
}

static struct error *sample_cache(struct measurement *measurement)
{
	return sample_loads(measurement, "L1-dcache-loads:u");
}

static struct error *count_faults(struct measurement *measurement, workload_function *workload)
{
	u64 count;

	TRY(measurement__count(measurement, workload, "page-faults:u", &count));
	return measurement__expect(measurement, "page faults", count, WORKLOAD_MANY_PAGES,
				   WORKLOAD_MANY_PAGES * 3 / 2);
}

static struct error *count_software(struct measurement *measurement)
{
	return count_faults(measurement, workloads__touch_many_pages);
}

static struct error *sample_software(struct measurement *measurement)
{
	size_t pages = 0;

	measurement->setup.sampling = (struct sampling){ .period = 1, .addresses = true };
	TRY(measurement__sample(measurement, workloads__touch_pages, "page-faults:u"));
	/* A fault that is retried comes twice. */
	vec__for_each(sample, &measurement->samples)
		pages += sample->address ==
			 (uintptr_t)measurement->facts->pages + pages * getpagesize();
	return measurement__expect(measurement, "faults at the addresses touched", pages,
				   WORKLOAD_REPEATS, WORKLOAD_REPEATS);
}

static struct error *count_children(struct measurement *measurement)
{
	return count_faults(measurement, workloads__touch_pages_in_child);
}

/* The event's clock, unlike the task's, also runs while a hypervisor has taken the CPU away. */
static struct error *count_clock(struct measurement *measurement)
{
	u64 count, start = clock__now();

	TRY(measurement__count(measurement, workloads__spin, "task-clock:u", &count));
	return measurement__expect(measurement, "microseconds", count / 1000,
				   measurement->facts->cpu_time / 1000 * 9 / 10,
				   (clock__now() - start) / 1000 * 11 / 10);
}

/* Ticks are lost while a hypervisor has taken the CPU away, which the task may be charged for. */
static struct error *sample_clock(struct measurement *measurement)
{
	u64 start = clock__now();

	measurement->setup.sampling.period = CLOCK_PERIOD;
	TRY(measurement__sample(measurement, workloads__spin, "cpu-clock:u"));
	return measurement__expect(measurement, "samples", measurement->samples.len,
				   WORKLOAD_CPU_TIME / CLOCK_PERIOD / 3,
				   (clock__now() - start) / CLOCK_PERIOD * 11 / 10);
}

static struct error *count_switches(struct measurement *measurement)
{
	u64 count;

	TRY(measurement__count(measurement, workloads__sleep, "context-switches:k", &count));
	return measurement__expect(measurement, "switches", count, WORKLOAD_SLEEPS, UINT64_MAX);
}

static struct error *count_exactly(struct measurement *measurement, workload_function *workload,
				   const char *event)
{
	u64 count;

	TRY(measurement__count(measurement, workload, event, &count));
	return measurement__expect(measurement, "hits", count, WORKLOAD_REPEATS, WORKLOAD_REPEATS);
}

static struct error *count_tracepoint(struct measurement *measurement)
{
	return count_exactly(measurement, workloads__rename, "task:task_rename");
}

static struct error *sample_tracepoint(struct measurement *measurement)
{
	measurement->field = (struct wanted_field){ "newcomm", .type = TEXT_FIELD };
	TRY(measurement__sample(measurement, workloads__rename, "task:task_rename"));
	return measurement__expect_values(measurement, WORKLOAD_REPEATS, 1, 1);
}

static struct error *filter_tracepoint(struct measurement *measurement)
{
	measurement->field.name = "count";
	TRY(measure_setup__add_events(&measurement->setup, "syscalls:sys_enter_write"));
	TRY(measure_setup__add_filter(&measurement->setup, "count & 1"));
	TRY(measurement__sample(measurement, workloads__write, NULL));
	return measurement__expect_values(measurement, WORKLOAD_REPEATS / 2, 1, 2);
}

static const char *breakpoint(struct measurement *measurement)
{
	return arena__printf(&measurement->setup.arena, "mem:%p/8:w:u",
			     (void *)&measurement->facts->watched);
}

static struct error *count_breakpoint(struct measurement *measurement)
{
	return count_exactly(measurement, workloads__store, breakpoint(measurement));
}

static struct error *sample_breakpoint(struct measurement *measurement)
{
	measurement->setup.sampling.period = 1;
	TRY(measurement__sample(measurement, workloads__store, breakpoint(measurement)));
	return measurement__expect(measurement, "hits", measurement->samples.len, WORKLOAD_REPEATS,
				   WORKLOAD_REPEATS);
}

const struct selftest event_checks[] = {
	{ "Count hardware events", count_hardware, REQUIRES_HARDWARE_EVENTS, COUNTER_REMEDY },
	{ "Sample hardware events", sample_hardware, REQUIRES_HARDWARE_SAMPLES, COUNTER_REMEDY },
	{ "Count cache events", count_cache, REQUIRES_CACHE_EVENTS, COUNTER_REMEDY },
	{ "Sample cache events", sample_cache, REQUIRES_CACHE_SAMPLES, COUNTER_REMEDY },
	{ "Count software events", count_software, 0, KERNEL_REMEDY },
	{ "Sample software events", sample_software, 0, KERNEL_REMEDY },
	{ "Count software events of a child", count_children, 0, KERNEL_REMEDY },
	{ "Count context switches", count_switches, REQUIRES_KERNEL_EVENTS, KERNEL_REMEDY },
	{ "Count the task clock", count_clock, 0,
	  "The scheduler's clock is unsteady; see current_clocksource in /sys/devices/system/clocksource." },
	{ "Sample the CPU clock", sample_clock, 0,
	  "It needs CONFIG_HIGH_RES_TIMERS, and kernel.perf_event_max_sample_rate at 1000 or more." },
	{ "Count tracepoints", count_tracepoint, REQUIRES_TRACEFS | REQUIRES_KERNEL_EVENTS,
	  TRACEPOINT_REMEDY },
	{ "Sample tracepoints", sample_tracepoint, REQUIRES_TRACEFS | REQUIRES_KERNEL_EVENTS,
	  TRACEPOINT_REMEDY },
	{ "Filter system call tracepoints", filter_tracepoint,
	  REQUIRES_SYSCALL_EVENTS | REQUIRES_KERNEL_EVENTS, TRACEPOINT_REMEDY },
	{ "Count breakpoints", count_breakpoint, REQUIRES_BREAKPOINTS, BREAKPOINT_REMEDY },
	{ "Sample breakpoints", sample_breakpoint, REQUIRES_BREAKPOINTS, BREAKPOINT_REMEDY },
	{},
};
