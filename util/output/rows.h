/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Prints results as text tables or as one JSON object, from the same calls. A cell has a key and a
 * value for JSON, and a printf format for text:
 *
 *	rows__begin_table(rows, "tasks");
 *	rows__label(rows, "  Task | Runtime ms\n");
 *	rows__begin_row(rows, NULL);
 *	ROWS_CELL(rows, "comm", comm, "%6s |", comm);
 *	ROWS_CELL(rows, "runtime_ns", runtime, "%11.3f", runtime / 1e6);
 *	TRY(rows__end_row(rows));
 *	rows__end_table(rows);
 *
 * Text from outside must have been made safe for a terminal.
 */
#pragma once

#include "base/error.h"
#include "output/json.h"
#include "output/live-output.h"

/* It starts zeroed above the gap, and does not move between start and finish. */
struct rows {
	bool is_json;
	struct live_output *output; /* NULL for standard output */
	bool is_kept;		    /* nothing is written: the caller takes ->out */

	struct buf out;
	struct json json;
};

void rows__start(struct rows *rows);
/* Writes the rest. The writer may then be started again. */
struct error *rows__finish(struct rows *rows);
void rows__free(struct rows *rows);

/* A table may be inside a row. */
void rows__begin_table(struct rows *rows, const char *key);
void rows__end_table(struct rows *rows);
/* @key is NULL in a table. */
void rows__begin_row(struct rows *rows, const char *key);
/* Ends the line too, and writes what has gathered once that is worth it. */
struct error *rows__end_row(struct rows *rows);

/* Text only: headings, rules and units. */
void rows__label(struct rows *rows, const char *format, ...) PRINTF_LIKE(2, 3);
/* A line of dashes after @indent spaces. */
void rows__rule(struct rows *rows, size_t indent, size_t width);

/* Values that JSON shows in another way than as a plain number. */
struct address_cell {
	u64 address;
};

struct time_cell {
	u64 time;
};

#define AS_ADDRESS(value) ((struct address_cell){ value })
#define AS_TIME(value) ((struct time_cell){ value })

static inline void rows__address(struct json *json, const char *key, struct address_cell cell)
{
	json__hex(json, key, cell.address);
}

static inline void rows__time(struct json *json, const char *key, struct time_cell cell)
{
	json__seconds(json, key, cell.time);
}

static inline void rows__fraction(struct json *json, const char *key, double value)
{
	json__double(json, key, value, 3);
}

/* clang-format off */
/* JSON only. */
#define ROWS_VALUE(rows, key, value)                           \
	((rows)->is_json ? _Generic(value,                     \
		char *: json__string,                          \
		const char *: json__string,                    \
		bool: json__bool,                              \
		s32: json__s64,                                \
		s64: json__s64,                                \
		double: rows__fraction,                        \
		struct address_cell: rows__address,            \
		struct time_cell: rows__time,                  \
		default: json__u64)(&(rows)->json, key, value) : (void)0)
/* clang-format on */

#define ROWS_CELL(rows, key, value, ...) \
	(ROWS_VALUE(rows, key, value), rows__label(rows, __VA_ARGS__))
