/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Events that a command adds to those of the user, and that need more than a tracepoint's name. */
#pragma once

#include "base/error.h"
#include "base/vec.h"

struct measure_setup;
struct source;

struct extension {
	void *context;
	/* Adds its events after the user's, and calls selection__configure(). */
	struct error *(*configure)(void *context, struct measure_setup *setup);
	/* The counters are open and have their ring buffers. */
	struct error *(*on_open)(void *context, struct source *source);
	/* Appends to the synthesized records: at the start with @pids NULL, and for each later
	 * file. */
	void (*synthesize)(void *context, struct source *source, const int_vec *pids);
};
