/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The formats of tracepoints, as a recording stores them, and printing by them. Nothing outside
 * this folder sees libtraceevent.
 */
#pragma once

#include "base/buf.h"
#include "base/cursor.h"
#include "base/vec.h"

struct tracepoint_source {
	const char *system, *format;
};

/* What goes into the tracing data. The texts are those of tracefs. */
struct tracing_source {
	const char *header_page, *header_event, *printk_formats;
	VEC(struct tracepoint_source) tracepoints;
};

void tracing__encode(const struct tracing_source *source, struct buf *out);

struct tracing;
struct tracepoint;

/* Gives the name and start of the kernel function at *@address, or NULL. */
typedef const char *tracing_resolver(void *context, u64 *address);

/* The result, which the caller frees, owns all its tracepoints. */
struct error *tracing__parse(struct cursor data, struct tracing **tracing);
void tracing__set_resolver(struct tracing *tracing, tracing_resolver *resolver, void *context);
void tracing__free(struct tracing *tracing);

/* These accept NULL for @tracing. */
const struct tracepoint *tracing__find(const struct tracing *tracing, u64 id);
/* "SYSTEM:NAME", which the caller frees. */
char *tracepoint__name(const struct tracepoint *tracepoint);
/* Appends the names of its own fields, which live as long as it does. */
void tracepoint__field_names(const struct tracepoint *tracepoint, string_vec *names);

/* These append text that is safe for a terminal. */
void tracing__print(struct tracing *tracing, const struct tracepoint *tracepoint, struct cursor raw,
		    struct buf *out);
/* Returns false if there is no such field. */
bool tracing__print_field(struct tracing *tracing, const struct tracepoint *tracepoint,
			  const char *field, struct cursor raw, struct buf *out);
