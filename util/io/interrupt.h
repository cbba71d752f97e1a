/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * While signals are blocked, a write() to a full pipe would keep them from ever ending the program.
 * This tells a writer when to give up.
 */
#pragma once

#include "base/common.h"

/* Whether signals are blocked or one has been consumed, so that none will interrupt a write(). */
bool interrupt__is_deferred(void);
/* Call it after reading a signal that is to end the run from a signalfd. */
void interrupt__note(void);
/* Whether such a signal has been read or is pending. */
bool interrupt__has_come(void);
/*
 * Waits until @fd takes PIPE_BUF bytes. Returns false if there has been an interrupt, and the
 * reader has then taken nothing for a while.
 */
bool interrupt__wait_for_room(int fd);
