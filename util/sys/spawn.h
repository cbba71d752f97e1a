/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Runs another program to its end, without a shell. */
#pragma once

#include "base/buf.h"
#include "base/error.h"

/*
 * Appends its standard output to @output, and gives its status as a shell does. Its standard
 * error is ours unless @silent. The error's code is ENOENT if there is no such program.
 */
struct error *spawn__capture(const char *const *argv, bool silent, struct buf *output, int *status);
/* What a shell would put in $? for this result of wait(). */
int spawn__shell_status(int wait_status);
