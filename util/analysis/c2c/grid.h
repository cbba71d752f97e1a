/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A table of texts under two lines of titles. It is filled in row by row, and each cell comes with
 * its column, so that a title stands beside the code for its values. It starts zeroed.
 */
#pragma once

#include "base/arena.h"
#include "base/buf.h"
#include "base/vec.h"

struct grid_column {
	const char *title;
	int width;	   /* the least */
	const char *above; /* the first line of the title; may be NULL */
	int span;	   /* the columns that ->above is over, between dashes; 0 for this one */
	bool is_text;	   /* it is aligned to the left */
	bool is_ragged;	   /* a last column, which keeps its width whatever is in it */
};

struct grid {
	VEC(struct grid_column) columns;
	string_vec cells;
	size_t next_column;
	struct arena arena;
};

#define AUTO_GRID GUARD(grid__free)

void grid__add(struct grid *grid, struct grid_column column, const char *format, ...)
	PRINTF_LIKE(3, 4);
void grid__end_row(struct grid *grid);
/* Keeps the columns. */
void grid__drop_rows(struct grid *grid);
void grid__print_titles(const struct grid *grid, struct buf *out);
void grid__print_row(const struct grid *grid, size_t row, struct buf *out);
void grid__free(struct grid *grid);
