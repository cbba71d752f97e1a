// SPDX-License-Identifier: GPL-2.0-or-later
#include "selftest/runner.h"

#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "io/log.h"
#include "sys/child.h"

#define SECOND 1000000000ULL
/* Long enough to index a kernel's DWARF under emulation. */
#define TIME_LIMIT_SECONDS 120
/* What a child gets after a signal, to remove its probes. */
#define CLEANUP_TIME (5 * SECOND)

static void conclude(struct outcome *outcome, enum verdict verdict, const char *reason)
{
	outcome->verdict = verdict;
	snprintf(outcome->reason, sizeof(outcome->reason), "%s", reason);
}

static void run_here(const struct selftest *check, unsigned int verbose, struct outcome *outcome)
{
	AUTO_MEASUREMENT struct measurement measurement;

	measurement__open(&measurement, verbose);

	AUTO_ERROR struct error *missing = requirements__check(check->requirements);
	AUTO_ERROR struct error *err = missing ? NULL : check->run(&measurement);

	if (missing)
		conclude(outcome, VERDICT_SKIPPED, missing->message);
	else if (!err)
		conclude(outcome, VERDICT_OK, buf__string(&measurement.finding));
	else if (err->message)
		conclude(outcome, VERDICT_FAILED, err->message);
	else
		outcome->signal = err->status - 128;
}

/* Passes a signal on to the child, and kills one that takes too long. Returns how it ended. */
static struct error *supervise(int pid, const struct signals *signals, int *signal)
{
	GUARD(event_loop__free) struct event_loop loop = { .name = "a check" };
	u64 deadline = clock__now() + TIME_LIMIT_SECONDS * SECOND;
	struct error *err = NULL;
	int wait_status = 0;

	event_loop__add_fd(&loop, signals->fd, POLLIN, NULL, NULL);
	while (!err && clock__now() < deadline) {
		if (waitpid(pid, &wait_status, WNOHANG) == pid)
			return child__check_status("the check", wait_status);
		err = event_loop__poll(&loop, deadline);

		int number = signals__interruption(signals);

		if (number && !*signal) {
			kill(pid, *signal = number);
			deadline = clock__now() + CLEANUP_TIME;
		}
	}
	kill(pid, SIGKILL);
	child__wait(pid);
	return err ?: error__new("the check has not ended in %d seconds", TIME_LIMIT_SECONDS);
}

static struct error *run_in_child(const struct selftest *check, unsigned int verbose,
				  const struct signals *signals, struct outcome *shared)
{
	int pid = child__fork(), signal = 0;

	if (pid < 0)
		return error__system("cannot start a process for the check");
	if (!pid) {
		run_here(check, verbose, shared);
		_exit(0);
	}

	AUTO_ERROR struct error *crash = supervise(pid, signals, &signal);

	shared->signal = signal ?: shared->signal;
	if (crash)
		conclude(shared, VERDICT_FAILED, crash->message);
	if (crash && check->requirements & (REQUIRES_UPROBES | REQUIRES_KPROBES))
		temporary_probes__remove_left_over();
	return NULL;
}

/* Signals are held, so that no check ends before it has cleaned up. */
struct error *selftest__run(const struct selftest *check, const struct runner_options *options,
			    struct outcome *outcome)
{
	GUARD(signals__release) struct signals signals = {};
	struct error *err = NULL;

	TRY(signals__hold(&signals));

	struct outcome *shared = shared_memory__alloc(sizeof(*shared));

	if (options->dont_fork)
		run_here(check, options->verbose, shared);
	else
		err = run_in_child(check, options->verbose, &signals, shared);
	*outcome = *shared;
	shared_memory__free(shared, sizeof(*shared));
	log__set_level(options->verbose, false);
	outcome->signal = signals__interruption(&signals) ?: outcome->signal;
	return err ?: outcome->signal ? error__exit(128 + outcome->signal) : NULL;
}
