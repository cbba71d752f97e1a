// SPDX-License-Identifier: GPL-2.0-or-later
/* A summary in GitHub's and GitLab's Markdown, short enough for a job's page or a comment. */
#include "diff/formats.h"

#include <ctype.h>
#include <math.h>

#define MAX_ROWS 15
/* Of a name, in bytes. Those of C++ templates run to kilobytes. */
#define MAX_NAME 200

/*
 * Nothing in a code span is markup, a link or a mention. But a backtick would end it, and a bar
 * would end the cell.
 */
static void add_name(struct buf *out, const char *name)
{
	AUTO_BUF struct buf safe = {};
	size_t length = strnlen(name, MAX_NAME);

	while (((u8)name[length] & 0xc0) == 0x80)
		length++;
	buf__escape(&safe, name, length);
	buf__puts(&safe, name[length] ? "..." : "");
	if (!strpbrk(buf__string(&safe), "`|")) {
		buf__printf(out, safe.len ? "`%s`" : "%s", safe.data);
		return;
	}
	buf__puts(out, "<code>");
	for (const char *at = safe.data; *at; at++)
		if (ispunct((u8)*at))
			buf__printf(out, "&#%d;", *at);
		else
			buf__putc(out, *at);
	buf__puts(out, "</code>");
}

static void add_change(struct buf *out, double percent, struct change change, bool is_bold)
{
	const char *bold = is_bold && !change.is_noise && percent > 0 ? "**" : "";

	buf__printf(out, " %s%+.2f%%%s%s |", bold, percent, bold,
		    change.is_noise ? " (noise)" : "");
}

static void add_row(const struct comparison *comparison, const struct event_comparison *event,
		    const struct pair *pair, bool is_cause, struct buf *out)
{
	const char *text = pair->cells;

	buf__putc(out, '|');
	vec__for_each(key, &comparison__first_run(comparison)->keys) {
		buf__putc(out, ' ');
		add_name(out, run_key__without_level(key, text));
		buf__puts(out, " |");
		text += strlen(text) + 1;
	}
	for (int side = 0; side < SIDE_COUNT; side++)
		buf__printf(out, " %.2f%% |",
			    percent_of(pair->weights[side].period, event->totals[side].period));
	add_change(out, pair->share_change, pair->share, is_cause);
	add_change(out, pair->cost_change, pair->cost, is_cause);
	buf__putc(out, '\n');
}

static int compare_changes(const void *left, const void *right)
{
	const struct pair *a = *(const struct pair *const *)left,
			  *b = *(const struct pair *const *)right;

	return compare(fabs(b->cost_change), fabs(a->cost_change)) ?: compare(a, b);
}

/* The causes of a failure come first, and then the largest changes of cost. */
static void add_table(const struct comparison *comparison, const struct event_comparison *event,
		      struct buf *out)
{
	const struct diff_run *run = comparison__first_run(comparison);
	size_t shown = min(event->causes.len, MAX_ROWS);
	AUTO_VEC pair_vec others = {};

	vec__for_each(key, &run->keys)
		buf__printf(out, "| %s ", key->title + strspn(key->title, " "));
	buf__puts(out, "| Old share | New share | Change of share | Change of cost |\n");
	for (size_t i = 0; i < run->keys.len; i++)
		buf__puts(out, "|---");
	buf__puts(out, "|--:|--:|--:|--:|\n");
	for (size_t i = 0; i < shown; i++)
		add_row(comparison, event, event->causes.items[i], true, out);
	vec__for_each(pair, &event->pairs)
		if (shown < MAX_ROWS && !vec__contains(&event->causes, pair))
			vec__push(&others, pair);
	vec__sort(&others, compare_changes);
	for (size_t i = 0; i < others.len && shown < MAX_ROWS; i++, shown++)
		add_row(comparison, event, others.items[i], false, out);
	if (shown < event->pairs.len)
		buf__printf(out, "\nRows left out: %zu.\n", event->pairs.len - shown);
}

static void add_event(const struct comparison *comparison, const struct event_comparison *event,
		      struct buf *out)
{
	buf__puts(out, "\nThe cost in ");
	add_name(out, event->event->name);
	buf__printf(out, " changed by **%+.2f%%**. Noise explains up to %.2f%%.\n\n",
		    event->all.cost_change, event->all.cost.margin);
	add_table(comparison, event, out);
}

void comparison__write_markdown(const struct comparison *comparison, const struct gate *gate,
				struct buf *out)
{
	if (comparison->undecided) {
		buf__puts(out, "### Performance: cannot be judged\n\n    ");
		buf__text(out, comparison->undecided);
		buf__putc(out, '\n');
		return;
	}
	if (!gate__is_set(gate))
		buf__puts(out, "### Performance\n");
	else if (gate__has_failed(comparison))
		buf__printf(out, "### Performance: failed, with growth above %g%%\n", gate->limit);
	else
		buf__printf(out, "### Performance: passed, with no clear growth above %g%%\n",
			    gate->limit);
	buf__printf(out, "\nRuns: %zu old and %zu new. Changes are in percent of the total.\n",
		    comparison->runs[SIDE_OLD].len, comparison->runs[SIDE_NEW].len);
	vec__for_each(pair, &comparison->binaries->all) {
		if (!binary_pair__is_renamed(pair))
			continue;
		buf__puts(out, "The binary ");
		add_name(out, binary_pair__name(pair));
		buf__puts(out, " was ");
		add_name(out, pair->sides[SIDE_OLD]->name);
		buf__puts(out, ".\n");
	}
	vec__for_each(event, &comparison->events)
		add_event(comparison, event, out);
}
