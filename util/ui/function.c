// SPDX-License-Identifier: GPL-2.0-or-later
#include "ui/function.h"

#include "print/layout.h"

static const char help[] = "Up, Down, j, k      move\n"
			   "PgUp, PgDn, Space   move a page\n"
			   "Home, End, g, G     go to the summary or the last line\n"
			   "<, >                scroll sideways\n"
			   "Enter, Right        follow a jump, a call or a line of the summary\n"
			   "H                   go to the hottest instruction\n"
			   "Tab, Shift-Tab      go to the next cooler or hotter one\n"
			   "s                   show or hide the source\n"
			   "t                   show percentages, samples or periods\n"
			   "/, n                search; search again\n"
			   "q, Esc, Left        go back";

struct page {
	struct screen *screen;
	struct table *table;
	u32_vec *pinned; /* the last of these locations is in the function */
	u32 event;
	struct annotation_options options;
	u64 refreshes; /* the screen's, when the page was filled */
	struct annotation annotation;
	struct list list;
	u32_vec by_heat; /* the lines of the instructions that have samples */
	size_t rank;
	struct buf search;
	const char *remark; /* shown until the next key */
};

static const struct annotation_line *line_at(const struct page *page, size_t index)
{
	return &page->annotation.lines.items[index];
}

static double format_line(void *context, size_t index, struct buf *out)
{
	const struct page *page = context;

	annotation__format(&page->annotation, line_at(page, index), false, out);
	return annotation__share(&page->annotation, line_at(page, index));
}

static int compare_heat(const void *left, const void *right, void *page)
{
	u32 a = *(const u32 *)left, b = *(const u32 *)right;

	return compare(line_at(page, b)->weights->period, line_at(page, a)->weights->period) ?:
		       compare(a, b);
}

static struct error *fill(struct page *page)
{
	AUTO_FUNCTION_SAMPLES struct function_samples samples = {};
	u32 location = *vec__last(page->pinned);

	if (!locations__resolve(&table__session(page->table)->locations, location)->symbol)
		return error__new("This address is in no function that has a symbol.");
	page->refreshes = page->screen->refreshes;
	function_samples__collect(&samples, page->table, page->event, NULL);
	annotation__free(&page->annotation);
	TRY(annotation__make(&page->annotation, &samples,
			     function_samples__function_of(&samples, location), location,
			     &page->options));
	page->list.count = page->annotation.lines.len;
	page->by_heat.len = 0;
	for (u32 i = 0; i < page->list.count; i++)
		if (line_at(page, i)->kind == LINE_INSTRUCTION && line_at(page, i)->weights->period)
			vec__push(&page->by_heat, i);
	if (page->by_heat.len)
		qsort_r(page->by_heat.items, page->by_heat.len, sizeof(u32), compare_heat, page);
	return NULL;
}

/* Only the summary changes in length, so the place below it is kept by counting from the end. */
static struct error *apply_refresh(struct page *page)
{
	struct list *list = &page->list, before = *list;
	bool is_in_summary = line_at(page, list->current)->kind == LINE_SUMMARY;

	TRY(fill(page));
	if (!is_in_summary) {
		list->current = list->count - min(list->count, before.count - before.current);
		list->top = before.top ? list->current -
						 min(list->current, before.current - before.top) :
					 0;
	}
	return NULL;
}

static bool go_to(struct page *page, u32 location)
{
	for (size_t i = 0; i < page->list.count; i++) {
		if (line_at(page, i)->location == location) {
			page->list.current = i;
			return true;
		}
	}
	return false;
}

static void go_to_rank(struct page *page, size_t rank)
{
	if (page->by_heat.len)
		page->list.current = page->by_heat.items[page->rank = rank % page->by_heat.len];
	else
		page->remark = "No sample fell in this function itself";
}

static void follow(struct page *page)
{
	u32 target = line_at(page, page->list.current)->target;

	if (target == NO_LOCATION) {
		page->remark = "This line leads nowhere that is known";
	} else if (!go_to(page, target)) {
		AUTO_ERROR struct error *err = function_page__run(
			page->screen, page->table, page->event, target, &page->options);

		if (err)
			screen__show(page->screen, "Cannot annotate", err->message);
	}
}

static void find_next(struct page *page)
{
	for (size_t step = 1; step <= page->list.count; step++) {
		size_t at = (page->list.current + step) % page->list.count;

		if (strcasestr(line_at(page, at)->text, buf__string(&page->search))) {
			page->list.current = at;
			return;
		}
	}
	page->remark = "Not found";
}

static struct error *toggle_source(struct page *page)
{
	size_t at = page->list.current;

	/* The last line is an instruction. */
	while (line_at(page, at)->kind != LINE_INSTRUCTION)
		at++;

	u32 location = line_at(page, at)->location;

	page->options.source ^= true;
	TRY(fill(page));
	go_to(page, location);
	return NULL;
}

static struct error *act(struct page *page, int key)
{
	struct annotation_options *options = &page->options;

	if (key == 's')
		return toggle_source(page);
	if (key == '?' || key == 'h' || key == PRESSED_HELP) {
		screen__show(page->screen, "Keys", help);
	} else if (key == PRESSED_ENTER || key == PRESSED_RIGHT) {
		follow(page);
	} else if (key == 'H') {
		go_to_rank(page, 0);
	} else if (key == PRESSED_TAB || key == PRESSED_BACK_TAB) {
		go_to_rank(page, page->rank + (key == PRESSED_TAB ? 1 : page->by_heat.len - 1));
	} else if (key == 't') {
		bool had_period = options->period;

		options->period = options->samples;
		options->samples = !options->samples && !had_period;
	} else if (key == '/' || key == 'n') {
		page->search.len = key == '/' ? 0 : page->search.len;
		if (key == 'n' || screen__prompt(page->screen, "Search: ", &page->search))
			find_next(page);
	}
	return NULL;
}

static void draw(struct page *page)
{
	const struct annotation *annotation = &page->annotation;
	AUTO_BUF struct buf title = {};

	buf__printf(&title, "%s in ", annotation->name);
	buf__text(&title, annotation->dso->short_name);
	buf__printf(&title, ": %" PRIu64 " samples of ", annotation->totals->samples);
	layout__events(page->table, page->event, &title);
	screen__draw(page->screen, buf__string(&title),
		     page->options.period  ? "      Period" :
		     page->options.samples ? " Samples" :
					     " Percent",
		     &page->list, page->remark ?: "Press ? for the keys");
	page->remark = NULL;
}

static void page__free(struct page *page)
{
	annotation__free(&page->annotation);
	page->pinned->len--;
	vec__free(&page->by_heat);
	buf__free(&page->search);
}

struct error *function_page__run(struct screen *screen, struct table *table, u32 event,
				 u32 location, const struct annotation_options *options)
{
	AUTO_VEC u32_vec own = {};
	GUARD(page__free)
	struct page page = {
		screen, table,	  screen->feed ? screen->feed->pinned : &own,
		event,	*options, .list = { .format = format_line, .context = &page }
	};

	vec__push(page.pinned, location);
	TRY(fill(&page));
	for (int key = 'H';
	     key != 'q' && key != PRESSED_ESCAPE && key != PRESSED_LEFT && key != PRESSED_STOP;
	     key = screen__key(screen)) {
		TRY(list__move(&page.list, key) ? NULL : act(&page, key));
		TRY(page.refreshes == screen->refreshes ? NULL : apply_refresh(&page));
		draw(&page);
	}
	return NULL;
}
