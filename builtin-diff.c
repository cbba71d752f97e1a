// SPDX-License-Identifier: GPL-2.0-or-later
#include "builtin.h"
#include "diff/formats.h"
#include "diff/operands.h"
#include "diff/streams.h"
#include "export/export.h"
#include "export/html/profile-page.h"
#include "io/log.h"
#include "output/pager.h"
#include "output/stdout.h"
#include "print/view-options.h"
#include "series/series.h"

struct diff_options {
	struct diff_operands operands;
	struct session_options input;
	struct series_options recordings;
	struct run_options runs;
	struct comparison_options table;
	struct gate gate;
	const char *output;
	enum {
		DIFF_TEXT,
		DIFF_HTML,
		DIFF_JSON,
		DIFF_MARKDOWN
	} format;
	bool streams;
	bool shapes_table;	  /* an option about the rows or columns was given */
	struct error *incomplete; /* of the sides that lack a run */
	struct buf notes, side_notes[SIDE_COUNT]; /* for the page */
};

static void diff_options__free(struct diff_options *chosen)
{
	diff_operands__free(&chosen->operands);
	series_options__free(&chosen->recordings);
	error__free(chosen->incomplete);
	log__free_copies(&chosen->notes);
	for (int side = 0; side < SIDE_COUNT; side++)
		buf__free(&chosen->side_notes[side]);
}

static struct error *check_html(const struct diff_options *chosen)
{
	if (chosen->runs.sort && !gate__is_set(&chosen->gate))
		return error__usage(
			"--sort is for the text or for --fail-above, not for --format html");
	vec__for_each(operand, &chosen->operands.all)
		if (gate__is_set(&chosen->gate) && streq(operand->text, "-"))
			return error__usage(
				"--format html with --fail-above reads each recording twice, so it needs files");
	return NULL;
}

static struct error *check_streams(const struct diff_options *chosen)
{
	if (chosen->shapes_table || chosen->runs.sort || gate__is_set(&chosen->gate))
		return error__usage(
			"--stream prints no table, so it takes no option about rows, columns or the gate");
	if (chosen->recordings.hosts || chosen->recordings.files)
		return error__usage(
			"--stream takes one run of each side, so no --hosts or --files");
	vec__for_each(operand, &chosen->operands.all)
		if (operand->paths.len > 1)
			return error__usage("--stream takes one run of each side, not %zu",
					    operand->paths.len);
	return NULL;
}

static struct error *check_sides(const struct diff_options *chosen)
{
	size_t count = chosen->operands.all.len;
	const char *option = gate__is_set(&chosen->gate) ? "--fail-above" :
			     chosen->format		 ? "--format" :
			     chosen->streams		 ? "--stream" :
							   NULL;

	if (option && count > SIDE_COUNT)
		return error__usage(
			"%s takes two sides, not %zu. For several runs of each, name two folders, or put each glob in quotes.",
			option, count);
	if (chosen->table.order >= count && !chosen->streams)
		return error__usage("-o or diff.order is %" PRIu64 ", but the last column is %zu",
				    chosen->table.order, count - 1);
	return chosen->streams ? check_streams(chosen) : NULL;
}

static struct error *check_output(const struct diff_options *chosen)
{
	if (chosen->format == DIFF_TEXT)
		return chosen->output ? error__usage("--output needs --format") :
					table_text__check_separator(chosen->table.separator);
	vec__for_each(operand, &chosen->operands.all)
		TRY(export__check_output(chosen->output, &operand->paths));
	return chosen->format == DIFF_HTML ? check_html(chosen) : NULL;
}

static struct error *choose_columns(struct diff_options *chosen, enum choice noise)
{
	struct comparison_options *table = &chosen->table;
	bool has_blocks = chosen->runs.reads_blocks = table->compute == COMPUTE_CYCLES;

	if (table->histograms && !has_blocks)
		return error__usage("--cycles-hist goes with -c cycles");
	if (noise == CHOICE_YES && has_blocks)
		return error__usage("--noise is not for -c cycles; use --cycles-hist");
	table->marks_noise = noise ? noise == CHOICE_YES : !table->separator && !has_blocks;
	table->merges_nameless = gate__is_set(&chosen->gate);
	return NULL;
}

static struct error *parse_order(void *order, const char *text)
{
	if (text__to_u64(text, order))
		return NULL;
	return error__usage(
		"-o takes the number of a column, not '%s'; a file is named with --output", text);
}

static struct error *choose_sides(struct diff_options *chosen, const char **args)
{
	if (!chosen->recordings.operands.len)
		return diff_operands__choose(&chosen->operands, args, chosen->input.input);
	if (*args)
		return error__usage("unexpected argument '%s'; give each side with -i, or none",
				    *args);
	return diff_operands__take_inputs(&chosen->operands, &chosen->recordings.operands);
}

#define TABLE_OPTION .text_only = true, .given = &chosen->shapes_table

static struct error *parse(struct diff_options *chosen, const struct invocation *invocation)
{
	struct comparison_options *table = &chosen->table;
	unsigned int verbose = reading_options__inherit(invocation).verbose;
	enum choice noise = CHOICE_DEFAULT;
	bool has_fail_on = false;
	const struct option options[] = {
		OPT_CALLBACK('c', "compute", comparison__parse, table, "method",
			     "delta-abs (the default), delta, ratio, wdiff:OLD,NEW or cycles",
			     .values = VALUES("delta-abs", "delta", "ratio", "cycles"),
			     .key = "diff.compute", TABLE_OPTION),
		OPT_STRING('s', "sort", &chosen->runs.sort, "keys",
			   "match rows by these (default: dso,sym)"),
		OPT_CALLBACK('o', "order", parse_order, &table->order, "n",
			     "sort by the baseline (0) or by the change in this file (default: 1)",
			     .key = "diff.order", TABLE_OPTION),
		OPT_FLAG('b', "baseline-only", &table->baseline_only,
			 "only the rows that the baseline and another file have", TABLE_OPTION),
		OPT_FLAG('p', "period", &table->periods, "add the periods", TABLE_OPTION),
		OPT_FLAG('F', "formula", &table->formulas, "add how each change is worked out",
			 TABLE_OPTION),
		OPT_FLAG(0, "cycles-hist", &table->histograms,
			 "with -c cycles, add how much the change varies", TABLE_OPTION),
		OPT_CHOICE(0, "noise", &noise,
			   "mark changes that chance explains (the default without -t)",
			   TABLE_OPTION),
		OPT_STRING('t', "field-separator", &table->separator, "text",
			   "put this between columns, and no padding", TABLE_OPTION),
		OPT_FLAG(0, "stream", &chosen->streams, "compare the hottest sequences of branches",
			 .text_only = true),
		OPT_FLAG('D', "dump-raw-trace", &chosen->runs.dumps, "print each record first",
			 TABLE_OPTION),
		PERCENTAGE_OPTION(&chosen->runs.relative),
		OPT_CALLBACK(0, "fail-above", gate__parse_limit, &chosen->gate, "percent",
			     "exit with 2 if a cost or a share grew by more, and not by chance"),
		OPT_ENUM(0, "fail-on", &chosen->gate.on, gate_names,
			 "what --fail-above judges (default: both)", .given = &has_fail_on),
		OPT_ENUM(0, "format", &chosen->format, VALUES("", "html", "json", "markdown"),
			 "write a flame graph, every figure, or a summary", .replaces_text = true),
		OPT_STRING(0, "output", &chosen->output, "file", "write that to this file"),
		OPT_LIST('i', "input", &chosen->recordings.operands, "file",
			 "one side, in place of an operand", .takes_files = true),
		SERIES_FILTER_OPTIONS(&chosen->recordings),
		FILTER_OPTIONS(&chosen->input.filter, 'C', 'd', 0),
		SYMBOL_OPTIONS(&chosen->input),
		MODULES_OPTION(&chosen->input),
		HYBRID_MERGE_OPTION(&chosen->input),
		OPT_FLAG('f', "force", &chosen->input.force,
			 "read them even if another user owns them"),
		OPT_FLAG('q', "quiet", &table->quiet, "print the rows and nothing else"),
		OPT_COUNT('v', "verbose", &verbose, "say where missing files were looked for"),
		PAGER_SETTING(invocation->globals, "diff"),
		{},
	};

	TRY(command__parse(invocation, SYNTAX("kperf diff [OPTIONS] [[OLD] NEW...]", options,
					      OPERANDS_ANYWHERE)));
	if (has_fail_on && !gate__is_set(&chosen->gate))
		return error__usage("--fail-on goes with --fail-above");
	log__set_level(verbose, table->quiet);
	chosen->input.explains = !table->quiet || chosen->format == DIFF_HTML;
	/* Otherwise a move to another kind of core would be a change. */
	chosen->input.hybrid_merge = chosen->input.hybrid_merge ?: CHOICE_YES;
	chosen->input.shows_progress = !table->quiet && !chosen->runs.dumps;
	chosen->input.filter.across_builds = chosen->input.in_windows = true;
	table->names_sides = verbose;
	TRY(choose_columns(chosen, noise));
	TRY(choose_sides(chosen, invocation->args));
	TRY(diff_operands__share_times(&chosen->operands, chosen->input.filter.times));
	TRY(check_sides(chosen));
	TRY(check_output(chosen));
	chosen->runs.sort = chosen->runs.sort ?: "dso,symbol";
	return NULL;
}

/* For the first run of a side. */
static struct session_options input_of(const struct diff_options *chosen, size_t side)
{
	struct session_options input = chosen->input;

	input.input = chosen->operands.all.items[side].paths.items[0];
	input.filter.times = chosen->operands.all.items[side].times;
	return input;
}

/* The runs of one side, which share their symbols. */
struct side_reader {
	struct session session;
	struct series series;
	struct series_options recordings;
};

#define AUTO_SIDE_READER GUARD(side_reader__close)

static void side_reader__close(struct side_reader *reader)
{
	series__free(&reader->series);
	session__close(&reader->session);
}

static struct error *side_reader__open(struct side_reader *reader,
				       const struct diff_options *chosen, size_t side,
				       const struct session_options *input)
{
	reader->recordings = chosen->recordings;
	reader->recordings.operands = chosen->operands.all.items[side].paths;
	reader->series.session = &reader->session;
	TRY(series__find(&reader->series, &reader->recordings, NULL));
	return series__open(&reader->series, input);
}

static struct error *side_reader__finish(struct side_reader *reader, struct diff_options *chosen)
{
	struct error *lack = series__check_complete(&reader->series);

	series__warn_of_losses(&reader->series);
	if (lack && chosen->incomplete) {
		error__append(chosen->incomplete, "\n%s", lack->message);
		error__free(lack);
	} else if (lack) {
		chosen->incomplete = lack;
	}
	return session__finish(&reader->session);
}

static struct error *collect(struct profile *profile, struct side_reader *reader,
			     struct diff_options *chosen, enum side side)
{
	struct session_options input = input_of(chosen, side);
	bool is_first_reading = !gate__is_set(&chosen->gate);

	TRY(side_reader__open(reader, chosen, side, &input));
	reader->session.filter.depth = SIZE_MAX;
	TRY(profile__collect(profile, &reader->session, NULL, SIZE_MAX));
	return is_first_reading ? side_reader__finish(reader, chosen) :
				  session__finish(&reader->session);
}

/* A pattern sees callers only where there are stacks, so it would choose other samples on each
 * side. */
static struct error *check_stacks(const struct filter_options *filter, const char *old_path,
				  const struct event_list *old, const char *new_path,
				  const struct event_list *new)
{
	bool has_stacks = event_list__has_stacks(old);

	if (!(filter->focus || filter->ignore || filter->hide) ||
	    has_stacks == event_list__has_stacks(new))
		return NULL;
	return error__new(
		"%s has stacks and %s has none, so a pattern would choose other samples in each. Record both with -g.",
		has_stacks ? old_path : new_path, has_stacks ? new_path : old_path);
}

static struct error *draw(struct diff_options *chosen)
{
	AUTO_SIDE_READER struct side_reader first = {}, second = {};
	const struct recording *old = &first.session.recording, *new = &second.session.recording;
	AUTO_PROFILE struct profile before = { .relative = chosen->runs.relative,
					       .by_run = true,
					       .has_self = true };
	AUTO_PROFILE struct profile after = before;
	AUTO_VEC event_pair_vec pairs = {};

	log__copy_to(&chosen->side_notes[SIDE_OLD]);
	TRY(collect(&before, &first, chosen, SIDE_OLD));
	log__copy_to(&chosen->side_notes[SIDE_NEW]);
	TRY(collect(&after, &second, chosen, SIDE_NEW));
	log__copy_to(&chosen->notes);
	TRY(check_stacks(&chosen->input.filter, old->path, &old->events, new->path, &new->events));
	TRY(event_pairs__make(
		&pairs,
		(struct pairing_side[]){ { old->path, &old->events, &before.unfiltered_totals },
					 { new->path, &new->events, &after.unfiltered_totals } },
		!gate__is_set(&chosen->gate)));
	if (chosen->incomplete)
		log__copy_only(chosen->incomplete->message);
	return profile_page__write(&(struct profile_page){ { &before, &after },
							   &pairs,
							   &chosen->notes,
							   .side_notes = chosen->side_notes },
				   chosen->output);
}

struct run_reader {
	struct side_reader side;
	struct comparisons *comparisons;
	const struct diff_options *chosen;
};

static struct error *read_run(void *state)
{
	struct run_reader *reader = state;
	diff_run_vec *runs = &vec__last(&reader->comparisons->sides)->runs;
	struct diff_run *run = vec__push(runs, {});
	struct error *err = diff_run__read(run, &reader->side.session, &reader->chosen->runs);

	if (err) {
		diff_run__free(&runs->items[--runs->len]);
		return err;
	}

	const struct diff_run *first = reader->comparisons->sides.items->runs.items;

	err = check_stacks(&reader->chosen->input.filter, first->path, &first->events, run->path,
			   &run->events);
	reader->side.series.stops = err;
	return err;
}

static void run_reader__close(struct run_reader *reader)
{
	side_reader__close(&reader->side);
}

static struct error *read_runs(struct comparisons *comparisons, struct diff_options *chosen)
{
	vec__for_each(operand, &chosen->operands.all) {
		GUARD(run_reader__close)
		struct run_reader reader = { .comparisons = comparisons, .chosen = chosen };
		size_t index = comparisons->sides.len;
		struct session_options input = input_of(chosen, index);
		struct diff_side *side = vec__push(&comparisons->sides, {});

		/* The page is of a second reading, which sees the stacks too. */
		input.explains &= chosen->format != DIFF_HTML;
		/* Each of these takes a replay. */
		input.in_windows = !chosen->runs.reads_blocks && !chosen->runs.dumps;
		TRY(side_reader__open(&reader.side, chosen, index, &input));
		TRY(series__for_each(&reader.side.series,
				     (struct series_hook){ read_run, &reader }));
		TRY(side_reader__finish(&reader.side, chosen));
		side->name = side->runs.len > 1 ? operand->text : side->runs.items->path;
	}
	return comparisons__make(comparisons, &chosen->table);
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

static struct error *print(struct buf *text, const struct diff_options *chosen)
{
	AUTO_PAGER struct pager pager = {};

	pager__start(&pager, wants_pager(chosen->input.globals) && !chosen->runs.dumps);
	return buf__flush(text);
}

static struct error *print_table(const struct comparisons *comparisons,
				 const struct diff_options *chosen)
{
	AUTO_BUF struct buf out = {};

	comparisons__print(comparisons, &chosen->table, &out);
	return print(&out, chosen);
}

static struct error *print_streams(const struct diff_options *chosen)
{
	struct session_options inputs[] = { input_of(chosen, SIDE_OLD),
					    input_of(chosen, SIDE_NEW) };
	AUTO_BUF struct buf out = {};

	TRY(streams__compare(inputs, &out));
	return print(&out, chosen);
}

struct error *cmd_diff(const struct invocation *invocation)
{
	GUARD(diff_options__free)
	struct diff_options chosen = { .input = reading_options__inherit(invocation).input,
				       .table.order = 1,
				       .gate.limit = -1 };
	AUTO_COMPARISONS struct comparisons comparisons = {};
	AUTO_PAGER struct pager dump_pager = {};

	TRY(parse(&chosen, invocation));
	if (chosen.streams)
		return print_streams(&chosen);
	if (chosen.format == DIFF_HTML)
		log__copy_to(&chosen.notes);
	if (chosen.format == DIFF_HTML && !gate__is_set(&chosen.gate))
		return draw(&chosen) ?: take(chosen.incomplete);
	pager__start(&dump_pager, wants_pager(chosen.input.globals) && chosen.runs.dumps);
	TRY(read_runs(&comparisons, &chosen));

	/* The gate and the formats have only this one. */
	struct comparison *comparison = comparisons.all.items;

	gate__judge(&chosen.gate, comparison);
	if (chosen.format == DIFF_JSON || chosen.format == DIFF_MARKDOWN)
		TRY(write_file(comparison, &chosen));
	else if (!comparison->undecided)
		TRY(chosen.format == DIFF_HTML ? draw(&chosen) :
						 print_table(&comparisons, &chosen));
	return gate__verdict(&chosen.gate, comparison) ?: take(chosen.incomplete);
}
