/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A tracepoint's fields as members of a JSON object. The name and the type of each follow from the
 * tracepoint's format, and not from a value or from the recording's other events.
 */
#pragma once

#include "probe-fields/probe-field.h"

struct field_column {
	const char *head; /* a comma, the quoted name and a colon */
	size_t head_size;
	const struct format_field *field;
	const struct format_field *base; /* of a probe's address, to which the field is added */
	struct field_tag tag;
	enum {
		COLUMN_NULL,
		COLUMN_NUMBER,
		COLUMN_NUMBERS,
		COLUMN_TEXT,
		COLUMN_PROBE_CHARS,
		COLUMN_PROBE_STRING,
		COLUMN_PROBE_STRINGS,
	} kind;
	struct ctype number; /* the type of each */
};

struct field_columns {
	const struct tracepoint *tracepoint;
	struct field_column *all;
	size_t count;
};

/* @event is the name of the event. The result lives in @arena. */
struct field_columns field_columns__of(const struct tracepoint *tracepoint, const char *event,
				       struct arena *arena);
/* Appends them to an object that has a member already. */
void field_columns__print(const struct field_columns *columns, struct cursor raw, struct buf *out);
