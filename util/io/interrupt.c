// SPDX-License-Identifier: GPL-2.0-or-later
#include "io/interrupt.h"

#include <poll.h>
#include <signal.h>

#define CHECK_MS 100
#define GRACE_PERIOD_MS 2000

static enum {
	NOT_INTERRUPTED,
	INTERRUPTED,
	TIMED_OUT
} state;

bool interrupt__is_deferred(void)
{
	sigset_t held;

	return __atomic_load_n(&state, __ATOMIC_RELAXED) ||
	       (pthread_sigmask(SIG_BLOCK, NULL, &held) == 0 && sigismember(&held, SIGTERM));
}

void interrupt__note(void)
{
	__atomic_compare_exchange_n(&state, &(typeof(state)){ NOT_INTERRUPTED }, INTERRUPTED, false,
				    __ATOMIC_RELAXED, __ATOMIC_RELAXED);
}

bool interrupt__has_come(void)
{
	sigset_t pending;

	return __atomic_load_n(&state, __ATOMIC_RELAXED) ||
	       (sigpending(&pending) == 0 &&
		(sigismember(&pending, SIGINT) || sigismember(&pending, SIGTERM) ||
		 sigismember(&pending, SIGHUP) || sigismember(&pending, SIGQUIT)));
}

bool interrupt__wait_for_room(int fd)
{
	struct pollfd output = { fd, POLLOUT, 0 };
	/* Standard error may be the same pipe, and each message must not wait anew. */
	int left =
		__atomic_load_n(&state, __ATOMIC_RELAXED) == TIMED_OUT ? CHECK_MS : GRACE_PERIOD_MS;

	while (left > 0 && poll(&output, 1, CHECK_MS) <= 0)
		left -= interrupt__has_come() ? CHECK_MS : 0;
	if (left <= 0)
		__atomic_store_n(&state, TIMED_OUT, __ATOMIC_RELAXED);
	return left > 0;
}
