/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Turns signals into something to poll for, so that no handler runs and nothing is left half done.
 * Holds may nest.
 */
#pragma once

#include <signal.h>

#include "base/error.h"

struct signals {
	int fd;
	sigset_t previous;
	bool held;
};

/* Holds SIGCHLD, and every signal that would end the program and can be caught. */
struct error *signals__hold(struct signals *signals);
/* The next signal that has arrived, or 0. *@from_terminal tells a key press from a kill. */
int signals__next(const struct signals *signals, bool *from_terminal);
/* The next signal other than SIGCHLD, or 0. */
int signals__interruption(const struct signals *signals);
/* Signals that are still pending take their usual effect, unless an outer hold is in force. */
void signals__release(struct signals *signals);
