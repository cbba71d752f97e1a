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
	const struct tep_format_field *only; /* the field whose value is wanted; NULL for all */
};

bool probe_format__applies(const struct tep_event *event);
/* Makes each field's alias its name without a tag, or empty if it only goes with another. */
void probe_format__name_fields(struct tep_event *event);
/* Returns false, with nothing added, for any other event. */
bool probe_format__print(const struct tep_event *event, const struct probe_printer *printer);
