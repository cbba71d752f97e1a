/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The rows of a table of results in the order shown, and what each line starts with. */
#pragma once

#include "output/json.h"
#include "stat/results.h"

struct count_layout {
	const char *separator; /* NULL for the table */
	bool json;
	bool group_digits; /* in the table, as the user's locale does */
	bool with_spread;
	bool metric_only;
	bool core_on_each_cpu; /* an event with the term percore has a line for each CPU */
	bool names_summary; /* separated totals start with "summary", where intervals have a time */
	bool always_heading; /* before each interval */
};

struct count_line {
	const struct count *count;
	struct place place;
};

typedef VEC(struct count_line) count_line_vec;

struct count_printer {
	struct buf *out;
	const struct count_layout *layout;
	const struct results *counts;
	bool is_interval;
	u64 time; /* its end */
};

static inline bool count_layout__is_table(const struct count_layout *layout)
{
	return !layout->json && !layout->separator;
}

/* With @by_place, the lines of each place are together whatever the aggregation. */
void count_printer__list_lines(const struct count_printer *printer, bool by_place,
			       count_line_vec *lines);
/* Prints the time and the place. For JSON, this begins the object. */
void count_printer__start_line(const struct count_printer *printer, const struct count_line *line,
			       struct json *json);
/* The headings of those columns, in a table of intervals or before separated metrics. */
void count_printer__start_heading(const struct count_printer *printer);
/* One separated field, without the separator. */
void count_printer__field(const struct count_printer *printer, const char *text);
