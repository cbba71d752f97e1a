// SPDX-License-Identifier: GPL-2.0-or-later
#include "output/pager.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "io/file.h"
#include "output/terminal.h"

/* The shell survives SIGINT and SIGQUIT, and falls back to cat if the pager cannot be run. */
#define RUN_PAGER "trap : INT QUIT; eval \"$1\"; case $? in 126 | 127) exec cat ;; esac"

static const char *choose_pager(void)
{
	const char *chosen = getenv("PERF_PAGER") ?: getenv("PAGER");

	if (chosen)
		return *chosen && !streq(chosen, "cat") ? chosen : NULL;

	AUTO_FREE char *less = file__find_program("less");

	return less && terminal__is_capable() ? "less" : NULL;
}

void pager__start(struct pager *pager, bool wanted)
{
	const char *command = wanted && isatty(STDOUT_FILENO) ? choose_pager() : NULL;
	int ends[2];

	if (!command || pipe2(ends, O_CLOEXEC))
		return;

	int pid = fork();

	if (!pid) {
		dup2(ends[0], STDIN_FILENO);
		setenv("LESS", "FRSX", false);
		execl("/bin/sh", "sh", "-c", RUN_PAGER, "sh", command, NULL);
		_exit(127);
	}
	if (pid > 0) {
		*pager = (struct pager){ pid, fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0) };
		dup2(ends[1], STDOUT_FILENO);
		/* The pager has the terminal, so it decides what an interrupt means. */
		signal(SIGINT, SIG_IGN);
		signal(SIGPIPE, SIG_IGN);
	}
	close(ends[0]);
	close(ends[1]);
}

void pager__finish(struct pager *pager)
{
	if (!pager->pid)
		return;
	dup2(pager->saved_stdout, STDOUT_FILENO);
	close(pager->saved_stdout);
	while (waitpid(pager->pid, NULL, 0) < 0 && errno == EINTR)
		continue;
	signal(SIGINT, SIG_DFL);
	pager->pid = 0;
}
