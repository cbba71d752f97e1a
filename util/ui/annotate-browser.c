// SPDX-License-Identifier: GPL-2.0-or-later
#include "ui/annotate-browser.h"

#include "print/layout.h"

static const char help[] =
	"Up, Down, j, k      move\n"
	"PgUp, PgDn, Space   move a page\n"
	"Home, End, g, G     go to the summary or the last line\n"
	"<, >                scroll sideways\n"
	"Enter, Right        follow a jump, a call or a line of the summary\n"
	"H                   go to the hottest instruction\n"
	"Tab, Shift-Tab      go to the next cooler or hotter one\n"
	"s                   show or hide the source\n"
	"t                   show percentages, samples or periods\n"
	"p, b                shares of the function or of all; of periods or of samples\n"
	"/, n                search; search again\n"
	"q, Esc, Left        go back";

struct annotate_browser {
	struct screen *screen;
	struct table *table;
	u32_vec *pinned; /* the last of these locations is in the function */
	u32 event;
	struct annotation_options options;
	u64 refreshes; /* the screen's, when the page was filled */
	struct annotation annotation;
	struct list list;
	u32_vec hot_lines; /* the lines of the instructions that have samples */
	size_t rank;
	struct buf search;
	const char *message; /* shown until the next key */
};

static const struct annotation_line *line_at(const struct annotate_browser *browser, size_t index)
{
	return &browser->annotation.lines.items[index];
}

static double format_line(void *context, size_t index, struct buf *out)
{
	const struct annotate_browser *browser = context;

	annotation__format(&browser->annotation, line_at(browser, index), false, out);
	return annotation__share(&browser->annotation, line_at(browser, index));
}

static int compare_periods(const void *left, const void *right, void *browser)
{
	u32 a = *(const u32 *)left, b = *(const u32 *)right;

	return compare(line_at(browser, b)->weights->period, line_at(browser, a)->weights->period) ?:
		       compare(a, b);
}

static struct error *fill(struct annotate_browser *browser)
{
	AUTO_FUNCTION_SAMPLES struct function_samples samples = {};
	u32 location = *vec__last(browser->pinned);

	if (!locations__resolve(&table__session(browser->table)->locations, location)->symbol)
		return error__new("This address is in no function that has a symbol.");
	browser->refreshes = browser->screen->refreshes;
	function_samples__collect(&samples, browser->table, browser->event, NULL);
	annotation__free(&browser->annotation);
	TRY(annotation__make(&browser->annotation, &samples,
			     function_samples__function_of(&samples, location), location,
			     &browser->options));
	browser->list.count = browser->annotation.lines.len;
	browser->hot_lines.len = 0;
	for (u32 i = 0; i < browser->list.count; i++)
		if (line_at(browser, i)->kind == LINE_INSTRUCTION &&
		    line_at(browser, i)->weights->period)
			vec__push(&browser->hot_lines, i);
	if (browser->hot_lines.len)
		qsort_r(browser->hot_lines.items, browser->hot_lines.len, sizeof(u32),
			compare_periods, browser);
	return NULL;
}

/*
 * Only the summary changes in length, so the cursor's position below it is kept by counting from
 * the end.
 */
static struct error *apply_refresh(struct annotate_browser *browser)
{
	struct list *list = &browser->list, before = *list;
	bool is_in_summary = line_at(browser, list->current)->kind == LINE_SUMMARY;

	TRY(fill(browser));
	if (!is_in_summary) {
		list->current = list->count - min(list->count, before.count - before.current);
		list->top = before.top ? list->current -
						 min(list->current, before.current - before.top) :
					 0;
	}
	return NULL;
}

static bool go_to(struct annotate_browser *browser, u32 location)
{
	for (size_t i = 0; i < browser->list.count; i++) {
		if (line_at(browser, i)->location == location) {
			browser->list.current = i;
			return true;
		}
	}
	return false;
}

static void go_to_rank(struct annotate_browser *browser, size_t rank)
{
	if (browser->hot_lines.len)
		browser->list.current =
			browser->hot_lines.items[browser->rank = rank % browser->hot_lines.len];
	else
		browser->message = "No sample fell in this function itself";
}

static void follow(struct annotate_browser *browser)
{
	u32 target = line_at(browser, browser->list.current)->target;

	if (target == NO_LOCATION) {
		browser->message = "This line leads nowhere that is known";
	} else if (!go_to(browser, target)) {
		AUTO_ERROR struct error *err = annotate_browser__run(
			browser->screen, browser->table, browser->event, target, &browser->options);

		if (err)
			screen__show(browser->screen, "Cannot annotate", err->message);
	}
}

static void find_next(struct annotate_browser *browser)
{
	for (size_t step = 1; step <= browser->list.count; step++) {
		size_t at = (browser->list.current + step) % browser->list.count;

		if (strcasestr(line_at(browser, at)->text, buf__string(&browser->search))) {
			browser->list.current = at;
			return;
		}
	}
	browser->message = "Not found";
}

/* After a change of the options. The cursor stays on its instruction. */
static struct error *refill(struct annotate_browser *browser)
{
	size_t at = browser->list.current;

	/* The last line is an instruction. */
	while (line_at(browser, at)->kind != LINE_INSTRUCTION)
		at++;

	u32 location = line_at(browser, at)->location;

	TRY(fill(browser));
	go_to(browser, location);
	return NULL;
}

static struct error *handle_key(struct annotate_browser *browser, int key)
{
	struct annotation_options *options = &browser->options;

	if (key == 's') {
		options->source ^= true;
		return refill(browser);
	}
	if (key == 'p' || key == 'b') {
		options->percent_type ^= key == 'p' ? PERCENT_GLOBAL : PERCENT_OF_HITS;
		return refill(browser);
	}
	if (key == '?' || key == 'h' || key == PRESSED_HELP) {
		screen__show(browser->screen, "Keys", help);
	} else if (key == PRESSED_ENTER || key == PRESSED_RIGHT) {
		follow(browser);
	} else if (key == 'H') {
		go_to_rank(browser, 0);
	} else if (key == PRESSED_TAB || key == PRESSED_BACK_TAB) {
		go_to_rank(browser,
			   browser->rank + (key == PRESSED_TAB ? 1 : browser->hot_lines.len - 1));
	} else if (key == 't') {
		bool had_period = options->period;

		options->period = options->samples;
		options->samples = !options->samples && !had_period;
	} else if (key == '/' || key == 'n') {
		browser->search.len = key == '/' ? 0 : browser->search.len;
		if (key == 'n' || screen__prompt(browser->screen, "Search: ", &browser->search))
			find_next(browser);
	}
	return NULL;
}

static void draw(struct annotate_browser *browser)
{
	const struct annotation *annotation = &browser->annotation;
	AUTO_BUF struct buf title = {};

	buf__printf(&title, "%s in ", annotation->name);
	buf__text(&title, annotation->dso->short_name);
	buf__printf(&title, ": %" PRIu64 " samples of ", annotation->totals->samples);
	layout__events(browser->table, browser->event, &title);
	if (browser->options.percent_type)
		buf__printf(&title, ", percent: %s",
			    annotation_options__percent_name(&browser->options));
	screen__draw(browser->screen, buf__string(&title),
		     browser->options.period  ? "      Period" :
		     browser->options.samples ? " Samples" :
						" Percent",
		     &browser->list, browser->message ?: "Press ? for the keys");
	browser->message = NULL;
}

static void annotate_browser__free(struct annotate_browser *browser)
{
	annotation__free(&browser->annotation);
	browser->pinned->len--;
	vec__free(&browser->hot_lines);
	buf__free(&browser->search);
}

struct error *annotate_browser__run(struct screen *screen, struct table *table, u32 event,
				    u32 location, const struct annotation_options *options)
{
	AUTO_VEC u32_vec own = {};
	GUARD(annotate_browser__free)
	struct annotate_browser browser = {
		screen, table,	  screen->live ? screen->live->pinned : &own,
		event,	*options, .list = { .format = format_line, .context = &browser }
	};

	vec__push(browser.pinned, location);
	TRY(fill(&browser));
	for (int key = 'H';
	     key != 'q' && key != PRESSED_ESCAPE && key != PRESSED_LEFT && key != PRESSED_STOP;
	     key = screen__key(screen)) {
		TRY(list__move(&browser.list, key) ? NULL : handle_key(&browser, key));
		TRY(browser.refreshes == screen->refreshes ? NULL : apply_refresh(&browser));
		draw(&browser);
	}
	return NULL;
}
