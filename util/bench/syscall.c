// SPDX-License-Identifier: GPL-2.0-or-later
#include "bench/syscall.h"

#include <signal.h>
#include <unistd.h>

#include "base/clock.h"
#include "bench/resources.h"
#include "io/file.h"
#include "sys/child.h"

#define STATUS_CANNOT_RUN 126

/* The child ends at once by itself, and child__fork() would add to what is measured. */
static struct error *run_child(char *program)
{
	int pid = fork();

	if (pid < 0)
		return resources__error("start a process");
	if (!pid && program)
		execve(program, (char *[]){ program, NULL }, (char *[]){ NULL });
	if (!pid)
		_exit(program ? STATUS_CANNOT_RUN : 0);
	return child__check_status(program ?: "a child", child__wait(pid));
}

struct error *syscall_bench__run(void *context, struct bench_result *result)
{
	const struct syscall_bench *bench = context;
	AUTO_FREE char *program = bench->call == BENCH_EXECVE ? file__find_program("true") : NULL;

	if (bench->call == BENCH_EXECVE && !program)
		return error__new("the program 'true', which this benchmark runs, is not in PATH");
	/* If it is ignored, wait() gives no status. */
	signal(SIGCHLD, SIG_DFL);

	u64 start = clock__now();

	for (u64 loop = 0; loop < bench->loops; loop++) {
		if (bench->call == BENCH_GETPPID)
			getppid();
		else if (bench->call == BENCH_GETPGID)
			getpgid(0);
		else
			TRY(run_child(program));
	}
	result->elapsed = clock__now() - start ?: 1;
	return NULL;
}
