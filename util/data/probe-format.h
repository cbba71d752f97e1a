/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Prints the events of kprobes and uprobes. libtraceevent shows their arrays as zeroes and their
 * narrow negative numbers as positive ones. Private to tracing.c.
 */
#pragma once

#include <traceevent/event-parse.h>

#include "data/tracing.h"

struct probe_printer {
	struct cursor raw;
	tracing_resolver *resolver; /* may be NULL */
	void *context;
	struct buf *out;
};

/* Returns false, with nothing added, for any other event. */
bool probe_format__print(const struct tep_event *event, const struct probe_printer *printer);
