/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Borrowing the top-level tracer, which before Linux 6.10 is the only one with function_graph. The
 * settings to put back are written to a file in /run before any is changed. The borrower holds a
 * lock on that file, so one that has text and no lock is that of a killed run.
 */
#pragma once

#include "sys/tracefs.h"

/* It starts zeroed. */
struct top_level {
	int saved; /* the locked file, or 0 */
};

/* Refuses a tracer that someone has set up, or whose buffer holds records. */
struct error *top_level__take(struct top_level *top, const struct tracefs *root);
/* Its buffers must have been closed. Accepts one that was not taken. */
struct error *top_level__restore(struct top_level *top, const struct tracefs *root);
/* Does the same for a killed run, if there was one. */
struct error *top_level__restore_left_over(const struct tracefs *root);
