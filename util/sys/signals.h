/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Blocks signals and delivers them through a signalfd, so that no handler interrupts an operation.
 * Calls may nest.
 */
#pragma once

#include <signal.h>

#include "base/error.h"

struct signals {
	int fd;
	sigset_t previous;
	bool held;
};

/* Blocks SIGCHLD, and every signal that would end the program and can be caught. */
struct error *signals__hold(struct signals *signals);
/* The next signal that has arrived, or 0. *@from_terminal tells a key press from a kill. */
int signals__next(const struct signals *signals, bool *from_terminal);
/* The next signal other than SIGCHLD, or 0. */
int signals__interruption(const struct signals *signals);
/* Restores the signal mask. Pending signals then take effect, unless an outer call blocks them. */
void signals__release(struct signals *signals);

/*
 * An error that ends the program by this signal once all is cleaned up. A shell stops a script or a
 * loop only if its command dies of Ctrl-C, and not for the status 130.
 */
struct error *signals__fatal_error(int number) ERROR_MAKER;
/* The signal of such an error; else 0. */
int signals__of_error(const struct error *err);
/* Dies of it, without a core dump. */
void signals__die(int number);
