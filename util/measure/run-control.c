// SPDX-License-Identifier: GPL-2.0-or-later
#include "measure/run-control.h"

#include "base/clock.h"
#include "sys/procfs.h"

#define TASK_CHECK_INTERVAL (20 * NSEC_PER_MSEC)

static void handle_stop_signal(struct run_control *run, int number, bool from_terminal)
{
	struct workload *workload = &run->workload;
	bool may_wait = run->waits_for_workload && number == SIGINT;

	if (may_wait && run->signal && from_terminal && workload->pid)
		kill(workload->pid, SIGKILL);
	workload__note_signal(workload, number, from_terminal);
	run->ended |= !may_wait || run->signal || !workload->was_signalled;
	run->signal = number;
}

static struct error *read_signals(void *context)
{
	struct run_control *run = context;
	bool from_terminal;

	for (int number; (number = signals__next(&run->signals, &from_terminal));) {
		if (number == SIGUSR2 && run->takes_snapshots)
			run->snapshot_requested = true;
		else if (number != SIGCHLD)
			handle_stop_signal(run, number, from_terminal);
	}
	return NULL;
}

struct error *run_control__open(struct run_control *run, const char *loop_name)
{
	TRY(signals__hold(&run->signals));
	run->loop.name = loop_name;
	run->on_signal = event_loop__add_fd(&run->loop, run->signals.fd, POLLIN, read_signals, run);
	return NULL;
}

struct error *run_control__prepare_workload(struct run_control *run)
{
	run->ended = false;
	return workload__prepare(
		&run->workload, run->target->command,
		(struct workload_options){ run->stdout_is_taken,
					   target__follows_children(run->target) });
}

/* A counter of a whole CPU never hangs up. Returns -1 if no task's counter is left. */
static int next_task_counter(struct run_control *run)
{
	for (; run->first_alive < run->counters->all.len; run->first_alive++)
		if (run->counters->all.items[run->first_alive].tid != -1)
			return run->counters->all.items[run->first_alive].fd;
	return -1;
}

void run_control__watch_counters(struct run_control *run, const struct counters *counters)
{
	run->counters = counters;
	run->on_hangup = event_loop__add_fd(&run->loop, next_task_counter(run), POLLIN, NULL, NULL);
}

void run_control__watch_tasks(struct run_control *run)
{
	run->tasks = run->target->pid_list ? &run->target->pids : &run->target->tids;
}

/* SIGCHLD reports the command's exit. After that its background processes are checked by time. */
static bool workload_is_over(struct run_control *run)
{
	return run->workload.name && (run->on_signal->revents || !run->workload.pid) &&
	       workload__is_over(&run->workload);
}

/* All must hang up, so it is enough to poll one at a time. */
static bool counters_have_hung_up(struct run_control *run)
{
	if (!run->counters)
		return false;
	for (struct pollfd next = { -1, POLLIN, run->on_hangup->revents }; next.revents & POLLHUP;
	     poll(&next, 1, 0)) {
		run->first_alive++;
		next.fd = next_task_counter(run);
		if (next.fd < 0)
			return true;
		event_handler__set_fd(run->on_hangup, next.fd);
	}
	return false;
}

static bool tasks_have_exited(struct run_control *run)
{
	if (!run->tasks)
		return false;
	while (run->first_alive < run->tasks->len &&
	       procfs__has_ended(run->tasks->items[run->first_alive], run->target->pid_list))
		run->first_alive++;
	return run->first_alive == run->tasks->len;
}

/* Some ends wake no descriptor. */
static u64 next_check(const struct run_control *run)
{
	if (run->tasks)
		return clock__now() + TASK_CHECK_INTERVAL;
	if (run->workload.name && !run->workload.pid)
		return clock__now() + BACKGROUND_CHECK_MS * NSEC_PER_MSEC;
	return NO_DEADLINE;
}

struct error *run_control__poll(struct run_control *run, u64 deadline)
{
	u64 check = next_check(run);

	run->snapshot_requested = false;
	TRY(event_loop__poll(&run->loop, min(deadline, check)));
	/* A workload that exited along with the signal is then reaped, and its status counts. */
	if (!run->ended || run->waits_for_workload)
		run->ended |= workload_is_over(run);
	run->ended = run->ended || counters_have_hung_up(run) || tasks_have_exited(run);
	return NULL;
}

void run_control__stop_workload(struct run_control *run)
{
	workload__stop(&run->workload, &run->signals);
}

void run_control__close(struct run_control *run)
{
	event_loop__free(&run->loop);
	/* A second Ctrl-C during the cleanup must not kill us when signals are unblocked. */
	while (run->signals.held && signals__interruption(&run->signals))
		continue;
	signals__release(&run->signals);
}
