// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/log.h"
#include "builtin.h"
#include "data/input.h"
#include "report/comparison.h"
#include "report/formats.h"
#include "report/view.h"
#include "sys/pager.h"

#define STATUS_GREW 2

struct diff_options {
	const char *paths[SIDE_COUNT];
	struct session_options input;
	struct comparison_options table;
	const char *sort, *percentage, *format, *output;
	double most_growth; /* negative for no limit */
};

struct recorded {
	struct session session;
	struct view view;
	u32_vec sampled; /* the events that have samples */
};

static void recorded__free(struct recorded *recorded)
{
	vec__free(&recorded->sampled);
	view__free(&recorded->view);
	session__close(&recorded->session);
}

#define AUTO_RECORDED GUARD(recorded__free)

static struct error *check_output(struct diff_options *chosen, const struct option *options,
				  const char *order)
{
	if (!chosen->format) {
		if (chosen->output)
			return error__usage("--output needs --format html");
		if (order && !streq(order, "0") && !streq(order, "1"))
			return error__usage(
				"-o takes 0 or 1, or with --format html a file; not '%s'", order);
		chosen->table.by_baseline = order && streq(order, "0");
		return table__check_separator(chosen->table.separator);
	}
	if (!streq(chosen->format, "html"))
		return error__usage("the only format is html, not '%s'", chosen->format);
	chosen->output = chosen->output ?: order;
	for (int side = 0; side < SIDE_COUNT; side++) {
		TRY(export__check_output(options, chosen->format, chosen->output,
					 chosen->paths[side]));
		if (chosen->most_growth >= 0 && streq(chosen->paths[side], "-"))
			return error__usage(
				"--format with --fail-above reads each recording twice, so it needs files");
	}
	return NULL;
}

static struct error *parse(struct diff_options *chosen, const char **args)
{
	struct comparison_options *table = &chosen->table;
	unsigned int verbose = 0;
	const char *order = NULL;
	const struct option options[] = {
		OPT_CALLBACK('c', "compute", comparison__parse, table, "method",
			     "delta-abs (the default), delta, ratio or wdiff:OLD,NEW", TEXT_ONLY),
		OPT_STRING('s', "sort", &chosen->sort, "keys",
			   "match rows by these (default: dso,sym)"),
		OPT_STRING(
			'o', "order", &order, "n",
			"sort by the baseline (0) or the change (1); with --format, as --output"),
		OPT_FLAG('b', "baseline-only", &table->baseline_only, "leave out what only NEW has",
			 TEXT_ONLY),
		OPT_FLAG('p', "period", &table->periods, "add the periods", TEXT_ONLY),
		OPT_FLAG(0, "noise", &table->marks_noise,
			 "mark changes that chance explains (the default)", TEXT_ONLY),
		OPT_STRING('t', "field-separator", &table->separator, "text",
			   "put this between columns, and no padding", TEXT_ONLY),
		PERCENTAGE_OPTION(&chosen->percentage),
		OPT_PERCENT(0, "fail-above", &chosen->most_growth,
			    "exit with 2 if a share grew by more, and not by chance"),
		OPT_STRING(0, "format", &chosen->format, "name",
			   "html draws a differential flame graph"),
		OPT_STRING(0, "output", &chosen->output, "file", "write that to this file"),
		FILTER_OPTIONS(&chosen->input.filter, 'C', 'd', 0),
		SYMBOL_OPTIONS(&chosen->input),
		OPT_FLAG('f', "force", &chosen->input.force,
			 "read them even if another user owns them"),
		OPT_FLAG('q', "quiet", &table->quiet, "print the rows and nothing else"),
		OPT_COUNT('v', "verbose", &verbose, "say where missing files were looked for"),
		{},
	};

	TRY(options__parse(
		&(struct syntax){ "kperf diff [OPTIONS] [[OLD] NEW]", options, OPERANDS_ANYWHERE },
		args));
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
	if (chosen->format && chosen->sort && chosen->most_growth < 0)
		return error__usage(
			"--sort is for the text or for --fail-above, not for --format %s",
			chosen->format);
	return check_output(chosen, options, order);
}

static struct error *open_side(struct recorded *recorded, const struct diff_options *chosen,
			       enum side side)
{
	struct session_options input = chosen->input;

	input.input = chosen->paths[side];
	return session__open(&recorded->session, &input);
}

static struct error *draw(const struct diff_options *chosen)
{
	AUTO_RECORDED struct recorded old = {}, new = {};
	AUTO_PROFILE struct profile before = {}, after = {};
	AUTO_SINK struct sink sink = {};

	TRY(open_side(&old, chosen, SIDE_OLD));
	TRY(open_side(&new, chosen, SIDE_NEW));
	profile__collect(&before, &old.session, NULL, SIZE_MAX);
	TRY(session__finish(&old.session));
	profile__collect(&after, &new.session, NULL, SIZE_MAX);
	TRY(session__finish(&new.session));
	TRY(sink__open(&sink, chosen->output));
	html__write_difference(&before, &after, &sink);
	return sink__finish(&sink);
}

static struct error *count_side(struct recorded *recorded, const struct diff_options *chosen,
				enum side side)
{
	struct view *view = &recorded->view;

	*view = (struct view){ .choice.sort = chosen->sort ?: "dso,symbol",
			       .table.callgraph.style = CALLGRAPH_NONE,
			       .grouping = CHOICE_NO,
			       .percentage = chosen->percentage };
	TRY(open_side(recorded, chosen, side));
	TRY(view__open(view, &recorded->session));
	if (!view->hist.sample_keys.len && !view->hist.location_keys.len)
		return error__usage("-s names no key to match rows by");
	TRY(hist__read(&view->hist));
	for (u32 event = 0; event < view->hist.totals.len; event++)
		if (view->hist.totals.items[event].samples)
			vec__push(&recorded->sampled, event);
	return session__finish(&recorded->session);
}

/* Modifiers do not count, so root's "cpu-clock" can be compared with a user's "cpu-clock:u". */
static bool is_same_event(const struct event *a, const struct event *b)
{
	return streq(a->name, b->name) ||
	       (a->attr.type == b->attr.type && a->attr.config == b->attr.config &&
		a->attr.type <= PERF_TYPE_SOFTWARE);
}

static const struct event *event_of(const struct recorded *recorded, u32 index)
{
	return recorded->session.recording.events.all.items[index];
}

/* The event of @other that goes with number @index of @own, or NULL after a warning. */
static const struct event *find_partner(const struct recorded *own, u32 index,
					const struct recorded *other)
{
	const struct event *event = event_of(own, index), *partner = NULL;

	vec__for_each(sampled, &other->sampled) {
		const struct event *candidate = event_of(other, *sampled);

		if (partner ? streq(event->name, candidate->name) : is_same_event(event, candidate))
			partner = candidate;
	}
	if (!partner)
		log__warn("only %s has samples of '%s'", own->session.recording.path, event->name);
	return partner;
}

static void list_growth(const struct comparison *comparison, double limit, struct buf *out)
{
	const struct hist *hist = comparison->hists[SIDE_OLD];

	vec__for_each(pair, &comparison->pairs) {
		const char *text = pair->cells;

		if (limit < 0 || pair->is_noise || pair->delta <= limit)
			continue;
		buf__printf(out, "\n  %+6.2f%%", pair->delta);
		for (size_t i = hist->sample_keys.len + hist->location_keys.len; i--;
		     text += strlen(text) + 1)
			buf__printf(out, "  %s", text);
	}
}

static struct error *compare_tables(const struct diff_options *chosen, struct buf *growth)
{
	AUTO_RECORDED struct recorded old = {}, new = {};
	AUTO_PAGER struct pager pager = {};
	AUTO_BUF struct buf out = {};
	bool any = false;

	TRY(count_side(&old, chosen, SIDE_OLD));
	TRY(count_side(&new, chosen, SIDE_NEW));
	vec__for_each(event, &new.sampled)
		find_partner(&new, *event, &old);
	vec__for_each(event, &old.sampled) {
		const struct event *partner = find_partner(&old, *event, &new);

		if (!partner)
			continue;

		AUTO_COMPARISON struct comparison comparison = {
			{ &old.view.hist, &new.view.hist }, .events = { *event, partner->index }
		};

		comparison__make(&comparison, &chosen->table);
		buf__puts(&out, any ? "\n" : "");
		comparison__print(&comparison, &chosen->table, &out);
		list_growth(&comparison, chosen->most_growth, growth);
		any = true;
	}
	if (!any)
		return error__new("%s and %s have samples of no event in common",
				  chosen->paths[SIDE_OLD], chosen->paths[SIDE_NEW]);
	if (chosen->format)
		return NULL;
	pager__start(&pager);
	return buf__flush(&out);
}

struct error *cmd_diff(const struct invocation *invocation)
{
	struct diff_options chosen = { .table.marks_noise = true, .most_growth = -1 };
	AUTO_BUF struct buf growth = {};

	TRY(parse(&chosen, invocation->args));
	TRY(chosen.format ? draw(&chosen) : NULL);
	TRY(!chosen.format || chosen.most_growth >= 0 ? compare_tables(&chosen, &growth) : NULL);
	if (!growth.len)
		return NULL;

	struct error *err = error__new("these grew by more than %g%% of the total:%s",
				       chosen.most_growth, buf__string(&growth));

	err->status = STATUS_GREW;
	return err;
}
