// SPDX-License-Identifier: GPL-2.0-or-later
#include "syscall/table-sharing.h"

#include <linux/kcmp.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "io/file.h"
#include "sys/procfs.h"

/* The results of kcmp(), which orders the tables. */
enum {
	SAME_TABLE,
	LOWER_TABLE,
	HIGHER_TABLE
};

struct process {
	int pid, live_tid;
};

static long order_tables(int a, int b)
{
	return syscall(SYS_kcmp, a, b, KCMP_FILES, 0, 0);
}

static int compare_tables(const void *left, const void *right)
{
	const struct process *a = left, *b = right;
	long order = order_tables(a->live_tid, b->live_tid);

	return (order == HIGHER_TABLE) - (order == LOWER_TABLE);
}

void table_sharing__list_processes(const int_vec *all, int_vec *pids)
{
	AUTO_VEC VEC(struct process) processes = {};

	vec__for_each(pid, all)
		if (order_tables(*pid, *pid) == SAME_TABLE)
			vec__push(&processes, { *pid, procfs__live_thread(*pid) });
	vec__sort(&processes, compare_tables);
	for (size_t i = 1; i < processes.len; i++) {
		const struct process *pair = &processes.items[i - 1];

		if (order_tables(pair[0].live_tid, pair[1].live_tid) == SAME_TABLE) {
			vec__push(pids, pair[0].pid);
			vec__push(pids, pair[1].pid);
		}
	}
}

/* A thread that is ending has no table, which kcmp() takes for another one. */
static bool has_table(int tid)
{
	AUTO_FREE char *status = file__read_text("/proc/%d/status", tid);

	return status && !strstr(status, "\nFDSize:\t0\n");
}

bool table_sharing__is_split(int pid)
{
	AUTO_VEC int_vec tids = {};
	int first = procfs__live_thread(pid);

	procfs__list_threads(pid, &tids);
	vec__for_each(tid, &tids)
		if (order_tables(first, *tid) > SAME_TABLE && has_table(*tid))
			return true;
	return false;
}
