/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A tracepoint's "print fmt", compiled once into an arena, and printing records by it. A value
 * that only the kernel could work out is shown as ?(FIELD=VALUE,...), with the fields it needs.
 */
#pragma once

#include "tracepoint/conversion.h"
#include "tracepoint/node.h"

#define MAX_PRINT_FORMAT_SIZE 65536

/* Some text, and the conversion that follows it. */
struct piece {
	const char *text;
	size_t length;
	struct conversion conversion;
	const struct node *width, *precision, *value; /* each may be NULL */
	const struct format_field **inputs;	      /* of those three; it ends with NULL */
};

struct print_format {
	const struct tracepoint *tracepoint;
	const char *string;   /* with its escapes decoded; NULL if there is none */
	struct piece *pieces; /* NULL if it is not understood: the fields are then listed by name */
	size_t count;
	/* With ->pieces: where its text names a variable or an enumerator, in order; then NULL. */
	const char **unknown_names;
};

struct print_format *print_format__compile(const struct tracepoint *tracepoint,
					   struct arena *arena);

/* These append text that is safe for a terminal, for the record that @evaluator holds. */
void print_format__print(const struct print_format *format, struct evaluator *evaluator,
			 struct buf *out);
/* The name that it gives to a field's number, as by __print_symbolic(). Returns false if none. */
bool print_format__print_name(const struct print_format *format, const struct format_field *field,
			      struct evaluator *evaluator, struct buf *out);
/* One field, by its conversion if it has one to itself. */
void print_format__print_field(const struct print_format *format, const struct format_field *field,
			       struct evaluator *evaluator, struct buf *out);
