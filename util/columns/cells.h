/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The kinds of column, and what each shows. */
#pragma once

#include "data/branch.h"
#include "replay/consumer.h"
#include "replay/session.h"

/* What a key column shows for a row. Cells are interned, and sort by number, then by text. */
struct cell {
	u64 number;
	u64 identity; /* tells apart two things that look alike */
	char text[];
};

struct columns;

/* State for extracting the sample keys of a histogram. It starts zeroed but for the first three. */
struct sample_values {
	struct session *session;
	const struct columns *columns;
	bool callee_first;	   /* the order of call graphs */
	struct branch branch;	   /* the one that is being counted */
	u32 branch_source;	   /* the location of its ->from */
	struct intern_table texts; /* the values that are no number */
	struct buf scratch;
};

struct dso_cell {
	u32 number; /* of its name's cell, plus one */
	u64 hash;   /* of its name */
};

/* It starts zeroed but for the first two members. */
struct cells {
	struct session *session;
	const struct sample_values *values;
	struct intern_table table;
	VEC(struct dso_cell) by_dso;
	struct buf scratch;
	bool next_is_new; /* the next symbol cell is known to be unique, so skip the look-up */
	/* Of a series: by a symbol's address in memory, how many before it have its name. */
	struct hashmap namesakes, searched_tables;
};

enum metric {
	METRIC_NONE,
	METRIC_OVERHEAD,
	METRIC_CHILDREN,
	METRIC_KERNEL,
	METRIC_USER,
	METRIC_GUEST_KERNEL,
	METRIC_GUEST_USER,
	METRIC_SAMPLES,
	METRIC_PERIOD,
	METRIC_COUNT,
};

/* What the value of a sample key is. */
enum value_kind {
	VALUE_OF_ITSELF,
	VALUE_OF_COMM,
	VALUE_OF_TASK,
	VALUE_OF_LOCATION,
	VALUE_OF_TEXT, /* an id in the sample values' texts */
};

/* What tells two frames of a call graph apart. */
enum frame_key {
	FRAME_BY_FUNCTION,
	FRAME_BY_ADDRESS,
	FRAME_BY_LINE,
};

struct column;

/* A column is a metric, a key of the sample, or a key of the location. */
struct column_type {
	const char *name, *alias, *title;
	enum metric metric;
	/* Runs for every sample, so it only picks a number. ->of_value makes the cell later. */
	u32 (*of_sample)(struct sample_values *values, const struct column *column,
			 const struct hit *hit);
	u32 (*of_value)(struct cells *cells, u32 value);
	u32 (*of_location)(struct cells *cells, u32 location);
	/* Optional: rows are told apart by the cell, but show what this makes of it. */
	u32 (*of_total)(struct cells *cells, u32 cell, u64 samples);
	enum value_kind value_kind;
	u8 least_width;
	bool reads_symbols, reads_lines;
	bool by_address; /* it tells apart the addresses in a function, as lines do */
	bool is_of_dso;	 /* it tells apart nothing within one */
	bool needs_branches;
	bool yields_to_field; /* in one recording, to a tracepoint's field of its name */
	bool is_thread_safe;  /* ->of_sample changes nothing, and reads only what a worker may */
	u64 field;	      /* the PERF_SAMPLE_ bits of which it needs one, or 0 */
	const char *field_description; /* for recording__require() */
};

struct column {
	const struct column_type *type;
	const char *title;
	const char *event, *field; /* of a tracepoint field; the event may be NULL */
	bool is_raw;		   /* a tracepoint is shown without its format */
	u32 level;		   /* of a key in a hierarchy */
};

/* Each ends with a NULL name. */
extern const struct column_type column_types[], branch_column_types[], tracepoint_column_types[],
	memory_column_types[];
extern const struct column_type field_column_type;

static inline const struct cell *cells__get(const struct cells *cells, u32 id)
{
	return intern__get(&cells->table, id);
}

static inline size_t cells__length(const struct cells *cells, u32 id)
{
	return intern__size(&cells->table, id) - offsetof(struct cell, text);
}

/* Starts a cell, whose text is then appended to the buffer. */
struct buf *cells__start(struct cells *cells, u64 number, u64 identity);
u32 cells__finish(struct cells *cells);
/* These make a whole cell: of untrusted text, or of a location. */
u32 cells__text(struct cells *cells, const char *text);
u32 cells__dso(struct cells *cells, u32 location);
u32 cells__symbol(struct cells *cells, u32 id);
u32 cells__line(struct cells *cells, u32 id);
/* The cell for the function that a location is in, as a call graph names it. */
u32 cells__function(struct cells *cells, u32 id, enum frame_key key);
int cells__compare(const struct cells *cells, u32 a, u32 b);
void cells__free(struct cells *cells);
