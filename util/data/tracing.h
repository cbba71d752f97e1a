/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The TRACING_DATA feature: encodes and parses its tracepoint formats, and prints raw samples by
 * them.
 */
#pragma once

#include "base/error.h"
#include "tracepoint/format.h"
#include "tracepoint/value.h"

struct tracepoint_source {
	const char *system, *format;
	const char *labels; /* of a probe, as in probe-label.h; may be NULL */
};

/* What goes into the tracing data. The texts are those of tracefs. */
struct tracing_source {
	const char *header_page, *header_event, *printk_formats;
	VEC(struct tracepoint_source) tracepoints;
};

void tracing__encode(const struct tracing_source *source, struct buf *out);

struct tracing;

/* The result, which the caller frees, owns all its tracepoints. */
struct error *tracing__parse(struct cursor data, struct tracing **tracing);
/* One for another thread to print with. It has no resolver yet, and must be freed first. */
struct tracing *tracing__fork(struct tracing *tracing);
void tracing__set_resolver(struct tracing *tracing, kernel_resolver *resolver, void *context);
void tracing__free(struct tracing *tracing);

/* That of the recorded machine. */
u32 tracing__page_size(const struct tracing *tracing);
/* It accepts NULL for @tracing. */
const struct tracepoint *tracing__find(const struct tracing *tracing, u64 id);

/* These append text that is safe for a terminal. */
void tracing__print(struct tracing *tracing, const struct tracepoint *tracepoint, struct cursor raw,
		    struct buf *out);
/* Returns false if there is no such field. */
bool tracing__print_field(struct tracing *tracing, const struct tracepoint *tracepoint,
			  const char *field, struct cursor raw, struct buf *out);
/* The name that the format gives to a field's number. Returns false if it gives none. */
bool tracing__print_name(struct tracing *tracing, const struct tracepoint *tracepoint,
			 const struct format_field *field, struct cursor raw, struct buf *out);
