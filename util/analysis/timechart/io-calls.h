/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Turns the system calls for I/O into spans of a chart. */
#pragma once

#include "analysis/timechart/chart.h"

/* Each is "syscalls:sys_enter_NAME" or "syscalls:sys_exit_NAME". */
struct io_call {
	const char *name;
	enum span_kind kind;
};

extern const struct io_call io_calls[]; /* ends with {} */

/* Handlers, whose state is the chart. The first reads an optional "fd", and the second "ret". */
struct error *io_calls__on_enter(void *state, const struct hit *hit);
struct error *io_calls__on_exit(void *state, const struct hit *hit);
