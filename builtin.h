/* SPDX-License-Identifier: GPL-2.0-or-later */
/* kperf's commands. To add one, write builtin-NAME.c and add a row here. */
#pragma once

#include "cli/command.h"

/* clang-format off */
#define BUILTINS(X) \
	X("annotate", cmd_annotate, \
	  "Show where the samples fell in a function, instruction by instruction") \
	X("archive", cmd_archive, \
	  "Pack the binaries that a recording needs, or check that they are here") \
	X("bench", cmd_bench, "Measure the scheduler, system calls, memory, futexes and epoll") \
	X("buildid-cache", cmd_buildid_cache, \
	  "Keep binaries by build-id, for reports made later or elsewhere") \
	X("buildid-list", cmd_buildid_list, \
	  "List the build-ids of a recording, a binary or the kernel") \
	X("c2c", cmd_c2c, "Find the cache lines that CPUs take from each other") \
	X("config", cmd_config, "Read and change the settings in ~/.perfconfig") \
	X("data", cmd_data, "Convert a recording to JSON") \
	X("diff", cmd_diff, "Compare recordings, or sets of runs") \
	X("evlist", cmd_evlist, "List the events of a recording") \
	X("ftrace", cmd_ftrace, "Trace and time the kernel's functions with ftrace") \
	X("help", cmd_help, "Show the commands, or the options of one") \
	X("inject", cmd_inject, "Write a recording anew, with build-ids, JIT code or sleep times") \
	X("kallsyms", cmd_kallsyms, "Find symbols in the running kernel and its modules") \
	X("kmem", cmd_kmem, "Show who allocates the kernel's memory, and who leaks it") \
	X("kvm", cmd_kvm, "Profile KVM guests from their host, and time their exits") \
	X("latency", cmd_latency, "Time the calls of functions, or the span between two probes") \
	X("list", cmd_list, "List the events that can be measured here") \
	X("lock", cmd_lock, "Show which of the kernel's locks are waited for, by whom and for how long") \
	X("mem", cmd_mem, "Profile loads and stores, and where they found their data") \
	X("probe", cmd_probe, "Turn functions of the kernel or of a program into events") \
	X("record", cmd_record, "Sample a command, running tasks or the machine into perf.data") \
	X("report", cmd_report, "Show where the samples of a recording fell") \
	X("sched", cmd_sched, "Record the scheduler, and show who waited for a CPU and why") \
	X("script", cmd_script, "Print each sample of a recording") \
	X("stat", cmd_stat, "Count the events of a command, running tasks or the machine") \
	X("test", cmd_test, "Check what works on this machine, and say what to change") \
	X("timechart", cmd_timechart, "Draw what the CPUs and the tasks did over time, as SVG") \
	X("top", cmd_top, "Show where the machine or a process spends its time, live") \
	X("trace", cmd_trace, "Follow system calls, probes and tracepoints as they happen") \
	X("version", cmd_version, "Print the version")
/* clang-format on */

#define DECLARE_BUILTIN(name, function, summary) \
	struct error *function(const struct invocation *invocation);
BUILTINS(DECLARE_BUILTIN)

struct preset;
/* kperf record with these defaults, for a subcommand such as "sched record". */
struct error *record_with_preset(const struct invocation *invocation, const struct preset *preset);

struct report_preset;
/* kperf report with these changes, for "mem report". */
struct error *report_with_preset(const struct invocation *invocation, struct report_preset *preset);
