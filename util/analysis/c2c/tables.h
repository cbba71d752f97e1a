/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The cells of c2c's two tables: a row for each line, and the rows under each line. */
#pragma once

#include "analysis/c2c/cache-lines.h"
#include "analysis/c2c/grid.h"
#include "data/topology.h"

/* Each fills an empty grid with what is ranked, in that order. */
void c2c_tables__add_lines(struct grid *grid, const struct cache_lines *all);
void c2c_tables__add_rows(struct grid *grid, const struct cache_lines *all,
			  const struct topology *topology);
/* The three lines that come before the rows of a line. */
void c2c_tables__print_line_heading(const struct cache_lines *all, size_t rank, struct buf *out);
