/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Adds the events that follow system calls to a measurement, live or recorded. It starts zeroed
 * except for ->options, owns its BPF programs, and must outlast the setup.
 */
#pragma once

#include "analysis/trace/options.h"
#include "measure/extension.h"
#include "measure/setup.h"
#include "syscall/syscall-program.h"
#include "syscall/table.h"
#include "tracepoint/format.h"

#define ENTER_EVENT "raw_syscalls:sys_enter"
#define EXIT_EVENT "raw_syscalls:sys_exit"
#define RUN_TIME_EVENT "sched:sched_stat_runtime"
/* The names of the events that serve those two, apart from NOTES_EVENT. */
#define MEMORY_EVENT "trace:memory"	/* struct captured_memory */
#define EXEC_EVENT "trace:exec"		/* sched:sched_process_exec */
#define STRINGS_PREFIX "trace:strings_" /* an event of the group syscalls, with its strings */

struct syscall_events {
	struct trace_options *options;

	struct extension extension;
	struct syscall_table table;
	struct syscall_program program;
	VEC(const struct syscall *) captured; /* those that point to memory which is read */
	bool follows_descriptors;
	struct event *notes, *memory; /* the second only with BPF */
	u64 start_time;
	int clock;
};

#define AUTO_SYSCALL_EVENTS GUARD(syscall_events__close)

/* Moves the system calls that the setup's -e options name into the choice. */
struct error *syscall_events__take_names(struct trace_options *options,
					 struct measure_setup *setup);
/* Call it after that, and before measure_setup__prepare(). */
struct error *syscall_events__add(struct syscall_events *events, struct measure_setup *setup);
void syscall_events__close(struct syscall_events *events);

/* The argument whose string a field "__NAME_val" has, in an event of the group syscalls; or NULL.
 */
const struct format_field *string_field__argument(const struct tracepoint *tracepoint,
						  const struct format_field *field);
