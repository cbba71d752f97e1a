// SPDX-License-Identifier: GPL-2.0-or-later
#include "sys/workload.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "io/log.h"
#include "sys/procfs.h"
#include "sys/spawn.h"

#define STATUS_CANNOT_RUN 126
#define STATUS_NOT_FOUND 127
#define COMM_LENGTH 15
/* A command that fails within both limits has failed at its start. */
#define BRIEF_CPU_TIME (250 * NSEC_PER_MSEC)
#define BRIEF_TIME (2000 * NSEC_PER_MSEC)
/* One request may come as two signals, as from timeout(1). */
#define REPEAT_SIGNAL_TIME (200 * NSEC_PER_MSEC)
#define SILENT_WAIT_MS 1000

static _Noreturn void run_child(int channel, const char *const *argv, bool keep_stdout_free)
{
	sigset_t none;
	char go;

	if (read(channel, &go, 1) != 1)
		_exit(STATUS_FAILURE);
	if (keep_stdout_free)
		dup2(STDERR_FILENO, STDOUT_FILENO);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	execvp(argv[0], (char *const *)argv);

	int code = errno;

	send(channel, &code, sizeof(code), MSG_NOSIGNAL);
	_exit(STATUS_NOT_FOUND);
}

struct error *workload__prepare(struct workload *workload, const char *const *argv,
				struct workload_options options)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return error__system("cannot start '%s'", argv[0]);

	AUTO_CLOSE int ours = ends[0], theirs = ends[1];

	*workload = (struct workload){ .channel = -1 };
	if (options.follow_children)
		background__adopt(&workload->background);

	int pid = fork();

	if (pid < 0)
		return error__system("cannot start '%s'", argv[0]);
	if (!pid) {
		close(ours);
		run_child(theirs, argv, options.keep_stdout_free);
	}
	workload->name = argv[0];
	workload->pid = pid;
	workload->channel = take_fd(&ours);
	return NULL;
}

struct error *workload__start(struct workload *workload)
{
	AUTO_CLOSE int channel = take_fd(&workload->channel);
	int code;

	if (send(channel, "", 1, MSG_NOSIGNAL) != 1)
		return error__system("cannot start '%s'", workload->name);
	if (read(channel, &code, sizeof(code)) != sizeof(code)) {
		workload->started = clock__now();
		return NULL;
	}
	errno = code;

	struct error *err = error__system("cannot run '%s'", workload->name);

	err->status = code == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN;
	return err;
}

static void reap_command(struct workload *workload)
{
	AUTO_ARENA struct arena arena = {};
	struct proc_task task = { .comm = "" };
	struct proc_stat stat = {};
	struct rusage usage = {};

	procfs__read_task(workload->pid, &arena, &task);
	procfs__read_stat(workload->pid, &stat);
	wait4(workload->pid, &workload->wait_status, 0, &usage);
	workload->pid = 0;
	workload->foreground = (struct foreground){
		workload->name,
		.time = clock__now() - workload->started,
		.cpu_time =
			clock__from_timeval(usage.ru_utime) + clock__from_timeval(usage.ru_stime),
		.has_failed = workload__exit_status(workload),
		.only_forked = !stat.has_reaped &&
			       !strncmp(task.comm, path__base(workload->name), COMM_LENGTH),
	};
	snprintf(workload->foreground.comm, sizeof(workload->foreground.comm), "%s", task.comm);
}

bool workload__failed_at_start(const struct workload *workload)
{
	const struct foreground *command = &workload->foreground;

	return command->has_failed && command->cpu_time < BRIEF_CPU_TIME &&
	       command->time < BRIEF_TIME;
}

bool workload__has_ended(struct workload *workload)
{
	siginfo_t info;

	while (workload->name && waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) == 0 &&
	       info.si_pid) {
		if (info.si_pid == workload->pid)
			reap_command(workload);
		else
			waitpid(info.si_pid, NULL, 0);
	}
	return !workload->pid;
}

bool workload__is_over(struct workload *workload)
{
	return workload__has_ended(workload) &&
	       (workload->was_signalled ||
		background__is_over(&workload->background, &workload->foreground));
}

void workload__note_signal(struct workload *workload, int number, bool from_terminal)
{
	AUTO_ARENA struct arena arena = {};
	struct proc_task task;

	/* SIGHUP from the terminal goes only to the session leader, not to the process group. */
	workload->was_signalled |= from_terminal && (number == SIGINT || number == SIGQUIT) &&
				   workload->pid && getpgid(workload->pid) == getpgrp() &&
				   procfs__read_task(workload->pid, &arena, &task) &&
				   !(task.ignored_signals >> (number - 1) & 1);
}

/* Returns false if a signal says to wait no longer. */
static bool take_signals(struct workload *workload, const struct signals *signals, u64 since)
{
	bool from_terminal;

	for (int number; (number = signals__next(signals, &from_terminal));) {
		if (number == SIGCHLD || number == SIGPIPE || number == SIGUSR2 ||
		    (!from_terminal && clock__now() - since < REPEAT_SIGNAL_TIME))
			continue;
		if (number != SIGINT || kill(workload->pid, SIGKILL))
			return false;
	}
	return true;
}

void workload__stop(struct workload *workload, const struct signals *signals)
{
	u64 since = clock__now();
	bool has_logged = false;

	/* A child that was never started exits when its socket is closed. */
	if (workload->name && workload->channel >= 0)
		close(take_fd(&workload->channel));
	if (!workload__has_ended(workload) && workload->started && !workload->was_signalled) {
		kill(workload->pid, SIGTERM);
		kill(workload->pid, SIGCONT);
	}
	while (!workload__has_ended(workload)) {
		if (!take_signals(workload, signals, since)) {
			log__warn("leaving '%s' running, as process %d", workload->name,
				  workload->pid);
			workload->pid = 0;
		} else if (!workload__has_ended(workload) &&
			   !poll(&(struct pollfd){ signals->fd, POLLIN, 0 }, 1, SILENT_WAIT_MS) &&
			   !has_logged) {
			log__info("Waiting for '%s' to end. Ctrl-C kills it.", workload->name);
			has_logged = true;
		}
	}
	background__close(&workload->background);
}

int workload__exit_status(const struct workload *workload)
{
	return spawn__shell_status(workload->wait_status);
}
