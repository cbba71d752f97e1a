// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/c2c/graphs.h"

/* The histogram is not the consumer, so cache-lines.c gives each sample its value. */
static u32 no_value(struct sample_values *values UNUSED, const struct column *column UNUSED,
		    const struct hit *hit UNUSED)
{
	return 0;
}

static u32 row_cell(struct cells *cells, u32 row)
{
	cells__start(cells, row, 0);
	return cells__finish(cells);
}

void c2c_graphs__open(struct c2c_graphs *graphs, struct cache_lines *all)
{
	static const struct column_type row_type = { .of_sample = no_value, .of_value = row_cell };
	const struct callgraph_options *options = &all->options->callgraph;
	const struct event_list *events = &all->session->recording.events;

	if (!event_list__has_stacks(events) || options->style == CALLGRAPH_NONE)
		return;
	vec__push(&graphs->columns.all, { .type = &row_type });
	graphs->hist = (struct hist){ all->session, &graphs->columns, .has_stacks = true,
				      .frame_key = options->key };
	hist__init(&graphs->hist);
	graphs->table =
		(struct table){ &graphs->hist, .callee_first = options->order != ORDER_CALLER };
	event_groups__arrange(&graphs->table.groups, all->session, CHOICE_NO);
	graphs->graph =
		(struct callgraph){ options, { .table = &graphs->table }, .separator = ";" };
	all->stacks = &graphs->hist.counts;
}

/* A branch's share, and so the threshold, is of its cache line. */
static void measure_by_line(struct callgraph *graph, const struct cache_line *line)
{
	graph->total = line->period;
	if (graph->options->style == CALLGRAPH_FRACTAL)
		graph->tree.least_share = graph->options->threshold / 100;
	else
		graph->least_period =
			(u64)((double)line->period * (graph->options->threshold / 100));
}

void c2c_graphs__build(struct c2c_graphs *graphs, const struct cache_lines *all)
{
	struct table *table = &graphs->table;
	struct callgraph *graph = &graphs->graph;

	if (!all->stacks)
		return;
	counts__flush(all->stacks);
	table__build(table, all->stacks);
	vec__resize(&graphs->by_row, all->rows.len);
	vec__for_each(row, &table->rows) {
		u32 cell = table__cell(table, row, graphs->columns.all.items);

		graphs->by_row.items[cells__get(&table->cells, cell)->number] = row;
	}
	vec__for_each(line, &all->ranked) {
		measure_by_line(graph, &all->lines.items[*line]);
		vec__for_each(index, &all->lines.items[*line].rows) {
			struct row *row = graphs->by_row.items[*index];

			if (row->max_depth && row__period(row) >= graph->least_period)
				row->graph = calltree__add_root(&graph->tree, graph->least_period);
		}
	}
	if (graph->tree.frames.len)
		calltree__build_rows(&graph->tree);
}

void c2c_graphs__print(struct c2c_graphs *graphs, const struct cache_lines *all, u32 row,
		       struct buf *out)
{
	if (!graphs->by_row.len)
		return;
	measure_by_line(&graphs->graph, &all->lines.items[all->rows.items[row].key.line]);
	graphs->graph.out = out;
	callgraph__print(&graphs->graph, graphs->by_row.items[row]);
}

void c2c_graphs__free(struct c2c_graphs *graphs)
{
	calltree__free(&graphs->graph.tree);
	vec__free(&graphs->by_row);
	table__free(&graphs->table);
	hist__free(&graphs->hist);
	columns__free(&graphs->columns);
}
