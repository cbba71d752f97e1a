// SPDX-License-Identifier: GPL-2.0-or-later
#include "builtin.h"
#include "data/losses.h"
#include "export/export.h"
#include "io/log.h"
#include "output/pager.h"
#include "output/stdout.h"
#include "print/dump.h"
#include "print/summary.h"
#include "print/view-options.h"
#include "ui/browser.h"

struct report_options {
	struct session_options input;
	struct export_options export;
	unsigned int verbose;
	bool stdio, tui, stats, dump, header, header_only, full_header;
};

static struct error *parse(struct report_options *chosen, struct view *view,
			   const struct invocation *invocation)
{
	bool by_sample = true, browses = true, children_given = false;
	const struct option options[] = {
		INPUT_OPTIONS(&chosen->input),
		OPT_FLAG(0, "stdio", &chosen->stdio, "print text, also on a terminal",
			 .text_only = true),
		OPT_FLAG(0, "tui", &chosen->tui,
			 "open the browser, or fail (the default on a terminal)",
			 .text_only = true),
		EXPORT_OPTIONS(&chosen->export),
		VIEW_OPTIONS(view, 'F', .key = "report.children", .given = &children_given),
		OPT_STRING(0, "time-quantum", &view->choice.quantum, "time",
			   "the step of -s time (default: 100ms)", .text_only = true),
		OPT_FLAG(0, "show-cpu-utilization", &view->choice.cpu_utilization,
			 "add the shares in the kernel and in user space", .text_only = true),
		OPT_STRING('t', "field-separator", &view->text.separator, "text",
			   "put this between columns, and no padding", .text_only = true),
		OPT_CALLBACK('g', "call-graph", callgraph__parse, &view->text.callgraph, "style",
			     "how to print call graphs (default: graph,0.5,caller)",
			     .fallback = "graph",
			     .values = VALUES("graph", "fractal", "flat", "folded", "none",
					      "caller", "callee"),
			     .text_only = true),
		PERCENTAGE_OPTION(&view->relative),
		INLINE_OPTION(&chosen->input),
		FILTER_OPTIONS(&chosen->input.filter, 'c', 'd', 'C'),
		SWITCH_OPTIONS(&chosen->input.filter.switches),
		SYMBOL_OPTIONS(&chosen->input),
		MODULES_OPTION(&chosen->input),
		STITCH_OPTION(&chosen->input),
		OPT_FLAG(0, "no-branch-stack", &by_sample,
			 "count samples, not the branches in them (always so)"),
		OPT_FLAG(0, "stats", &chosen->stats, "only count the records by type",
			 .text_only = true),
		OPT_FLAG(0, "stat", &chosen->stats, "the same as --stats", .text_only = true),
		OPT_FLAG('D', "dump-raw-trace", &chosen->dump,
			 "only print each record, and then those counts", .text_only = true),
		OPT_FLAG(0, "header", &chosen->header, "describe the recording first",
			 .text_only = true),
		OPT_FLAG(0, "header-only", &chosen->header_only, "only describe the recording",
			 .text_only = true),
		OPT_FLAG('I', "show-info", &chosen->full_header,
			 "describe it with the machine's topology", .text_only = true),
		OPT_FLAG('q', "quiet", &view->text.quiet, "print the rows and nothing else"),
		OPT_COUNT('v', "verbose", &chosen->verbose,
			  "say where missing files were looked for"),
		OPT_REFUSED(0, "gtk", "kperf has no GTK interface; try --format html"),
		OPT_REFUSED(0, "itrace", NO_TRACE_DECODING),
		OPT_REFUSED(0, "objdump", NO_OBJDUMP),
		OPT_SETTING(STRING, "report.sort_order", &view->choice.keys, .text_only = true),
		OPT_SETTING(PERCENT, "report.percent-limit", &view->text.percent_limit,
			    .text_only = true),
		OPT_SETTING(CHOICE, "report.group", &view->grouping, .text_only = true),
		OPT_SETTING(FLAG, "tui.report", &browses),
		PAGER_SETTING(invocation->globals, "report"),
		{},
	};

	TRY(command__parse(invocation, SYNTAX("kperf report [OPTIONS]", options, OPERANDS_NONE)));
	TRY(export__check(&chosen->export, chosen->input.input));
	/* report.children is about the text report. */
	view->choice.children |= chosen->export.format && !children_given;
	if (chosen->export.format && !view->choice.children && !chosen->input.filter.dsos &&
	    !chosen->input.filter.symbols)
		return error__usage(
			"--no-children is for the text report or for -d and -S, not for --format alone");
	chosen->export.relative = view->relative;
	chosen->export.with_callers = view->choice.children;
	if (!by_sample)
		return error__usage(
			"kperf does not report on branches; perf report reads the same file");
	TRY(table_text__check_separator(view->text.separator));
	chosen->header |= chosen->full_header;
	chosen->stdio |= view->text.separator || chosen->header || (!browses && !chosen->tui);
	if (chosen->tui && (chosen->stdio || !terminal__is_interactive()))
		return error__usage("--tui needs a terminal, and none of --stdio, -t and --header");
	log__set_level(chosen->verbose, view->text.quiet);
	chosen->input.shows_progress = !view->text.quiet && !chosen->dump;
	chosen->input.in_windows = !chosen->stats && !chosen->dump && !chosen->header_only;
	chosen->input.explains = !view->text.quiet && !chosen->dump;
	return NULL;
}

static struct error *print_header(const struct session *session,
				  const struct report_options *chosen)
{
	AUTO_BUF struct buf out = {};

	if (chosen->header || chosen->header_only)
		summary__header(&session->recording, chosen->full_header, &out);
	return buf__flush(&out);
}

static struct error *print_records(struct session *session, const struct report_options *chosen)
{
	AUTO_PAGER struct pager pager = {};
	AUTO_BUF struct buf out = {};

	progress__end(&session->recording.progress);
	pager__start(&pager, wants_pager(chosen->input.globals));
	TRY(print_header(session, chosen));

	AUTO_ERROR struct error *err = chosen->dump ? dump__print(session) : NULL;

	if (chosen->stats || chosen->dump)
		summary__stats(&session->recording, &out);
	return buf__flush(&out) ?: take(err);
}

static struct error *print_profile(struct view *view, const struct report_options *chosen)
{
	AUTO_PAGER struct pager pager = {};

	pager__start(&pager, wants_pager(chosen->input.globals));
	TRY(print_header(view->hist.session, chosen));
	return view->table.rows.len ? table_text__print(&view->table, &view->text) : NULL;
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
	TRY(check_sort_setting(session, view, &chosen->input.globals->config));
	TRY(view__open(view, session));
	TRY(view__read(view));
	if (chosen->stdio || !view->table.rows.len || !terminal__is_interactive())
		return print_profile(view, chosen);
	return browser__run(view, &(struct annotation_options){ .source = true }, NULL);
}

struct error *cmd_report(const struct invocation *invocation)
{
	struct reading_options inherited = reading_options__inherit(invocation);
	struct report_options chosen = { inherited.input, .verbose = inherited.verbose };
	AUTO_SESSION struct session session = {};
	AUTO_VIEW struct view view = VIEW_DEFAULTS;
	const struct recording *recording = &session.recording;

	TRY(parse(&chosen, &view, invocation));
	TRY(session__open(&session, &chosen.input));
	if (chosen.stats || chosen.dump || chosen.header_only)
		return print_records(&session, &chosen);
	TRY(chosen.export.format ? export__run(&session, &chosen.export, view.max_stack) :
				   show_profile(&session, &view, &chosen));
	losses__warn(&(struct losses){ recording->lost_records, recording->lost_samples,
				       .throttles = recording->counts[PERF_RECORD_THROTTLE] });
	return session__finish(&session);
}
