// SPDX-License-Identifier: GPL-2.0-or-later
#include "sys/background.h"

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/hashmap.h"
#include "base/text.h"
#include "io/log.h"
#include "sys/procfs.h"

/* Background processes are idle if they use less than IDLE_CPU_TIME during IDLE_TIME. */
#define IDLE_CPU_TIME (50 * NSEC_PER_MSEC)
#define IDLE_TIME (1000 * NSEC_PER_MSEC)
#define MAX_DEPTH 1024
/* A launcher exits within LAUNCH_TIME, and if it starts another program, within LAUNCH_CPU_TIME. */
#define LAUNCH_TIME (2000 * NSEC_PER_MSEC)
#define LAUNCH_CPU_TIME (15 * NSEC_PER_MSEC)

struct process {
	int pid;
	struct proc_stat stat;
};

typedef VEC(struct process) process_vec;

static bool has_children(void)
{
	siginfo_t info;

	return waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) == 0;
}

static bool is_descendant(const struct background *background, const struct hashmap *parents,
			  int pid)
{
	for (int depth = 0, self = getpid(), parent; pid && depth < MAX_DEPTH;
	     depth++, pid = parent)
		if ((parent = (int)hashmap__get(parents, pid)) == self)
			return !vec__contains(&background->earlier_children, pid);
	return false;
}

static void list_descendants(const struct background *background, process_vec *found)
{
	AUTO_HASHMAP struct hashmap parents = {};
	AUTO_VEC process_vec all = {};
	AUTO_VEC int_vec pids = {};
	struct proc_stat stat;

	if (has_children())
		procfs__list_processes(&pids);
	vec__for_each(pid, &pids)
		if (procfs__read_stat(*pid, &stat) && stat.parent_pid)
			hashmap__set(&parents, vec__push(&all, { *pid, stat })->pid,
				     stat.parent_pid);
	vec__for_each(process, &all)
		if (is_descendant(background, &parents, process->pid))
			vec__push(found, *process);
}

void background__adopt(struct background *background)
{
	AUTO_VEC process_vec earlier = {};

	list_descendants(background, &earlier);
	vec__for_each(process, &earlier)
		vec__push(&background->earlier_children, process->pid);
	background->is_adopting = prctl(PR_SET_CHILD_SUBREAPER, 1) == 0;
}

static u64 cpu_time_of(const process_vec *processes)
{
	struct rusage reaped = {};

	getrusage(RUSAGE_CHILDREN, &reaped);

	u64 total = clock__from_timeval(reaped.ru_utime) + clock__from_timeval(reaped.ru_stime);

	vec__for_each(process, processes)
		total += process->stat.cpu_time;
	return total;
}

static const char *describe(const process_vec *processes, struct arena *arena)
{
	const struct process *last = vec__last(processes);
	struct proc_task task = { .comm = "" };

	procfs__read_task(last->pid, arena, &task);
	return arena__printf(arena, "process %d (%s)%s", last->pid, task.comm,
			     processes->len > 1 ?
				     arena__printf(arena, " and %zu more", processes->len - 1) :
				     "");
}

/* Whether the command only launched them. Otherwise they are helpers, such as ssh-agent. */
static bool is_daemon(const process_vec *processes, const struct foreground *command)
{
	AUTO_ARENA struct arena arena = {};
	bool are_detached = command->only_forked, have_its_comm = true;
	struct proc_task task;

	vec__for_each(process, processes) {
		are_detached |= process->stat.session != getsid(0);
		if (procfs__read_task(process->pid, &arena, &task))
			have_its_comm &= streq(task.comm, command->comm);
	}
	return !command->has_failed && command->time < LAUNCH_TIME && are_detached &&
	       (have_its_comm || command->cpu_time < LAUNCH_CPU_TIME);
}

static void start_following(struct background *background, const struct foreground *command,
			    const process_vec *processes)
{
	AUTO_ARENA struct arena arena = {};

	background->is_daemon = is_daemon(processes, command);
	log__info("'%s' has left %s running. Measuring until that ends%s, or Ctrl-C.",
		  command->name, describe(processes, &arena),
		  background->is_daemon ? "" : " or is idle");
}

static bool check_processes(struct background *background, const struct foreground *command,
			    u64 now)
{
	AUTO_VEC process_vec processes = {};
	AUTO_ARENA struct arena arena = {};
	bool is_first = !background->idle_since, is_busy = is_first || background->is_daemon;

	/* A process may fork and exit during the scan of /proc, so that both are missed. */
	for (int tries = 0; tries < 2 && !processes.len; tries++)
		list_descendants(background, &processes);
	if (!processes.len)
		return true;
	if (is_first)
		start_following(background, command, &processes);

	u64 cpu_time = cpu_time_of(&processes);

	vec__for_each(process, &processes)
		is_busy |= process->stat.waits_for_disk;
	if (is_busy || cpu_time >= background->cpu_time + IDLE_CPU_TIME) {
		background->idle_since = now;
		background->cpu_time = cpu_time;
	}
	background->ended_idle = now - background->idle_since >= IDLE_TIME;
	if (background->ended_idle)
		log__warn("no longer measuring %s, which is idle; -p measures its later work",
			  describe(&processes, &arena));
	return background->ended_idle;
}

bool background__is_over(struct background *background, const struct foreground *command)
{
	u64 now = clock__now();

	if (background->is_over || !background->is_adopting)
		return true;
	if (!has_children()) {
		u64 cpu_time = cpu_time_of(&(process_vec){});

		background->ended_idle =
			background->idle_since && !background->is_daemon &&
			cpu_time < background->cpu_time + (now - background->idle_since) /
								  (IDLE_TIME / IDLE_CPU_TIME);
		return background->is_over = true;
	}
	if (now - background->checked < BACKGROUND_CHECK_MS * NSEC_PER_MSEC / 2)
		return false;
	background->checked = now;
	return background->is_over = check_processes(background, command, now);
}

void background__close(struct background *background)
{
	if (background->is_adopting)
		prctl(PR_SET_CHILD_SUBREAPER, 0);
	vec__free(&background->earlier_children);
	background->is_adopting = false;
}
