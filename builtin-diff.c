// SPDX-License-Identifier: GPL-2.0-or-later
#include "builtin.h"
#include "data/input.h"
#include "export/export.h"
#include "export/formats.h"
#include "io/log.h"
#include "output/pager.h"
#include "output/stdout.h"
#include "print/comparison-table.h"
#include "print/view-options.h"
#include "print/view.h"
#include "profile/comparison.h"

#define STATUS_GREW 2

struct diff_options {
	const char *paths[SIDE_COUNT];
	struct session_options input;
	struct comparison_options table;
	const char *sort, *output;
	bool html, relative;
	double max_growth; /* negative for no limit */
};

struct recorded {
	struct session session;
	struct view view;
};

static void recorded__free(struct recorded *recorded)
{
	view__free(&recorded->view);
	session__close(&recorded->session);
}

#define AUTO_RECORDED GUARD(recorded__free)

static struct error *check_output(struct diff_options *chosen, const char *order)
{
	if (!chosen->html) {
		if (chosen->output)
			return error__usage("--output needs --format html");
		if (order && !streq(order, "0") && !streq(order, "1"))
			return error__usage(
				"-o takes 0 or 1, or with --format html a file; not '%s'", order);
		if (order)
			chosen->table.by_baseline = streq(order, "0");
		return table_text__check_separator(chosen->table.separator);
	}
	chosen->output = chosen->output ?: order;
	for (int side = 0; side < SIDE_COUNT; side++) {
		TRY(export__check_output(chosen->output, chosen->paths[side]));
		if (chosen->max_growth >= 0 && streq(chosen->paths[side], "-"))
			return error__usage(
				"--format with --fail-above reads each recording twice, so it needs files");
	}
	return NULL;
}

static struct error *parse(struct diff_options *chosen, const struct invocation *invocation)
{
	const char **args = invocation->args;
	struct comparison_options *table = &chosen->table;
	unsigned int verbose = 0;
	const char *order = NULL;
	const struct option options[] = {
		OPT_CALLBACK('c', "compute", comparison__parse, table, "method",
			     "delta-abs (the default), delta, ratio or wdiff:OLD,NEW",
			     .values = VALUES("delta-abs", "delta", "ratio"), .key = "diff.compute",
			     .text_only = true),
		OPT_STRING('s', "sort", &chosen->sort, "keys",
			   "match rows by these (default: dso,sym)"),
		OPT_STRING(
			'o', "order", &order, "n",
			"sort by the baseline (0) or the change (1); with --format, as --output"),
		OPT_FLAG('b', "baseline-only", &table->baseline_only, "leave out what only NEW has",
			 .text_only = true),
		OPT_FLAG('p', "period", &table->periods, "add the periods", .text_only = true),
		OPT_FLAG(0, "noise", &table->marks_noise,
			 "mark changes that chance explains (the default)", .text_only = true),
		OPT_STRING('t', "field-separator", &table->separator, "text",
			   "put this between columns, and no padding", .text_only = true),
		PERCENTAGE_OPTION(&chosen->relative),
		OPT_PERCENT(0, "fail-above", &chosen->max_growth,
			    "exit with 2 if a share grew by more, and not by chance"),
		OPT_ENUM(0, "format", &chosen->html, VALUES("", "html"),
			 "draw a differential flame graph", .replaces_text = true),
		OPT_STRING(0, "output", &chosen->output, "file", "write that to this file"),
		FILTER_OPTIONS(&chosen->input.filter, 'C', 'd', 0),
		SYMBOL_OPTIONS(&chosen->input),
		OPT_FLAG('f', "force", &chosen->input.force,
			 "read them even if another user owns them"),
		OPT_FLAG('q', "quiet", &table->quiet, "print the rows and nothing else"),
		OPT_COUNT('v', "verbose", &verbose, "say where missing files were looked for"),
		OPT_SETTING(ENUM, "diff.order", &table->by_baseline, .values = VALUES("1", "0")),
		PAGER_SETTING(invocation->globals, "diff"),
		{},
	};

	TRY(command__parse(invocation,
			   SYNTAX("kperf diff [OPTIONS] [[OLD] NEW]", options, OPERANDS_ANYWHERE)));
	if (args[0] && args[1] && args[2])
		return error__usage("name at most two recordings");
	chosen->paths[SIDE_OLD] = args[0] && args[1] ? args[0] : "perf.data.old";
	chosen->paths[SIDE_NEW] = args[0] && args[1] ? args[1] : args[0];
	TRY(args[0] ? NULL : input__choose("kperf diff " INPUT_DEFAULT, &chosen->paths[SIDE_NEW]));
	if (!args[0] && streq(chosen->paths[SIDE_NEW], "-"))
		return error__usage("a recording is on standard input; use 'kperf diff OLD -'");
	if (streq(chosen->paths[SIDE_OLD], "-") && streq(chosen->paths[SIDE_NEW], "-"))
		return error__usage("only one recording can come from standard input");
	chosen->input.shows_progress = chosen->input.explains = !table->quiet;
	log__set_level(verbose, table->quiet);
	if (chosen->html && chosen->sort && chosen->max_growth < 0)
		return error__usage(
			"--sort is for the text or for --fail-above, not for --format html");
	return check_output(chosen, order);
}

static struct error *open_side(struct recorded *recorded, const struct diff_options *chosen,
			       enum side side)
{
	struct session_options input = chosen->input;

	input.input = chosen->paths[side];
	input.filter.with_clones = input.in_windows = true;
	return session__open(&recorded->session, &input);
}

static struct error *draw(const struct diff_options *chosen)
{
	AUTO_RECORDED struct recorded old = {}, new = {};
	AUTO_PROFILE struct profile before = { .relative = chosen->relative }, after = before;
	AUTO_VEC event_pair_vec pairs = {};
	AUTO_SINK struct sink sink = {};

	TRY(open_side(&old, chosen, SIDE_OLD));
	TRY(open_side(&new, chosen, SIDE_NEW));
	old.session.filter.depth = new.session.filter.depth = SIZE_MAX;
	TRY(profile__collect(&before, &old.session, NULL, SIZE_MAX));
	TRY(session__finish(&old.session));
	TRY(profile__collect(&after, &new.session, NULL, SIZE_MAX));
	TRY(session__finish(&new.session));
	TRY(event_pairs__make(
		&pairs,
		(struct pairing_side[]){ { &old.session.recording, &before.unfiltered_totals },
					 { &new.session.recording, &after.unfiltered_totals } },
		true));
	export__protect(&before, false, &sink);
	export__protect(&after, false, &sink);
	TRY(sink__open(&sink, chosen->output));
	html__write_difference(&before, &after, &pairs, &sink);
	return sink__finish(&sink);
}

static size_t count_keys(const struct columns *columns)
{
	size_t count = 0;

	vec__for_each(column, &columns->all)
		count += !column->type->metric;
	return count;
}

static struct error *count_side(struct recorded *recorded, const struct diff_options *chosen,
				enum side side)
{
	struct view *view = &recorded->view;

	*view = (struct view){ .choice.sort = chosen->sort ?: "dso,symbol",
			       .text.callgraph.style = CALLGRAPH_NONE,
			       .grouping = CHOICE_NO,
			       .relative = chosen->relative };
	TRY(open_side(recorded, chosen, side));
	TRY(view__open(view, &recorded->session));
	if (!count_keys(&view->columns))
		return error__usage("-s names no key to match rows by");
	TRY(view__read(view));
	return session__finish(&recorded->session);
}

static void list_growth(const struct comparison *comparison, double limit, struct buf *out)
{
	size_t keys = count_keys(comparison->tables[SIDE_OLD]->hist->columns);

	vec__for_each(pair, &comparison->pairs) {
		const char *text = pair->cells;

		if (limit < 0 || pair->delta_is_noise || pair->delta <= limit)
			continue;
		buf__printf(out, "\n  %+6.2f%%", pair->delta);
		for (size_t i = keys; i--; text += strlen(text) + 1)
			buf__printf(out, "  %s", text);
	}
}

static struct error *compare_tables(const struct diff_options *chosen, struct buf *growth)
{
	AUTO_RECORDED struct recorded old = {}, new = {};
	AUTO_PAGER struct pager pager = {};
	AUTO_BUF struct buf out = {};
	AUTO_VEC event_pair_vec pairs = {};

	TRY(count_side(&old, chosen, SIDE_OLD));
	TRY(count_side(&new, chosen, SIDE_NEW));
	TRY(event_pairs__make(
		&pairs,
		(struct pairing_side[]){ { &old.session.recording, &old.view.table.totals },
					 { &new.session.recording, &new.view.table.totals } },
		!chosen->html));
	vec__for_each(pair, &pairs) {
		AUTO_COMPARISON struct comparison comparison = {
			{ &old.view.table, &new.view.table },
			.events = { pair->events[SIDE_OLD], pair->events[SIDE_NEW] }
		};

		comparison__make(&comparison, &chosen->table);
		buf__puts(&out, pair == pairs.items ? "" : "\n");
		comparison__print(&comparison, &chosen->table, &out);
		list_growth(&comparison, chosen->max_growth, growth);
	}
	if (chosen->html)
		return NULL;
	pager__start(&pager, wants_pager(chosen->input.globals));
	return buf__flush(&out);
}

struct error *cmd_diff(const struct invocation *invocation)
{
	struct diff_options chosen = { .input.globals = invocation->globals,
				       .table.marks_noise = true,
				       .max_growth = -1 };
	AUTO_BUF struct buf growth = {};

	TRY(parse(&chosen, invocation));
	TRY(chosen.html ? draw(&chosen) : NULL);
	TRY(!chosen.html || chosen.max_growth >= 0 ? compare_tables(&chosen, &growth) : NULL);
	if (!growth.len)
		return NULL;

	struct error *err = error__new("these grew by more than %g%% of the total:%s",
				       chosen.max_growth, buf__string(&growth));

	err->status = STATUS_GREW;
	return err;
}
