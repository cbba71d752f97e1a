/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Two programs, for raw_syscalls:sys_enter and sys_exit, that copy what a call's arguments point to
 * into samples of a bpf-output event. Each runs just before its tracepoint's own sample is taken.
 * They cannot wait for a page, so what cannot be read at the entry is read again at the exit, when
 * the kernel has faulted it in. The struct starts zeroed, and owns its descriptors.
 */
#pragma once

#include "measure/task-filter.h"

#define CAPTURED_ARGUMENTS 6
#define CAPTURED_NUMBERS 1024	 /* calls with a higher one have no plan */
#define CAPTURED_STRING_MAX 4096 /* a string of this length may have been cut */
#define CAPTURED_LIST_MAX 32

enum capture_kind {
	CAPTURE_NOTHING,
	CAPTURE_STRING,
	CAPTURE_BYTES,	/* ->size of them */
	CAPTURE_RESULT, /* the same, at the exit */
	CAPTURE_SIZED,	/* as many as the next argument says, up to ->size */
	CAPTURE_LIST,	/* pointers up to a null one, and the string at each */
};

struct capture_plan {
	struct {
		u8 kind, size;
	} arguments[CAPTURED_ARGUMENTS];
	u8 is_set;
	u8 execs; /* once it has succeeded, its addresses mean something else */
};

/* A sample's raw data. */
struct captured_memory {
	u64 address;
	u32 size;
	char bytes[CAPTURED_STRING_MAX + 1];
};

struct syscall_program {
	struct task_filter filter;
	int enter, exit;
	int plans, outputs, scratch, retries;
	int_vec fds;
};

/* @id_offset is that of the first field in the records of both tracepoints. The caller starts
 * ->filter. */
struct error *syscall_program__load(struct syscall_program *program, const struct target *target,
				    int id_offset);
struct error *syscall_program__plan(const struct syscall_program *program, u32 number,
				    const struct capture_plan *plan);
/* Gives it the counter of the bpf-output event on a CPU. */
struct error *syscall_program__connect(const struct syscall_program *program, u32 cpu, int counter);
void syscall_program__close(struct syscall_program *program);
