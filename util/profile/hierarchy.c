// SPDX-License-Identifier: GPL-2.0-or-later
#include "profile/hierarchy.h"

#include "profile/sort.h"

struct builder {
	struct hierarchy *hierarchy;
	const struct table *table;
	u32 members; /* a row is followed by those of its group's other events */
	struct row_threshold least;
};

/* The rows that look alike at one level. */
struct siblings {
	row_vec sums;	    /* the ->graph of each is its index here, until they are sorted */
	VEC(row_vec) below; /* by that index */
};

static u32 find_sibling(const struct table *table, const struct row *row, u32 level,
			struct intern_table *seen, u32_vec *cells)
{
	cells->len = 0;
	vec__for_each(column, &table->hist->columns->all)
		if (!column->type->metric && column->level == level)
			vec__push(cells, table__cell(table, row, column));
	return intern__add(seen, cells->items, cells->len * sizeof(u32));
}

static void add_sum(struct builder *builder, struct siblings *siblings, const struct row *like)
{
	struct row *sum = arena__alloc(&builder->hierarchy->arena, builder->members * sizeof(*sum));

	for (u32 i = 0; i < builder->members; i++)
		sum[i] = (struct row){ like[i].event, like->location, like->sample_tuple,
				       like->location_tuple, .graph = siblings->sums.len };
	vec__push(&siblings->sums, sum);
	vec__push(&siblings->below, {});
}

static void group_rows(struct builder *builder, const row_vec *rows, u32 level,
		       struct siblings *siblings)
{
	AUTO_INTERN struct intern_table seen = {};
	AUTO_VEC u32_vec cells = {};

	vec__for_each(row, rows) {
		u32 index = find_sibling(builder->table, *row, level, &seen, &cells);

		if (index == siblings->sums.len)
			add_sum(builder, siblings, *row);
		vec__push(&siblings->below.items[index], *row);
		siblings->sums.items[index]->all_samples += (*row)->all_samples;
		for (u32 i = 0; i < builder->members; i++)
			for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
				siblings->sums.items[index][i].metrics[metric] +=
					(*row)[i].metrics[metric];
	}
}

static void add_level(struct builder *builder, const row_vec *rows, u32 level)
{
	struct hierarchy *hierarchy = builder->hierarchy;
	bool is_last = level + 1 == builder->table->hist->columns->levels;
	struct siblings siblings = {};

	group_rows(builder, rows, level, &siblings);
	table__sort(builder->table, &siblings.sums);
	vec__for_each(sum, &siblings.sums) {
		row_vec *below = &siblings.below.items[(*sum)->graph];

		(*sum)->graph = 0;
		if (table__reaches(builder->table, *sum, builder->least)) {
			vec__push(&hierarchy->rows, is_last ? below->items[0] : *sum);
			vec__push(&hierarchy->levels, level);
			if (!is_last)
				add_level(builder, below, level + 1);
		}
		vec__free(below);
	}
	vec__free(&siblings.sums);
	vec__free(&siblings.below);
}

void hierarchy__build(struct hierarchy *hierarchy, const struct table *table, const row_vec *leaves,
		      struct row_threshold least)
{
	hierarchy__free(hierarchy);
	if (leaves->len)
		add_level(&(struct builder){ hierarchy, table,
					     table->groups.items[leaves->items[0]->event].size,
					     least },
			  leaves, 0);
}

void hierarchy__free(struct hierarchy *hierarchy)
{
	vec__free(&hierarchy->rows);
	vec__free(&hierarchy->levels);
	arena__free(&hierarchy->arena);
}
