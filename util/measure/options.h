/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Rows of option tables that fill in a struct measure_setup, for record and top. */
#pragma once

#include "measure/setup.h"

/* Narrower choices of tasks than those of TARGET_OPTIONS. */
#define TASK_OPTIONS(setup)                                                               \
	OPT_GROUP(OPT_STRING('u', "uid", &(setup)->target.user, "user",                   \
			     "the running processes of this user"),                       \
		  OPT_STRING('G', "cgroup", &(setup)->sampling.cgroups, "names",          \
			     "with -a, only the tasks of these cgroups, event by event"), \
		  OPT_FLAG('i', "no-inherit", &(setup)->target.no_inherit,                \
			   "leave out the tasks that the target starts",                  \
			   .given = &(setup)->target.inherit_given))

#define BRANCH_STACK_OPTIONS(sampling)                                                            \
	OPT_GROUP(OPT_FLAG('b', "branch-any", &(sampling)->any_branch,                            \
			   "record the last branches taken"),                                     \
		  OPT_CALLBACK('j', "branch-filter", sampling__parse_branches, sampling, "kinds", \
			       "record the last branches of these kinds"))

#define CONTAINER_OPTIONS(sampling)                                    \
	OPT_GROUP(OPT_FLAG(0, "namespaces", &(sampling)->namespaces,   \
			   "record the namespaces of each task"),      \
		  OPT_FLAG(0, "all-cgroups", &(sampling)->all_cgroups, \
			   "record the cgroup of each sample"))

#define SAMPLE_FIELD_OPTIONS(sampling)                                                             \
	OPT_GROUP(                                                                                 \
		OPT_CHOICE('T', "timestamp", &(sampling)->times,                                   \
			   "record the time of each sample (the default)"),                        \
		OPT_CHOICE('P', "period", &(sampling)->periods,                                    \
			   "record its period (default: unless it is fixed)"),                     \
		OPT_FLAG(0, "sample-cpu", &(sampling)->cpus, "record its CPU"),                    \
		OPT_FLAG(0, "sample-identifier", &(sampling)->identifiers,                         \
			 "record the id of its counter"),                                          \
		OPT_FLAG('d', "data", &(sampling)->addresses, "record its data address"),          \
		OPT_FLAG(0, "phys-data", &(sampling)->physical_addresses,                          \
			 "record the physical address of that"),                                   \
		OPT_FLAG(0, "data-page-size", &(sampling)->data_page_sizes,                        \
			 "record the size of the data's page"),                                    \
		OPT_FLAG(0, "code-page-size", &(sampling)->code_page_sizes,                        \
			 "record the size of the code's page"),                                    \
		OPT_FLAG('W', "weight", &(sampling)->weights,                                      \
			 "record its weight, such as a load's latency"),                           \
		OPT_FLAG(0, "transaction", &(sampling)->transactions,                              \
			 "record why a hardware transaction aborted"),                             \
		OPT_CALLBACK('I', "intr-regs", sampling__parse_registers,                          \
			     &(sampling)->interrupt_registers, "names",                            \
			     "record these registers at the interrupt; '?' lists them",            \
			     .fallback = "all", .attached = true),                                 \
		OPT_CALLBACK(0, "user-regs", sampling__parse_registers,                            \
			     &(sampling)->user_registers, "names",                                 \
			     "record these registers of user space", .fallback = "all",            \
			     .attached = true),                                                    \
		OPT_FLAG('R', "raw-samples", &(sampling)->raw, "record raw data for every event"), \
		OPT_FLAG(0, "running-time", &(sampling)->running_times,                            \
			 "add the time enabled and running to the counts of :S"),                  \
		OPT_FLAG(0, "user-callchains", &(sampling)->only_user_frames,                      \
			 "take only the user's part of a stack"),                                  \
		OPT_FLAG(0, "kernel-callchains", &(sampling)->only_kernel_frames,                  \
			 "take only the kernel's part"),                                           \
		BRANCH_STACK_OPTIONS(sampling))

/* How the events count. */
#define COUNTING_OPTIONS(sampling)                                                             \
	OPT_GROUP(RATE_OPTIONS(sampling),                                                      \
		  OPT_FLAG(0, "strict-freq", &(sampling)->strict_frequency,                    \
			   "fail if the kernel does not allow that frequency"),                \
		  OPT_FLAG(0, "all-user", &(sampling)->all_user,                               \
			   "sample only user space, with every event"),                        \
		  OPT_FLAG(0, "all-kernel", &(sampling)->all_kernel,                           \
			   "sample only the kernel, with every event"),                        \
		  OPT_FLAG(0, "group", &(sampling)->one_group, "put all events in one group"), \
		  OPT_FLAG('s', "stat", &(sampling)->thread_counts,                            \
			   "record the counts of each thread"),                                \
		  OPT_FLAG('n', "no-samples", &(sampling)->no_samples, "take no samples"))

#define SYNTHESIS_OPTIONS(synthesis)                                                   \
	OPT_GROUP(OPT_NUMBER(0, "num-thread-synthesize", &(synthesis)->threads, "n",   \
			     "read the running processes on this many threads"),       \
		  OPT_NUMBER(0, "proc-map-timeout", &(synthesis)->timeout_ms, "ms",    \
			     "stop reading the mappings of a process after this long", \
			     .key = "core.proc-map-timeout"),                          \
		  OPT_FLAG(0, "no-bpf-event", &(synthesis)->skips_bpf,                 \
			   "do not name the BPF programs that are already loaded"))

#define REALTIME_OPTION(drain) \
	OPT_NUMBER('r', "realtime", &(drain)->priority, "priority", "run under SCHED_FIFO")
