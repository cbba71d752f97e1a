/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The cost of one system call, made over and over. */
#pragma once

#include "base/error.h"
#include "bench/result.h"

enum bench_syscall {
	BENCH_GETPPID,
	BENCH_GETPGID,
	BENCH_FORK,   /* with the child's exit, and the wait for it */
	BENCH_EXECVE, /* of true(1), in such a child */
};

struct syscall_bench {
	enum bench_syscall call;
	u64 loops;
};

/* It takes a struct syscall_bench. */
struct error *syscall_bench__run(void *bench, struct bench_result *result);
