// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/c2c/grid.h"

#include "base/utf8.h"

#define GAP 2

void grid__add(struct grid *grid, struct grid_column column, const char *format, ...)
{
	AUTO_BUF struct buf text = {};
	va_list args;

	va_start(args, format);
	buf__vprintf(&text, format, args);
	va_end(args);
	if (grid->next_column == grid->columns.len)
		vec__push(&grid->columns, column);

	struct grid_column *kept = &grid->columns.items[grid->next_column++];

	vec__push(&grid->cells, arena__strdup(&grid->arena, buf__string(&text)));
	if (!kept->is_ragged)
		kept->width = max(kept->width, (int)utf8__count(buf__string(&text)));
}

void grid__end_row(struct grid *grid)
{
	grid->next_column = 0;
}

void grid__drop_rows(struct grid *grid)
{
	grid->cells.len = 0;
}

static void print_above(const struct grid_column *first, struct buf *out)
{
	const char *text = first->above ?: "";
	int dashes = -GAP - (int)strlen(text) - 2;

	if (!first->span || *text == '-') {
		buf__printf(out, "%*s", first->width, text);
		return;
	}
	for (int i = 0; i < first->span; i++)
		dashes += first[i].width + GAP;
	buf__fill(out, '-', dashes - dashes / 2);
	buf__printf(out, " %s ", text);
	buf__fill(out, '-', dashes / 2);
}

void grid__print_titles(const struct grid *grid, struct buf *out)
{
	const struct grid_column *first = grid->columns.items;

	buf__puts(out, "#\n# ");
	for (size_t i = 0; i < grid->columns.len; i += first[i].span ?: 1) {
		buf__fill(out, ' ', i ? GAP : 0);
		print_above(&first[i], out);
	}
	vec__for_each(column, &grid->columns)
		buf__printf(out, "%s%*s", column == first ? "\n# " : "  ", column->width,
			    column->title);
	vec__for_each(column, &grid->columns) {
		buf__puts(out, column == first ? "\n# " : "  ");
		buf__fill(out, '.', column->width);
	}
	buf__puts(out, "\n#\n");
}

void grid__print_row(const struct grid *grid, size_t row, struct buf *out)
{
	const char **cell = grid->cells.items + row * grid->columns.len;

	vec__for_each(column, &grid->columns) {
		size_t padding = column->is_ragged ? 0 : column->width - utf8__count(*cell);

		buf__fill(out, ' ', GAP + (column->is_text ? 0 : padding));
		buf__puts(out, *cell++);
		buf__fill(out, ' ', column->is_text ? padding : 0);
	}
	buf__putc(out, '\n');
}

void grid__free(struct grid *grid)
{
	vec__free(&grid->columns);
	vec__free(&grid->cells);
	arena__free(&grid->arena);
}
