// SPDX-License-Identifier: GPL-2.0-or-later
#include "ui/browser.h"

#include "base/text.h"
#include "print/layout.h"
#include "profile/hierarchy.h"
#include "profile/sort.h"
#include "ui/annotate-browser.h"
#include "ui/tree-view.h"

#define INDENT 3

static const char help[] = "Up, Down, j, k      move\n"
			   "PgUp, PgDn, Space   move a page\n"
			   "Home, End, g, G     go to the first or the last line\n"
			   "<, >                scroll sideways\n"
			   "Enter, +            unfold or fold callers and callees\n"
			   "Right, Left         unfold; fold, or go to the line above it\n"
			   "e                   unfold everything below this line\n"
			   "C                   fold everything\n"
			   "a                   annotate this function\n"
			   "/                   keep the rows that hold a text\n"
			   "t                   zoom to this thread, or out again\n"
			   "d                   zoom to this binary, or out again\n"
			   "Esc                 undo the search and the zooms\n"
			   "Tab, Shift-Tab      switch event\n"
			   "f, z                in top: freeze; start each refresh from nothing\n"
			   "q                   quit";

/* Keeps the rows that show this text in a column. */
struct zoom {
	const struct column *column; /* NULL if the table has no such column */
	char *text;		     /* NULL when zoomed out */
};

struct browser {
	struct screen screen;
	struct view *view;
	const struct annotation_options *options;
	struct layout layout;
	struct tree_view tree_view;
	struct list list;
	struct hierarchy shown; /* with no levels, if the table is flat */
	u32 event;
	/* Until then it is the first that has samples, which in top may change. */
	bool event_is_chosen;
	struct buf search;
	struct zoom thread, binary;
	u64 refreshes;	     /* the screen's, when the rows were listed */
	const char *message; /* shown until the next key */
};

static bool passes_zoom(const struct table *table, const struct zoom *zoom, const struct row *row)
{
	return !zoom->text || streq(zoom->text, table__text(table, row, zoom->column));
}

static bool is_listed(struct browser *browser, const struct row *row)
{
	const struct table *table = &browser->view->table;
	bool is_found = !browser->search.len;

	vec__for_each(column, &table->hist->columns->all)
		if (!is_found && !column->type->metric)
			is_found = strcasestr(table__text(table, row, column),
					      buf__string(&browser->search));
	return is_found && passes_zoom(table, &browser->thread, row) &&
	       passes_zoom(table, &browser->binary, row);
}

static const struct tree_item *current_item(const struct browser *browser)
{
	return browser->list.current < browser->tree_view.items.len ?
		       &browser->tree_view.items.items[browser->list.current] :
		       NULL;
}

/* The cursor stays on its item, wherever that has moved. */
static void list_items(struct browser *browser)
{
	u64 key = current_item(browser) ? current_item(browser)->key : 0;

	tree_view__list(&browser->tree_view, &browser->shown.rows, &browser->shown.levels);
	browser->list.count = browser->tree_view.items.len;
	browser->list.current = 0;
	vec__for_each(item, &browser->tree_view.items)
		if (item->key == key && !browser->list.current)
			browser->list.current = item - browser->tree_view.items.items;
}

static void list_rows(struct browser *browser)
{
	const struct view *view = browser->view;
	struct hierarchy *shown = &browser->shown;
	AUTO_VEC row_vec all = {}, listed = {};

	tree_view__drop_trees(&browser->tree_view);
	table_text__list_rows(&view->table, &view->text, browser->event, &all);
	table__sort(&view->table, &all);
	shown->rows.len = 0;
	vec__for_each(row, &all)
		if (is_listed(browser, *row))
			vec__push(view->columns.levels ? &listed : &shown->rows, *row);
	if (view->columns.levels)
		hierarchy__build(shown, &view->table, &listed, table_text__threshold(&view->text));
	shown->rows.len = min(shown->rows.len, view->text.max_rows ?: SIZE_MAX);
	shown->levels.len = min(shown->levels.len, shown->rows.len);
	layout__measure(&browser->layout, browser->event, &shown->rows);
	list_items(browser);
}

static double format_item(void *context, size_t index, struct buf *out)
{
	struct browser *browser = context;
	struct table *table = &browser->view->table;
	const struct tree_item *item = &browser->tree_view.items.items[index];
	double share = percent_of(item->period, table->totals.items[browser->event].period);

	buf__fill(out, ' ', item->kind == ITEM_ROW ? 0 : (size_t)item->depth * INDENT);
	buf__putc(out, !item->can_unfold ? ' ' : item->is_unfolded ? '-' : '+');
	if (item->kind == ITEM_ROW) {
		browser->layout.level = item->depth;
		layout__row(&browser->layout, item->row, " ", out);
		return share;
	}
	buf__putc(out, ' ');
	if (item->kind == ITEM_CALLERS || item->kind == ITEM_CALLEES) {
		buf__puts(out, item->kind == ITEM_CALLERS ? "callers" : "callees");
		return 0;
	}
	if (item->kind == ITEM_BRANCH) {
		buf__percent(out, share, 0);
		buf__putc(out, ' ');
	}
	buf__puts(out, cells__get(&table->cells, table__function(table, item->location))->text);
	return item->kind == ITEM_BRANCH ? share : 0;
}

static void add_state(struct buf *title, const char *label, const char *text)
{
	if (text && *text) {
		buf__printf(title, ", %s", label);
		buf__text(title, text + strspn(text, " "));
	}
}

static void draw(struct browser *browser)
{
	const struct live_source *live = browser->screen.live;
	AUTO_BUF struct buf title = {}, heading = {};

	layout__summary(&browser->layout, &title);
	add_state(&title, "Thread: ", browser->thread.text);
	add_state(&title, "DSO: ", browser->binary.text);
	add_state(&title, "Search: ", buf__string(&browser->search));
	add_state(&title, "", live && live->is_frozen ? "frozen" : NULL);
	add_state(&title, "", live && live->zeroes ? "no history" : NULL);
	buf__printf(&title, ", %s: %" PRIu64,
		    browser->view->is_of_memory ? "Total weight" : "Event count (approx.)",
		    table__group_total(&browser->view->table, browser->event).period);
	layout__titles(&browser->layout, "  ", &heading);
	screen__draw(&browser->screen, buf__string(&title), buf__string(&heading), &browser->list,
		     browser->message		 ?:
			     browser->list.count ? "Press ? for the keys" :
						   "No rows. Press ? for the keys");
	browser->message = NULL;
}

/* Moves on to the next table that has samples, or with a @step of -1 back. */
static void switch_event(struct browser *browser, int step)
{
	const struct table *table = &browser->view->table;
	u32 event = browser->event;

	do {
		event = (event + table->groups.len + step) % table->groups.len;
	} while (event != browser->event && !table__group_total(table, event).samples);
	browser->message = event == browser->event && browser->list.count ?
				   "No other event has samples" :
				   NULL;
	browser->event = event;
	list_rows(browser);
}

/* Whether all that an item stands for has one value of this key. */
static bool has_column(const struct tree_item *item, const struct column *column)
{
	return column && (item->kind != ITEM_ROW || column->level <= item->depth);
}

static bool shows_key(const struct browser *browser, const struct tree_item *item, const char *key)
{
	return has_column(item, columns__find(&browser->view->columns, key));
}

static void toggle_zoom(struct browser *browser, struct zoom *zoom, const char *no_column_message)
{
	const struct tree_item *item = current_item(browser);
	AUTO_FREE char *before = take(zoom->text);

	if (!zoom->column || (!before && item && !has_column(item, zoom->column)))
		browser->message = no_column_message;
	else if (!before && item)
		zoom->text = xstrdup(table__text(&browser->view->table, item->row, zoom->column));
	list_rows(browser);
}

static void zoom_out(struct browser *browser)
{
	free(take(browser->thread.text));
	free(take(browser->binary.text));
	browser->search.len = 0;
}

static void go_up(struct browser *browser, const struct tree_item *item)
{
	while (item->depth && current_item(browser)->depth >= item->depth)
		browser->list.current--;
}

static void annotate(struct browser *browser, const struct tree_item *item)
{
	struct table *table = &browser->view->table;

	if (table->hist->unit == UNIT_BRANCH) {
		browser->message = "Only samples can be annotated; use --no-branch-stack";
		return;
	}
	if (item->kind < ITEM_BRANCH && !shows_key(browser, item, "symbol") &&
	    !shows_key(browser, item, "srcline")) {
		browser->message = "This row is not one function; sort by sym";
		return;
	}

	AUTO_ERROR struct error *err = annotate_browser__run(
		&browser->screen, table, browser->event, item->location, browser->options);

	if (err)
		screen__show(&browser->screen, "Cannot annotate", err->message);
}

static void handle_item_key(struct browser *browser, const struct tree_item *item, int key)
{
	struct tree_view *tree_view = &browser->tree_view;

	if (key == 'a' || (key == PRESSED_ENTER && !item->can_unfold)) {
		annotate(browser, item);
		return;
	}
	if (key == PRESSED_ENTER || key == '+')
		tree_view__fold(tree_view, item, !item->is_unfolded);
	else if (key == PRESSED_RIGHT && !item->is_unfolded)
		tree_view__fold(tree_view, item, true);
	else if (key == PRESSED_LEFT && item->is_unfolded)
		tree_view__fold(tree_view, item, false);
	else if (key == PRESSED_LEFT)
		go_up(browser, item);
	else if (key == 'e' || key == 'E')
		tree_view__unfold_all(tree_view, item);
	else if (key == 'C')
		tree_view__fold_all(tree_view);
	list_items(browser);
}

static void apply_refresh(struct browser *browser)
{
	bool was_at_top = !browser->list.current;

	browser->refreshes = browser->screen.refreshes;
	if (!browser->event_is_chosen)
		browser->event = 0;
	if (table__group_total(&browser->view->table, browser->event).samples)
		list_rows(browser);
	else
		switch_event(browser, 1);
	if (was_at_top)
		browser->list.current = 0;
}

/* For top --sym-annotate. Returns false until the function has samples. */
static bool annotate_named(struct browser *browser, const char *symbol)
{
	AUTO_FUNCTION_SAMPLES struct function_samples samples = {};
	AUTO_PATTERN struct name_pattern name;

	name_pattern__init(&name, symbol);
	if (!function_samples__find(&samples, &browser->view->table, &name)) {
		browser->message = "No sample is in the function of --sym-annotate yet";
		return false;
	}

	AUTO_ERROR struct error *err =
		annotate_browser__run(&browser->screen, &browser->view->table, samples.event,
				      samples.functions.items->first->location, browser->options);

	if (err)
		screen__show(&browser->screen, "Cannot annotate", err->message);
	return true;
}

static void search(struct browser *browser)
{
	browser->search.len = 0;
	if (!screen__prompt(&browser->screen, "Search: ", &browser->search))
		browser->search.len = 0;
	list_rows(browser);
}

static void handle_key(struct browser *browser, int key)
{
	struct live_source *live = browser->screen.live;

	if (key == '?' || key == 'h' || key == PRESSED_HELP) {
		screen__show(&browser->screen, "Keys", help);
	} else if (key == PRESSED_TAB || key == PRESSED_BACK_TAB) {
		browser->event_is_chosen = true;
		switch_event(browser, key == PRESSED_TAB ? 1 : -1);
	} else if (key == '/') {
		search(browser);
	} else if (key == 't') {
		toggle_zoom(browser, &browser->thread,
			    "The rows are not by thread; sort by comm or tid");
	} else if (key == 'd') {
		toggle_zoom(browser, &browser->binary, "The rows are not by binary; sort by dso");
	} else if (key == PRESSED_ESCAPE) {
		zoom_out(browser);
		list_rows(browser);
	} else if (live && (key == 'f' || key == 'z')) {
		*(key == 'f' ? &live->is_frozen : &live->zeroes) ^= true;
	} else if (current_item(browser)) {
		handle_item_key(browser, current_item(browser), key);
	}
}

static void browser__free(struct browser *browser)
{
	screen__close(&browser->screen);
	zoom_out(browser);
	layout__free(&browser->layout);
	tree_view__free(&browser->tree_view);
	hierarchy__free(&browser->shown);
	buf__free(&browser->search);
}

struct error *browser__check(void)
{
	return NULL;
}

struct error *browser__run(struct view *view, const struct annotation_options *options,
			   struct live_source *live)
{
	const struct columns *columns = &view->columns;
	const char *awaited = options->symbol;
	GUARD(browser__free)
	struct browser browser = {
		.view = view,
		.options = options,
		.layout = { &view->table, .fixed_widths = &view->text.widths },
		.tree_view = { &view->table, .threshold = view->text.callgraph.threshold },
		.list = { .format = format_item, .context = &browser },
		.thread.column = columns__find(columns, "tid")		?:
					 columns__find(columns, "pid")	?:
					 columns__find(columns, "tgid") ?:
					 columns__find(columns, "comm"),
		.binary.column = columns__find(columns, "dso"),
	};

	TRY(screen__open(&browser.screen, live));
	apply_refresh(&browser);
	for (int key = PRESSED_NOTHING; key != 'q' && key != PRESSED_STOP;
	     key = screen__key(&browser.screen)) {
		if (!list__move(&browser.list, key))
			handle_key(&browser, key);
		if (awaited && browser.refreshes != browser.screen.refreshes &&
		    annotate_named(&browser, awaited))
			awaited = NULL;
		if (browser.refreshes != browser.screen.refreshes)
			apply_refresh(&browser);
		draw(&browser);
	}
	return take(browser.screen.error);
}

struct error *browser__annotate(struct view *view, u32 event, u32 location,
				const struct annotation_options *options)
{
	AUTO_SCREEN struct screen screen = {};

	TRY(screen__open(&screen, NULL));
	TRY(annotate_browser__run(&screen, &view->table, event, location, options));
	return take(screen.error);
}
