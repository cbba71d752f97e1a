/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Prints the events of kprobes and uprobes. The kernel does not print those by their print format,
 * which loses floating point, arrays of strings and faults. Private to tracing.c.
 */
#pragma once

#include "tracepoint/print-format.h"

struct probe_printer {
	const struct evaluator *evaluator;
	struct buf *out;
	const char *only; /* the field or the struct whose value is wanted; NULL for all */
};

/*
 * Gives the fields their labels and aliases. An alias is the name without its tag, a member's path,
 * or "" for an auxiliary field.
 */
void probe_format__name_fields(struct tracepoint *tracepoint, struct arena *arena);
/* Returns false, with nothing added, for any other event. */
bool probe_format__print(const struct print_format *format, const struct probe_printer *printer);
