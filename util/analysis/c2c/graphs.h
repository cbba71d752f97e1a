/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The call graphs of c2c's rows. They are those of a report whose only key is the number of the
 * row. It starts zeroed.
 */
#pragma once

#include "analysis/c2c/cache-lines.h"

struct c2c_graphs {
	struct columns columns;
	struct hist hist;
	struct table table;
	struct callgraph graph;
	row_vec by_row;
};

/* If the recording has stacks and they are wanted, it makes @all count them. */
void c2c_graphs__open(struct c2c_graphs *graphs, struct cache_lines *all);
/* Call it once the lines are ranked. */
void c2c_graphs__build(struct c2c_graphs *graphs, const struct cache_lines *all);
void c2c_graphs__print(struct c2c_graphs *graphs, const struct cache_lines *all, u32 row,
		       struct buf *out);
void c2c_graphs__free(struct c2c_graphs *graphs);
