// SPDX-License-Identifier: GPL-2.0-or-later
#include "ui/function.h"

#include "report/layout.h"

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
	const struct spots *spots;
	struct annotation_options options;
	struct annotation annotation;
	struct list list;
	u32_vec by_heat; /* the lines of the instructions that have samples */
	size_t rank;
	struct buf search;
	const char *remark; /* shown until the next key */
};

static struct error *browse(struct screen *screen, const struct spots *spots, u32 location,
			    const struct annotation_options *options);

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

static struct error *fill(struct page *page, u32 location)
{
	annotation__free(&page->annotation);
	TRY(annotation__make(&page->annotation, page->spots,
			     spots__function_of(page->spots, location), location, &page->options));
	page->list.count = page->annotation.lines.len;
	page->by_heat.len = 0;
	for (u32 i = 0; i < page->list.count; i++)
		if (line_at(page, i)->kind == LINE_INSTRUCTION && line_at(page, i)->weights->period)
			vec__push(&page->by_heat, i);
	if (page->by_heat.len)
		qsort_r(page->by_heat.items, page->by_heat.len, sizeof(u32), compare_heat, page);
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
		AUTO_ERROR struct error *err =
			browse(page->screen, page->spots, target, &page->options);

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
	TRY(fill(page, location));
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
	layout__events(page->spots->hist, page->spots->event, &title);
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
	vec__free(&page->by_heat);
	buf__free(&page->search);
}

static struct error *browse(struct screen *screen, const struct spots *spots, u32 location,
			    const struct annotation_options *options)
{
	GUARD(page__free)
	struct page page = { screen, spots, *options,
			     .list = { .format = format_line, .context = &page } };

	if (!locations__resolve(&spots->hist->cells.session->locations, location)->symbol)
		return error__new("This address is in no function that has a symbol.");
	TRY(fill(&page, location));
	for (int key = 'H';
	     key != 'q' && key != PRESSED_ESCAPE && key != PRESSED_LEFT && key != PRESSED_STOP;
	     key = screen__key(screen, false)) {
		TRY(list__move(&page.list, key) ? NULL : act(&page, key));
		draw(&page);
	}
	return NULL;
}

struct error *function_page__run(struct screen *screen, const struct hist *hist, u32 event,
				 u32 location, const struct annotation_options *options)
{
	AUTO_SPOTS struct spots spots = {};

	spots__collect(&spots, hist, event, NULL);
	return browse(screen, &spots, location, options);
}
