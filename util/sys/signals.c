// SPDX-License-Identifier: GPL-2.0-or-later
#include "sys/signals.h"

#include <errno.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "io/interrupt.h"

static bool is_ignored(int number)
{
	struct sigaction action;

	return sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

struct error *signals__hold(struct signals *signals)
{
	static const int harmless[] = { SIGTSTP, SIGTTIN, SIGTTOU, SIGCONT, SIGWINCH, SIGURG };
	sigset_t set;

	sigfillset(&set);
	for (size_t i = 0; i < ARRAY_SIZE(harmless); i++)
		sigdelset(&set, harmless[i]);
	/* See io/changed-files.h. A fault would kill us if its signal were blocked. */
	sigdelset(&set, SIGBUS);
	/*
	 * Under nohup, SIGHUP stays ignored. Shells also ignore SIGINT in background jobs, but
	 * scripts use it to stop us, so that one is taken.
	 */
	if (is_ignored(SIGHUP))
		sigdelset(&set, SIGHUP);
	signal(SIGCHLD, SIG_DFL);
	signals->fd = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
	if (signals->fd < 0)
		return error__system("cannot watch for signals");
	sigprocmask(SIG_BLOCK, &set, &signals->previous);
	signals->held = true;
	return NULL;
}

int signals__next(const struct signals *signals, bool *from_terminal)
{
	struct signalfd_siginfo info;

	if (read(signals->fd, &info, sizeof(info)) != sizeof(info))
		return 0;
	*from_terminal = info.ssi_code == SI_KERNEL;
	if (info.ssi_signo != SIGCHLD && info.ssi_signo != SIGUSR2)
		interrupt__note();
	return (int)info.ssi_signo;
}

int signals__interruption(const struct signals *signals)
{
	bool from_terminal;
	int number;

	do {
		number = signals__next(signals, &from_terminal);
	} while (number == SIGCHLD);
	return number;
}

void signals__release(struct signals *signals)
{
	if (!signals->held)
		return;
	close(signals->fd);
	sigprocmask(SIG_SETMASK, &signals->previous, NULL);
	signals->held = false;
}

struct error *signals__fatal_error(int number)
{
	struct error *err = error__exit(128 + number);

	err->code = EINTR;
	return err;
}

int signals__of_error(const struct error *err)
{
	return err && !err->message && err->code == EINTR ? err->status - 128 : 0;
}

void signals__die(int number)
{
	sigset_t only;

	sigemptyset(&only);
	sigaddset(&only, number);
	prctl(PR_SET_DUMPABLE, 0);
	signal(number, SIG_DFL);
	sigprocmask(SIG_UNBLOCK, &only, NULL);
	raise(number);
}
