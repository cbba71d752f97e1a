// SPDX-License-Identifier: GPL-2.0-or-later
#include "sys/workload.h"

#include <errno.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "sys/spawn.h"

#define STATUS_CANNOT_RUN 126
#define STATUS_NOT_FOUND 127
#define GRACE_MS 2000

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
				bool keep_stdout_free)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return error__system("cannot start '%s'", argv[0]);

	AUTO_CLOSE int ours = ends[0], theirs = ends[1];
	int pid = fork();

	if (pid < 0)
		return error__system("cannot start '%s'", argv[0]);
	if (!pid) {
		close(ours);
		run_child(theirs, argv, keep_stdout_free);
	}
	*workload = (struct workload){ argv[0], pid, take_fd(&ours), 0 };
	return NULL;
}

struct error *workload__start(struct workload *workload)
{
	AUTO_CLOSE int channel = take_fd(&workload->channel);
	int code;

	if (send(channel, "", 1, MSG_NOSIGNAL) != 1)
		return error__system("cannot start '%s'", workload->name);
	if (read(channel, &code, sizeof(code)) != sizeof(code))
		return NULL;
	errno = code;

	struct error *err = error__system("cannot run '%s'", workload->name);

	err->status = code == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN;
	return err;
}

bool workload__has_ended(struct workload *workload)
{
	if (workload->pid && waitpid(workload->pid, &workload->wait_status, WNOHANG))
		workload->pid = 0;
	return !workload->pid;
}

void workload__stop(struct workload *workload)
{
	if (!workload->name)
		return;
	if (workload->channel >= 0)
		close(take_fd(&workload->channel));
	for (int waited = 0; !workload__has_ended(workload); waited++) {
		if (waited == 0 || waited == GRACE_MS)
			kill(workload->pid, waited ? SIGKILL : SIGTERM);
		usleep(1000);
	}
}

int workload__exit_status(const struct workload *workload)
{
	return spawn__shell_status(workload->wait_status);
}
