/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The columns of a report: what each shows, and which the user chose. */
#pragma once

#include "replay/session.h"

/* What a key column shows for a row. Cells are interned, and sort by number, then by text. */
struct cell {
	u64 number;
	u64 identity; /* tells apart two things that look alike */
	char text[];
};

struct cells {
	struct session *session;
	struct intern_table table;
	struct intern_table texts; /* values that are text already when the sample is seen */
	struct buf scratch;
	u64 quantum;
	bool next_is_new; /* the symbol's cell that is made next can be no other location's */
};

enum metric {
	METRIC_NONE,
	METRIC_OVERHEAD,
	METRIC_CHILDREN,
	METRIC_KERNEL,
	METRIC_USER,
	METRIC_SAMPLES,
	METRIC_PERIOD,
	METRIC_COUNT,
};

/* What the number that a sample key picks stands for. */
enum value_kind {
	VALUE_OF_ITSELF,
	VALUE_OF_COMM,
	VALUE_OF_TASK,
	VALUE_OF_TEXT, /* an id in the cells' texts */
};

struct column;

/* A column is a metric, a key of the sample, or a key of the location. */
struct column_type {
	const char *name, *alias, *title;
	enum metric metric;
	/* Runs for every sample, so it only picks a number. ->of_value makes the cell later. */
	u32 (*of_sample)(struct cells *cells, const struct column *column, const struct hit *hit);
	u32 (*of_value)(struct cells *cells, u32 value);
	u32 (*of_location)(struct cells *cells, u32 location);
	enum value_kind value_kind;
	bool reads_lines;
	u64 field;	  /* the PERF_SAMPLE_ bit that it cannot do without, or 0 */
	const char *lack; /* for recording__require() */
};

struct column {
	const struct column_type *type;
	const char *title;
	const char *event, *field; /* of a tracepoint field; the event may be NULL */
};

/* It starts zeroed. */
struct columns {
	VEC(struct column) all; /* in the order shown */
	u32_vec sort_order;	/* indexes into ->all */
	bool symbol_leads;	/* -s starts with the symbol */
	u64 quantum;		/* of the time key, in nanoseconds */
	struct arena arena;
};

struct column_choice {
	const char *sort, *fields;  /* -s and -F; either may be NULL, or start with + */
	const char *keys, *quantum; /* the default of -s, and --time-quantum; either may be NULL */
	bool children, samples, period, cpu_utilization;
};

struct error *columns__choose(struct columns *columns, const struct session *session,
			      const struct column_choice *choice);
/* The column with this name, or NULL. */
const struct column *columns__find(const struct columns *columns, const char *name);
void columns__free(struct columns *columns);

/* Ends with a NULL name. */
extern const struct column_type column_types[];
extern const struct column_type field_column_type;

static inline const struct cell *cells__get(const struct cells *cells, u32 id)
{
	return intern__get(&cells->table, id);
}

/* The cell for the function that a location is in, as a call graph names it. */
u32 cells__function(struct cells *cells, u32 location, bool by_address);
int cells__compare(const struct cells *cells, u32 a, u32 b);
void cells__free(struct cells *cells);
