// SPDX-License-Identifier: GPL-2.0-or-later
#include "print/layout.h"

#include "base/utf8.h"
#include "output/terminal.h"

#define PERCENT_WIDTH 8
#define COUNT_WIDTH 12

static size_t metric_width(enum metric metric)
{
	return metric == METRIC_SAMPLES || metric == METRIC_PERIOD ? COUNT_WIDTH : PERCENT_WIDTH;
}

static u32 group_size(const struct layout *layout)
{
	return layout->table->groups.items[layout->event].size;
}

void layout__measure(struct layout *layout, u32 event, const row_vec *rows)
{
	const u32_vec *fixed = layout->fixed_widths;

	layout->event = event;
	layout->widths.len = 0;
	vec__for_each(column, &layout->table->hist->columns->all) {
		enum metric metric = column->type->metric;
		size_t width =
			metric ? metric_width(metric) * group_size(layout) :
				 max(strlen(column->title), (size_t)column->type->least_width);

		for (size_t i = 0; !metric && i < rows->len; i++) {
			size_t length =
				cells__length(&layout->table->cells,
					      table__cell(layout->table, rows->items[i], column));

			width = max(width, length);
		}
		if (layout->widths.len < fixed->len && fixed->items[layout->widths.len])
			width = (size_t)fixed->items[layout->widths.len] *
				(metric ? group_size(layout) : 1);
		vec__push(&layout->widths, width);
	}
}

void layout__events(const struct table *table, u32 event, struct buf *out)
{
	struct event *const *events = table__session(table)->recording.events.all.items;
	AUTO_BUF struct buf names = {};
	bool is_recorded_group = false;

	for (u32 i = event; i < table->groups.len; i++) {
		if (table->groups.items[i].leader != event)
			continue;
		buf__puts(&names, names.len ? ", " : "");
		buf__text(&names, events[i]->name);
		is_recorded_group |= i != event && events[i]->leader != i;
	}
	if (is_recorded_group)
		buf__text(out, events[event]->group_name ?: "anon group");
	buf__printf(out, is_recorded_group ? " { %s }" : "%s", buf__string(&names));
}

void layout__summary(const struct layout *layout, struct buf *out)
{
	u64 samples = table__group_total(layout->table, layout->event).samples;
	const char *unit = " KMG";

	for (; samples > 1000 && unit[1]; unit++)
		samples /= 1000;
	buf__printf(out, "Samples: %" PRIu64 "%c of event%s '", samples, *unit,
		    plural(group_size(layout)));
	layout__events(layout->table, layout->event, out);
	buf__putc(out, '\'');
}

static void fill_title(struct layout *layout, size_t index, const struct row *row UNUSED)
{
	const struct column *column = &layout->table->hist->columns->all.items[index];

	buf__printf(&layout->cell, "%*s",
		    column->type->metric ? (int)layout->widths.items[index] : 0, column->title);
}

static void fill_rule(struct layout *layout, size_t index, const struct row *row UNUSED)
{
	buf__fill(&layout->cell, '.', layout->widths.items[index]);
}

static void fill_value(struct layout *layout, size_t index, const struct row *row)
{
	const struct column *column = &layout->table->hist->columns->all.items[index];
	enum metric metric = column->type->metric;
	size_t width = layout->separator ? 0 : layout->widths.items[index] / group_size(layout);

	if (!metric) {
		const struct cells *cells = &layout->table->cells;
		u32 cell = table__cell(layout->table, row, column);

		buf__add(&layout->cell, cells__get(cells, cell)->text, cells__length(cells, cell));
	}
	for (const struct row *member = row; metric && member < row + group_size(layout);
	     member++) {
		u64 value = member->metrics[metric];

		buf__puts(&layout->cell, layout->separator ? " " : "");
		if (metric_width(metric) == COUNT_WIDTH)
			buf__decimal(&layout->cell, (s64)value, width, ' ');
		else
			colour__percent(
				&layout->cell,
				percent_of(value,
					   layout->table->totals.items[member->event].period),
				width, layout->colour);
	}
}

typedef void cell_filler(struct layout *layout, size_t index, const struct row *row);

/* Where a line is. Padding is only added before more text. */
struct line_end {
	const char *lead;
	size_t padding;
};

/* Adds a column, whose text @fill appends to the layout's cell. */
static inline void add_column(struct layout *layout, size_t index, const struct row *row,
			      cell_filler *fill, struct line_end *end, struct buf *out)
{
	bool is_figure = row && layout->table->hist->columns->all.items[index].type->metric;
	size_t width = layout->widths.items[index];
	struct buf *cell = &layout->cell;

	if (!width)
		return;
	cell->len = 0;
	fill(layout, index, row);
	if (layout->separator) {
		buf__field(out, end->lead, buf__string(cell) + strspn(buf__string(cell), " "),
			   layout->separator);
	} else {
		if (unlikely(cell->len > width) && !is_figure)
			cell->len = utf8__valid_length(cell->data, width);
		buf__fill(out, ' ', end->padding);
		buf__puts(out, end->lead);
		buf__add(out, cell->data, cell->len);
		end->padding = width - min(width, cell->len);
	}
	end->lead = layout->separator ?: "  ";
}

static void lay_out(struct layout *layout, const char *lead, const struct row *row, struct buf *out,
		    cell_filler *fill)
{
	struct line_end end = { .lead = lead };

	for (size_t i = 0; i < layout->widths.len; i++)
		add_column(layout, i, row, fill, &end, out);
}

/* The figures of a hierarchy's line, with room to indent them. Its keys follow. */
static struct line_end lay_out_figures(struct layout *layout, const char *lead,
				       const struct row *row, struct buf *out, cell_filler *fill)
{
	const struct columns *columns = layout->table->hist->columns;
	size_t room = (size_t)LEVEL_INDENT * (columns->levels - 1);
	struct line_end end = { .lead = "" };

	buf__puts(out, lead);
	if (row)
		buf__fill(out, ' ', (size_t)LEVEL_INDENT * layout->level);
	else if (!layout->separator)
		buf__fill(out, fill == fill_rule ? '.' : ' ', room);
	for (size_t i = 0; i < columns->all.len; i++)
		if (columns->all.items[i].type->metric)
			add_column(layout, i, row, fill, &end, out);
	end.padding += row ? room : 0;
	return end;
}

/* Such as "Command / Shared Object+Symbol". */
static void join_key_titles(const struct columns *columns, struct buf *out)
{
	const struct column *before = NULL;

	vec__for_each(column, &columns->all) {
		if (column->type->metric)
			continue;
		buf__puts(out, !before ? "" : before->level == column->level ? "+" : " / ");
		buf__text(out, column->title + strspn(column->title, " "));
		before = column;
	}
}

static void lay_out_heading(struct layout *layout, const char *lead, struct buf *out,
			    cell_filler *fill)
{
	const struct columns *columns = layout->table->hist->columns;
	AUTO_BUF struct buf titles = {};

	if (!columns->levels) {
		lay_out(layout, lead, NULL, out, fill);
		return;
	}
	buf__puts(out, lay_out_figures(layout, lead, NULL, out, fill).lead);
	join_key_titles(columns, &titles);
	if (fill == fill_rule)
		buf__fill(out, '.', titles.len);
	else
		buf__add(out, titles.data, titles.len);
}

void layout__titles(struct layout *layout, const char *lead, struct buf *out)
{
	lay_out_heading(layout, lead, out, fill_title);
}

void layout__rules(struct layout *layout, const char *lead, struct buf *out)
{
	lay_out_heading(layout, lead, out, fill_rule);
}

void layout__row(struct layout *layout, const struct row *row, const char *lead, struct buf *out)
{
	const struct columns *columns = layout->table->hist->columns;

	if (!columns->levels) {
		lay_out(layout, lead, row, out, fill_value);
		return;
	}

	struct line_end end = lay_out_figures(layout, lead, row, out, fill_value);

	vec__for_each(column, &columns->all)
		if (!column->type->metric && column->level == layout->level)
			add_column(layout, column - columns->all.items, row, fill_value, &end, out);
}

void layout__free(struct layout *layout)
{
	vec__free(&layout->widths);
	buf__free(&layout->cell);
}
