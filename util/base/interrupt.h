/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * While signals are held, a write that blocks would keep them from ever ending the program. This
 * is how a writer learns that it should give up.
 */
#pragma once

#include "base/common.h"

/* Whether signals are held or one has been taken, so that none can be counted on to end a write. */
bool interrupt__is_deferred(void);
/* For whoever takes a held signal that is to end the run. */
void interrupt__note(void);
/* Whether such a signal has been taken or is pending. */
bool interrupt__has_come(void);
/*
 * Waits until @fd takes PIPE_BUF bytes. Returns false if there has been an interrupt, and the
 * reader has then taken nothing for a while.
 */
bool interrupt__wait_for_room(int fd);
