// SPDX-License-Identifier: GPL-2.0-or-later
#include "builtin.h"
#include "data/input.h"
#include "diff/formats.h"
#include "diff/operands.h"
#include "export/export.h"
#include "export/formats.h"
#include "io/log.h"
#include "output/pager.h"
#include "output/stdout.h"
#include "print/view-options.h"

struct diff_options {
	const char *sides[SIDE_COUNT]; /* the operands */
	string_vec paths[SIDE_COUNT];
	struct session_options input;
	struct comparison_options table;
	struct gate gate;
	const char *sort, *output;
	enum {
		DIFF_TEXT,
		DIFF_HTML,
		DIFF_JSON,
		DIFF_MARKDOWN
	} format;
	bool relative;
	struct arena arena;
};

static void diff_options__free(struct diff_options *chosen)
{
	for (int side = 0; side < SIDE_COUNT; side++)
		vec__free(&chosen->paths[side]);
	arena__free(&chosen->arena);
}

static struct error *check_html(const struct diff_options *chosen)
{
	if (chosen->sort && !gate__is_set(&chosen->gate))
		return error__usage(
			"--sort is for the text or for --fail-above, not for --format html");
	for (int side = 0; side < SIDE_COUNT; side++) {
		if (chosen->paths[side].len > 1)
			return error__usage("--format html draws one run of each side, not %zu",
					    chosen->paths[side].len);
		if (gate__is_set(&chosen->gate) && streq(chosen->sides[side], "-"))
			return error__usage(
				"--format html with --fail-above reads each recording twice, so it needs files");
	}
	return NULL;
}

static struct error *check_output(struct diff_options *chosen, const char *order)
{
	if (chosen->format == DIFF_TEXT) {
		if (chosen->output)
			return error__usage("--output needs --format");
		if (order && !streq(order, "0") && !streq(order, "1"))
			return error__usage("-o takes 0 or 1, or with --format a file; not '%s'",
					    order);
		if (order)
			chosen->table.by_baseline = streq(order, "0");
		return table_text__check_separator(chosen->table.separator);
	}
	chosen->output = chosen->output ?: order;
	for (int side = 0; side < SIDE_COUNT; side++)
		vec__for_each(path, &chosen->paths[side])
			TRY(export__check_output(chosen->output, *path));
	return chosen->format == DIFF_HTML ? check_html(chosen) : NULL;
}

static struct error *choose_sides(struct diff_options *chosen, const char **args)
{
	const char **sides = chosen->sides;
	const char *usual = chosen->input.input; /* from the command above, or NULL */

	if (args[0] && args[1] && args[2])
		return error__usage(
			"name at most two sides. For several runs of each, name two folders, or put each glob in quotes.");
	sides[SIDE_OLD] = args[0] && args[1] ?
				  args[0] :
				  arena__printf(&chosen->arena, "%s.old", usual ?: INPUT_DEFAULT);
	sides[SIDE_NEW] = args[0] && args[1] ? args[1] : args[0] ?: usual;
	TRY(sides[SIDE_NEW] ? NULL : input__choose("kperf diff " INPUT_DEFAULT, &sides[SIDE_NEW]));
	if (!args[0] && streq(sides[SIDE_NEW], "-"))
		return error__usage("a recording is on standard input; use 'kperf diff OLD -'");
	if (streq(sides[SIDE_OLD], "-") && streq(sides[SIDE_NEW], "-"))
		return error__usage("only one recording can come from standard input");
	for (int side = 0; side < SIDE_COUNT; side++)
		TRY(diff_operand__expand(sides[side], &chosen->arena, &chosen->paths[side]));
	return NULL;
}

static struct error *parse(struct diff_options *chosen, const struct invocation *invocation)
{
	struct comparison_options *table = &chosen->table;
	unsigned int verbose = reading_options__inherit(invocation).verbose;
	const char *order = NULL;
	bool has_fail_on = false;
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
		OPT_CALLBACK(0, "fail-above", gate__parse_limit, &chosen->gate, "percent",
			     "exit with 2 if a cost or a share grew by more, and not by chance"),
		OPT_ENUM(0, "fail-on", &chosen->gate.on, gate_names,
			 "what --fail-above judges (default: both)", .given = &has_fail_on),
		OPT_ENUM(0, "format", &chosen->format, VALUES("", "html", "json", "markdown"),
			 "write a flame graph, every figure, or a summary", .replaces_text = true),
		OPT_STRING(0, "output", &chosen->output, "file", "write that to this file"),
		FILTER_OPTIONS(&chosen->input.filter, 'C', 'd', 0),
		SYMBOL_OPTIONS(&chosen->input),
		MODULES_OPTION(&chosen->input),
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
	if (has_fail_on && !gate__is_set(&chosen->gate))
		return error__usage("--fail-on goes with --fail-above");
	log__set_level(verbose, table->quiet);
	chosen->input.shows_progress = chosen->input.explains = !table->quiet;
	chosen->input.filter.across_builds = chosen->input.in_windows = true;
	table->merges_nameless = gate__is_set(&chosen->gate);
	TRY(choose_sides(chosen, invocation->args));
	return check_output(chosen, order);
}

static struct error *collect(struct profile *profile, struct session *session,
			     const struct diff_options *chosen, enum side side)
{
	struct session_options input = chosen->input;

	input.input = chosen->paths[side].items[0];
	/* The gate has read it before, and given the notes. */
	input.explains &= !gate__is_set(&chosen->gate);
	TRY(session__open(session, &input));
	session->filter.depth = SIZE_MAX;
	TRY(profile__collect(profile, session, NULL, SIZE_MAX));
	return session__finish(session);
}

static struct error *draw(const struct diff_options *chosen)
{
	AUTO_SESSION struct session old = {}, new = {};
	AUTO_PROFILE struct profile before = { .relative = chosen->relative }, after = before;
	AUTO_VEC event_pair_vec pairs = {};
	AUTO_SINK struct sink sink = {};

	TRY(collect(&before, &old, chosen, SIDE_OLD));
	TRY(collect(&after, &new, chosen, SIDE_NEW));
	TRY(event_pairs__make(
		&pairs,
		(struct pairing_side[]){
			{ old.recording.path, &old.recording.events, &before.unfiltered_totals },
			{ new.recording.path, &new.recording.events, &after.unfiltered_totals } },
		!gate__is_set(&chosen->gate)));
	export__protect(&before, false, &sink);
	export__protect(&after, false, &sink);
	TRY(sink__open(&sink, chosen->output));
	html__write_difference(&before, &after, &pairs, &sink);
	return sink__finish(&sink);
}

static struct error *read_runs(struct comparison *comparison, const struct diff_options *chosen)
{
	const char *names[SIDE_COUNT];

	for (int side = 0; side < SIDE_COUNT; side++) {
		struct session_options input = chosen->input;
		diff_run_vec *runs = &comparison->runs[side];

		vec__for_each(path, &chosen->paths[side]) {
			input.input = *path;
			TRY(diff_run__read(vec__push(runs, {}), &input,
					   chosen->sort ?: "dso,symbol", chosen->relative));
			/* The runs of one side would all get the same notes. */
			input.explains = false;
		}
		names[side] = runs->len > 1 ? chosen->sides[side] : runs->items->path;
	}
	return comparison__make(comparison, names, &chosen->table);
}

/* As an export is, a file with kernel addresses is no more readable than its recordings. */
static bool may_show_hidden(const struct diff_run *run)
{
	vec__for_each(binary, &run->binaries)
		if (binary->is_kernel && binary->nameless)
			return true;
	return run->may_show_hidden;
}

static struct error *write_file(const struct comparison *comparison,
				const struct diff_options *chosen)
{
	AUTO_SINK struct sink sink = {};

	comparison__for_each_run(run, comparison)
		if (may_show_hidden(run))
			vec__push(&sink.sources, run->stat);
	TRY(sink__open(&sink, chosen->output));
	if (chosen->format == DIFF_JSON)
		comparison__write_json(comparison, &chosen->gate, &sink.out);
	else
		comparison__write_markdown(comparison, &chosen->gate, &sink.out);
	return sink__finish(&sink);
}

static struct error *print(const struct comparison *comparison, const struct diff_options *chosen)
{
	AUTO_PAGER struct pager pager = {};
	AUTO_BUF struct buf out = {};

	comparison__print(comparison, &chosen->table, &out);
	pager__start(&pager, wants_pager(chosen->input.globals));
	return buf__flush(&out);
}

struct error *cmd_diff(const struct invocation *invocation)
{
	GUARD(diff_options__free)
	struct diff_options chosen = { .input = reading_options__inherit(invocation).input,
				       .table.marks_noise = true,
				       .gate.limit = -1 };
	AUTO_COMPARISON struct comparison comparison = {};

	TRY(parse(&chosen, invocation));
	if (chosen.format == DIFF_HTML && !gate__is_set(&chosen.gate))
		return draw(&chosen);
	TRY(read_runs(&comparison, &chosen));
	gate__judge(&chosen.gate, &comparison);
	if (chosen.format == DIFF_JSON || chosen.format == DIFF_MARKDOWN)
		TRY(write_file(&comparison, &chosen));
	else if (!comparison.undecided)
		TRY(chosen.format == DIFF_HTML ? draw(&chosen) : print(&comparison, &chosen));
	return gate__verdict(&chosen.gate, &comparison);
}
