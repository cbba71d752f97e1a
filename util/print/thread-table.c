// SPDX-License-Identifier: GPL-2.0-or-later
#include "print/thread-table.h"

#include "output/stdout.h"

/* Right-aligned columns of text, of which the first row is the heading. */
struct grid {
	string_vec cells;
	size_t columns;
	struct arena arena;
};

static void add_name(struct grid *grid, const struct event *event)
{
	AUTO_BUF struct buf name = {};

	buf__text(&name, event->name);
	vec__push(&grid->cells, arena__copy(&grid->arena, name.data, name.len));
}

static void add_number(struct grid *grid, s64 number)
{
	vec__push(&grid->cells, arena__printf(&grid->arena, "%" PRId64, number));
}

static void add_heading(struct grid *grid, const struct event_list *events, bool is_raw)
{
	static const char *const titles[] = { "PID", "TID", "Name", "Raw", "Count" };

	for (size_t i = 0; i < (is_raw ? ARRAY_SIZE(titles) : 2); i++)
		vec__push(&grid->cells, titles[i]);
	vec__for_each(event, &events->all)
		if (!is_raw && !event__is_dummy(*event))
			add_name(grid, *event);
	grid->columns = grid->cells.len;
}

static void add_thread(struct grid *grid, const struct thread_id *thread, const u64 *values,
		       const struct event_list *events, bool is_raw)
{
	vec__for_each(event, &events->all) {
		if (event__is_dummy(*event))
			continue;
		if (grid->cells.len % grid->columns == 0) {
			add_number(grid, thread->pid);
			add_number(grid, thread->tid);
		}
		if (is_raw) {
			add_name(grid, *event);
			add_number(grid, (*event)->index);
		}
		add_number(grid, (s64)values[(*event)->index]);
	}
}

static struct error *print_grid(const struct grid *grid)
{
	AUTO_FREE size_t *widths = xcalloc(grid->columns, sizeof(*widths));
	AUTO_BUF struct buf out = {};

	for (size_t i = 0; i < grid->cells.len; i++)
		widths[i % grid->columns] =
			max(widths[i % grid->columns], strlen(grid->cells.items[i]));
	for (size_t i = 0; i < grid->cells.len; i++)
		buf__printf(&out, "%s%*s%s", i ? "  " : "# ", (int)widths[i % grid->columns],
			    grid->cells.items[i], (i + 1) % grid->columns ? "" : "\n");
	return buf__flush(&out);
}

struct error *thread_table__print(const struct thread_counts *counts,
				  const struct event_list *events, bool is_raw)
{
	struct grid grid = {};

	add_heading(&grid, events, is_raw);
	for (u32 id = 0; id < intern__count(&counts->threads); id++)
		add_thread(&grid, intern__get(&counts->threads, id),
			   counts->values.items + id * events->all.len, events, is_raw);

	struct error *err = print_grid(&grid);

	vec__free(&grid.cells);
	arena__free(&grid.arena);
	return err;
}
