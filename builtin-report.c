// SPDX-License-Identifier: GPL-2.0-or-later
#include "builtin.h"
#include "data/hybrid.h"
#include "export/html/report-page.h"
#include "io/log.h"
#include "output/pager.h"
#include "output/stdout.h"
#include "print/block-table.h"
#include "print/dump.h"
#include "print/report-preset.h"
#include "print/summary.h"
#include "print/task-tree.h"
#include "print/thread-table.h"
#include "print/view-options.h"
#include "series/paths.h"
#include "series/series.h"
#include "ui/browser.h"

struct report_options {
	struct session_options input;
	struct series_options recordings;
	struct export_options export;
	unsigned int embedded;
	struct annotation_options annotation;
	unsigned int verbose;
	bool stdio, tui, browses;
	bool stats, skips_empty, dump, tasks, mappings;
	bool header, header_only, full_header;
	bool inverted, branch_history, by_block, raw_counts, has_pretty;
	struct buf headers; /* of a series, gathered as it is read */
};

static void report_options__free(struct report_options *chosen)
{
	series_options__free(&chosen->recordings);
	buf__free(&chosen->headers);
}

/* What is printed about the recording, before the table or in its place. */
#define SUMMARY_OPTIONS(chosen)                                                                   \
	OPT_GROUP(                                                                                \
		OPT_FLAG(0, "stats", &(chosen)->stats, "only count the records by type",          \
			 .text_only = true),                                                      \
		OPT_FLAG(0, "stat", &(chosen)->stats, "the same as --stats", .text_only = true),  \
		OPT_FLAG(0, "skip-empty", &(chosen)->skips_empty,                                 \
			 "leave out the counts that are 0 (the default)",                         \
			 .key = "report.skip-empty", .text_only = true),                          \
		OPT_FLAG('D', "dump-raw-trace", &(chosen)->dump,                                  \
			 "only print each record, and then those counts", .text_only = true),     \
		OPT_FLAG(0, "disable-order", &(chosen)->input.in_file_order,                      \
			 "take the records in the order of the file"),                            \
		OPT_FLAG(0, "tasks", &(chosen)->tasks, "only list the tasks", .text_only = true), \
		OPT_FLAG(0, "mmaps", &(chosen)->mappings,                                         \
			 "only list the tasks and their mappings", .text_only = true),            \
		OPT_FLAG(0, "header", &(chosen)->header, "describe the recording first",          \
			 .text_only = true),                                                      \
		OPT_FLAG(0, "header-only", &(chosen)->header_only, "only describe the recording", \
			 .text_only = true),                                                      \
		OPT_FLAG('I', "show-info", &(chosen)->full_header,                                \
			 "describe it with the machine's topology", .text_only = true))

#define GRAPH_OPTIONS(chosen, view)                                                               \
	OPT_GROUP(OPT_CALLBACK('g', "call-graph", callgraph__parse, &(view)->text.callgraph,      \
			       "style", "how to print call graphs (default: graph,0.5,caller)",   \
			       .fallback = "graph",                                               \
			       .values = VALUES("graph", "fractal", "flat", "folded", "none",     \
						"caller", "callee"),                              \
			       .text_only = true),                                                \
		  OPT_FLAG('G', "inverted", &(chosen)->inverted,                                  \
			   "start call graphs from the callers", .text_only = true),              \
		  OPT_STRING('p', "parent", &(chosen)->input.filter.parent, "regex",              \
			     "add a column for such a function on the stack", .text_only = true), \
		  OPT_FLAG('x', "exclude-other", &(chosen)->input.filter.requires_parent,         \
			   "only samples that have such a parent", .text_only = true),            \
		  IGNORE_CALLEES_OPTION(&(chosen)->input.filter),                                 \
		  OPT_FLAG(0, "show-ref-call-graph", &(view)->shares_stacks,                      \
			   "give events without stacks their thread's last one",                  \
			   .text_only = true),                                                    \
		  INLINE_OPTION(&(chosen)->input), STITCH_OPTION(&(chosen)->input),               \
		  OPT_CHOICE('b', "branch-stack", &(view)->branches,                              \
			     "count branches, not samples (the default if they are recorded)"),   \
		  OPT_FLAG(0, "branch-history", &(chosen)->branch_history,                        \
			   "show the branches that led to each sample", .text_only = true))

static struct error *take_operand(struct filter_options *filter, const char *const *args)
{
	if (*args && file__exists(*args))
		return error__usage("unexpected argument '%s'; name a recording with -i", *args);
	if (*args && series_paths__resembles(*args))
		return error__usage(
			"there is no file '%s'; give a glob its own -i, and a function's name to --symbol-filter",
			*args);
	if (*args && (args[1] || filter->symbol_part))
		return error__usage("unexpected argument '%s'; -h shows the usage",
				    args[!filter->symbol_part]);
	filter->symbol_part = filter->symbol_part ?: *args;
	return NULL;
}

static struct error *settle_export(struct report_options *chosen, struct view *view)
{
	const struct filter_options *filter = &chosen->input.filter;

	TRY(export__check(&chosen->export));
	if (chosen->embedded && chosen->export.format != EXPORT_HTML)
		return error__usage("--embed needs --format html");
	if (!chosen->export.format)
		return NULL;
	if (chosen->annotation.shapes_code && !(chosen->embedded & (EMBED_SOURCE | EMBED_ASM)))
		return error__usage(
			"-M, --asm-raw and --prefix are for the text report, or for --embed source or asm");
	if (view->is_of_memory)
		return error__usage("a memory profile has no --format; an export counts samples");
	if (view->branches == CHOICE_YES)
		return error__usage("-b is for the text report; an export counts samples");
	/* report.children is about the text report. */
	chosen->export.with_callers = view->choice.children || !view->children_given;
	chosen->export.relative = view->relative;
	if (!chosen->export.with_callers && !filter->dsos && !filter->symbols &&
	    !filter->symbol_part)
		return error__usage(
			"--no-children is for the text report or for -d and -S, not for --format alone");
	return NULL;
}

static struct error *settle_graphs(struct report_options *chosen, struct view *view)
{
	struct callgraph_options *graph = &view->text.callgraph;

	if (chosen->inverted)
		graph->order = ORDER_CALLER;
	if (chosen->branch_history) {
		graph->has_history = true;
		graph->key = graph->key ?: FRAME_BY_ADDRESS;
		view->choice.keys = "srcline,symbol,dso";
	}
	view->choice.parent = chosen->input.filter.parent;
	if (view->is_of_memory && (graph->has_history || view->branches == CHOICE_YES))
		return error__usage("a memory profile cannot be one of branches too");
	if (graph->has_history && view->branches == CHOICE_YES)
		return error__usage("-b counts branches and --branch-history samples; use one");
	return NULL;
}

/* What is printed in place of the table. */
static struct error *check_listing(const struct report_options *chosen, const struct view *view)
{
	struct filter_options not_by_task = chosen->input.filter;
	bool shapes_table = view->choice.sort || view->choice.fields || view->choice.hierarchy ||
			    view->choice.parent || view->shows_threads || view->is_of_memory ||
			    view->text.callgraph.has_history;

	not_by_task.comms = not_by_task.pids = not_by_task.tids = NULL;
	if (chosen->tasks + chosen->by_block +
		    (chosen->stats || chosen->dump || chosen->header_only) >
	    1)
		return error__usage(
			"use one of --tasks, --total-cycles and --stats, -D or --header-only");
	if ((chosen->tasks || chosen->by_block) && shapes_table)
		return error__usage(
			"--%s has its own columns, so it takes no -s, -F, -H, -p, -T, --branch-history or --mem-mode",
			chosen->by_block ? "total-cycles" :
			chosen->mappings ? "mmaps" :
					   "tasks");
	if (chosen->tasks && filter__is_wanted(&not_by_task))
		return error__usage("a list of tasks is filtered only by -c, --pid and --tid");
	return NULL;
}

static struct error *settle_output(struct report_options *chosen, struct view *view)
{
	TRY(table_text__check_separator(view->text.separator));
	if (chosen->has_pretty && !view->shows_threads)
		return error__usage("--pretty is for the table of -T");
	chosen->tasks |= chosen->mappings;
	chosen->header |= chosen->full_header;
	TRY(check_listing(chosen, view));
	chosen->stdio |= view->text.separator || chosen->header || view->shows_threads ||
			 (!chosen->tui && (!chosen->browses || failed(browser__check())));
	TRY(chosen->tui ? browser__check() : NULL);
	if (chosen->tui && (chosen->stdio || !terminal__is_interactive()))
		return error__usage(
			"--tui needs a terminal, and none of --stdio, -t, -T and --header");
	log__set_level(chosen->verbose, view->text.quiet);
	/* An export is of the whole program, unless --event names one kind of core. */
	if (!chosen->input.hybrid_merge && chosen->export.format &&
	    !hybrid__names_core(chosen->export.event ?: ""))
		chosen->input.hybrid_merge = CHOICE_YES;
	chosen->input.shows_progress =
		!view->text.quiet && !chosen->dump && !chosen->tasks && !chosen->by_block;
	chosen->input.in_windows = !chosen->stats && !chosen->dump && !chosen->header_only;
	chosen->input.explains = chosen->export.format == EXPORT_HTML ||
				 (!view->text.quiet && !chosen->dump && !chosen->tasks);
	return NULL;
}

static struct error *parse(struct report_options *chosen, struct view *view,
			   const struct invocation *invocation, struct report_preset *preset)
{
	AUTO_FREE char *usage = xasprintf("kperf %s [OPTIONS] [TEXT]",
					  preset->options ? invocation->name : "report");
	struct filter_options *filter = &chosen->input.filter;
	const struct option options[] = {
		{ OPTION_GROUP, .value = (void *)(preset->options ?: &(struct option){}) },
		SERIES_OPTIONS(&chosen->recordings, &chosen->input),
		OPT_FLAG(0, "stdio", &chosen->stdio, "print text, also on a terminal",
			 .text_only = true),
		OPT_FLAG(0, "tui", &chosen->tui,
			 "open the browser, or fail (the default on a terminal)",
			 .text_only = true),
		EXPORT_OPTIONS(&chosen->export),
		EMBED_OPTION(&chosen->embedded),
		VIEW_OPTIONS(view, 'F', "report.children"),
		OPT_STRING(0, "time-quantum", &view->choice.quantum, "time",
			   "the step of -s time (default: 100ms)", .text_only = true),
		OPT_FLAG(0, "show-cpu-utilization", &view->choice.cpu_utilization,
			 "add the shares in the kernel and in user space", .text_only = true),
		OPT_STRING('t', "field-separator", &view->text.separator, "text",
			   "put this between columns, and no padding", .text_only = true),
		OPT_FLAG(0, "ns", &view->choice.nanoseconds, "show the key time in nanoseconds",
			 .text_only = true),
		OPT_FLAG('T', "threads", &view->shows_threads,
			 "add what each thread counted, after record -s", .text_only = true),
		OPT_ENUM(0, "pretty", &chosen->raw_counts, VALUES("normal", "raw"),
			 "the layout of that table", .given = &chosen->has_pretty,
			 .text_only = true),
		GRAPH_OPTIONS(chosen, view),
		OPT_FLAG(0, "total-cycles", &chosen->by_block,
			 "only list basic blocks, by their cycles", .text_only = true),
		OPT_FLAG(0, "mem-mode", &view->is_of_memory,
			 "count the latencies of loads and stores, by where they went",
			 .text_only = true),
		PERCENTAGE_OPTION(&view->relative),
		FILTER_OPTIONS(filter, 'c', 'd', 'C'),
		OPT_STRING(0, "symbol-filter", &filter->symbol_part, "text",
			   "only functions with this in their name"),
		OPT_STRING(0, "socket-filter", &filter->socket, "n",
			   "only the CPUs of this socket"),
		OPT_FLAG('U', "hide-unresolved", &filter->hides_unresolved,
			 "leave out samples and frames that have no symbol"),
		SWITCH_OPTIONS(&filter->switches),
		SYMBOL_OPTIONS(&chosen->input),
		MODULES_OPTION(&chosen->input),
		HYBRID_MERGE_OPTION(&chosen->input),
		ANNOTATION_OPTIONS(&chosen->annotation),
		SUMMARY_OPTIONS(chosen),
		OPT_FLAG('q', "quiet", &view->text.quiet, "print the rows and nothing else"),
		OPT_COUNT('v', "verbose", &chosen->verbose,
			  "say where missing files were looked for"),
		OPT_REFUSED(0, "gtk", "kperf has no GTK interface; try --format html"),
		OPT_REFUSED(0, "samples",
			    "the browser does not list single samples; use kperf script"),
		OPT_REFUSED(0, "itrace", NO_TRACE_DECODING),
		OPT_SETTING(STRING, "report.sort_order", &view->choice.keys, .text_only = true),
		OPT_SETTING(PERCENT, "report.percent-limit", &view->text.percent_limit,
			    .text_only = true),
		OPT_SETTING(CHOICE, "report.group", &view->grouping, .text_only = true),
		OPT_SETTING(FLAG, "tui.report", &chosen->browses),
		PAGER_SETTING(invocation->globals, "report"),
		{},
	};

	TRY(command__parse_preset(invocation, SYNTAX(usage, options, OPERANDS_ANYWHERE),
				  preset->options));
	TRY(preset->adjust ? preset->adjust(preset, view) : NULL);
	TRY(annotation_options__check(&chosen->annotation));
	TRY(take_operand(filter, invocation->args));
	TRY(settle_export(chosen, view) ?: settle_graphs(chosen, view));
	return settle_output(chosen, view);
}

/* These show single records or tasks, whose ids and times mean something only in their file. */
static struct error *check_several(const struct report_options *chosen, const struct view *view,
				   const struct report_preset *preset)
{
	const char *option = chosen->dump || preset->show ? "-D" :
			     chosen->mappings		  ? "--mmaps" :
			     chosen->tasks		  ? "--tasks" :
			     view->shows_threads	  ? "-T" :
							    NULL;

	if (chosen->by_block)
		return error__usage(
			"--total-cycles takes one recording, since it lists the addresses of one build");
	if (option)
		return error__usage(
			"%s takes one recording, since it lists that one's own tasks or records",
			option);
	return NULL;
}

static struct error *find_recordings(struct series *series, const struct report_options *chosen,
				     const struct view *view, const struct report_preset *preset)
{
	TRY(series__find(series, &chosen->recordings, chosen->input.input));
	TRY(series__has_several(series) ? check_several(chosen, view, preset) : NULL);
	return chosen->export.format ? export__check_output(chosen->export.output, &series->paths) :
				       NULL;
}

struct header_reader {
	const struct session *session;
	struct report_options *chosen;
};

static struct error *add_header(void *state)
{
	const struct header_reader *reader = state;
	struct report_options *chosen = reader->chosen;

	if (chosen->header || chosen->header_only)
		summary__named_header(&reader->session->recording, chosen->full_header,
				      &chosen->headers);
	return NULL;
}

static struct error *print_header(const struct session *session,
				  const struct report_options *chosen)
{
	AUTO_BUF struct buf out = {};

	if (chosen->headers.len)
		buf__add(&out, chosen->headers.data, chosen->headers.len);
	else if (chosen->header || chosen->header_only)
		summary__header(&session->recording, chosen->full_header, &out);
	return buf__flush(&out);
}

static struct error *print_records(struct session *session, const struct report_options *chosen)
{
	AUTO_PAGER struct pager pager = {};
	AUTO_BUF struct buf out = {};

	progress__end(&session->recording.progress);
	if (chosen->stats && filter__is_wanted(&chosen->input.filter))
		log__warn("--stats counts all records, whatever the filters");
	pager__start(&pager, wants_pager(chosen->input.globals));
	TRY(print_header(session, chosen));

	AUTO_ERROR struct error *err = chosen->dump ? dump__print(session) : NULL;

	if (chosen->stats || chosen->dump)
		summary__stats(&session->recording, chosen->skips_empty, &out);
	return buf__flush(&out) ?: take(err);
}

static struct error *print_profile(struct view *view, const struct report_options *chosen)
{
	AUTO_PAGER struct pager pager = {};

	pager__start(&pager, wants_pager(chosen->input.globals));
	TRY(print_header(view->hist.session, chosen));
	TRY(view->table.rows.len ? table_text__print(&view->table, &view->text) : NULL);
	return view->shows_threads ? thread_table__print(&view->hist.thread_counts,
							 &view->hist.session->recording.events,
							 chosen->raw_counts) :
				     NULL;
}

static struct error *print_list(struct session *session, const struct view *view,
				const struct report_options *chosen)
{
	AUTO_PAGER struct pager pager = {};

	pager__start(&pager, wants_pager(chosen->input.globals));
	TRY(print_header(session, chosen));
	return chosen->tasks ? task_tree__print(session, chosen->mappings) :
			       block_table__print(session, &view->text);
}

/* Which sort keys exist depends on the recording, so the parser could not check this setting. */
static struct error *check_sort_setting(const struct session *session, const struct view *view,
					const struct config *config)
{
	const struct setting *setting = config__get(config, "report.sort_order");
	GUARD(columns__free) struct columns columns = {};

	if (!setting || (view->choice.sort && *view->choice.sort != '+'))
		return NULL;
	return setting__blame(setting,
			      columns__choose(&columns, session,
					      &(struct column_choice){ .sort = setting->value }));
}

static struct error *show_profile(struct session *session, struct view *view,
				  const struct report_options *chosen)
{
	if (chosen->tasks || chosen->by_block)
		return print_list(session, view, chosen);
	TRY(check_sort_setting(session, view, &chosen->input.globals->config));
	view->use = chosen->stdio || !terminal__is_interactive() ? HIST_PRINTED : HIST_SORTED;
	TRY(view__open(view, session));
	TRY(view__read(view));
	if (view->use == HIST_PRINTED || !view->table.rows.len)
		return print_profile(view, chosen);
	return browser__run(view, &chosen->annotation, NULL);
}

struct error *report_with_preset(const struct invocation *invocation, struct report_preset *preset)
{
	struct reading_options inherited = reading_options__inherit(invocation);
	GUARD(log__free_copies) struct buf notes = {};
	GUARD(report_options__free)
	struct report_options chosen = { inherited.input, .annotation = ANNOTATION_DEFAULTS,
					 .verbose = inherited.verbose, .browses = true,
					 .skips_empty = true };
	AUTO_SESSION struct session session = {};
	struct header_reader headers = { &session, &chosen };
	AUTO_SERIES struct series series = { &session, .on_open = { add_header, &headers } };
	AUTO_VIEW struct view view = VIEW_DEFAULTS;

	view.branches = CHOICE_DEFAULT;
	view.is_of_memory = view.choice.samples = preset->is_of_memory;
	TRY(parse(&chosen, &view, invocation, preset));
	TRY(find_recordings(&series, &chosen, &view, preset));
	if (chosen.export.format == EXPORT_HTML)
		log__copy_to(&notes);
	TRY(series__open(&series, &chosen.input));
	if (chosen.export.format == EXPORT_HTML)
		return report_page__run((struct profile_page){ .notes = &notes,
							       chosen.embedded,
							       &chosen.annotation },
					&series, &chosen.export, view.max_stack);
	if (chosen.stats || chosen.dump || chosen.header_only) {
		TRY(session.series ? series__for_each(&series, series.on_open) : NULL);
		return print_records(&session, &chosen) ?: series__check_complete(&series);
	}
	TRY(preset->show	 ? preset->show(preset, &session) :
	    chosen.export.format ? export__run(&session, &chosen.export, view.max_stack) :
				   show_profile(&session, &view, &chosen));
	series__warn_of_losses(&series);
	return session__finish(&session) ?: series__check_complete(&series);
}

struct error *cmd_report(const struct invocation *invocation)
{
	return report_with_preset(invocation, &(struct report_preset){});
}
