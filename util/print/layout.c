// SPDX-License-Identifier: GPL-2.0-or-later
#include "print/layout.h"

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
	layout->event = event;
	layout->widths.len = 0;
	vec__for_each(column, &layout->table->hist->columns->all) {
		enum metric metric = column->type->metric;
		size_t width =
			metric ? metric_width(metric) * group_size(layout) : strlen(column->title);

		for (size_t i = 0; !metric && i < rows->len; i++) {
			size_t length = strlen(table__text(layout->table, rows->items[i], column));

			width = max(width, length);
		}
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

/* Lays out the columns, whose text @fill appends to the layout's cell. */
static void lay_out(struct layout *layout, const char *lead, const struct row *row, struct buf *out,
		    void (*fill)(struct layout *layout, size_t index, const struct row *row))
{
	const struct columns *columns = layout->table->hist->columns;
	struct buf *cell = &layout->cell;
	size_t padding = 0;

	for (size_t i = 0; i < columns->all.len; i++) {
		size_t width = layout->widths.items[i];

		if (!width)
			continue;
		cell->len = 0;
		fill(layout, i, row);
		if (layout->separator) {
			buf__field(out, lead, buf__string(cell) + strspn(buf__string(cell), " "),
				   layout->separator);
		} else {
			buf__fill(out, ' ', padding);
			buf__puts(out, lead);
			buf__add(out, cell->data, cell->len);
			padding = width - min(width, cell->len);
		}
		lead = layout->separator ?: "  ";
	}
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
	size_t width = layout->separator ? 0 : metric_width(metric);

	if (!metric)
		buf__puts(&layout->cell, table__text(layout->table, row, column));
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

void layout__titles(struct layout *layout, const char *lead, struct buf *out)
{
	lay_out(layout, lead, NULL, out, fill_title);
}

void layout__rules(struct layout *layout, const char *lead, struct buf *out)
{
	lay_out(layout, lead, NULL, out, fill_rule);
}

void layout__row(struct layout *layout, const struct row *row, const char *lead, struct buf *out)
{
	lay_out(layout, lead, row, out, fill_value);
}

void layout__free(struct layout *layout)
{
	vec__free(&layout->widths);
	buf__free(&layout->cell);
}
