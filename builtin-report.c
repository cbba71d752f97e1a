// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/log.h"
#include "builtin.h"
#include "record/losses.h"
#include "report/export.h"
#include "report/summary.h"
#include "report/table.h"

struct report_options {
	struct session_options input;
	struct column_choice columns;
	struct table_options table;
	struct export_options export;
	u64 max_stack;
	unsigned int verbose;
	bool stdio, stats, header, header_only;
};

static struct error *parse(struct report_options *chosen, const char **args)
{
	bool by_sample = true;
	const struct option options[] = {
		INPUT_OPTIONS(&chosen->input),
		EXPORT_OPTIONS(&chosen->export),
		OPT_FLAG(0, "stdio", &chosen->stdio, "print the report as text", TEXT_ONLY),
		OPT_STRING('s', "sort", &chosen->columns.sort, "keys",
			   "group and sort by these (default: comm,dso,sym)", TEXT_ONLY),
		OPT_STRING('F', "fields", &chosen->columns.fields, "keys", "the columns to show",
			   TEXT_ONLY),
		OPT_FLAG('n', "show-nr-samples", &chosen->columns.samples,
			 "add the number of samples", TEXT_ONLY),
		OPT_FLAG(0, "show-total-period", &chosen->columns.period,
			 "add the sum of their periods", TEXT_ONLY),
		OPT_STRING('t', "field-separator", &chosen->table.separator, "text",
			   "put this between columns, and no padding", TEXT_ONLY),
		OPT_FLAG(0, "children", &chosen->columns.children,
			 "count callees towards their callers (the default)", TEXT_ONLY),
		OPT_CALLBACK('g', "call-graph", callgraph__parse, &chosen->table.callgraph, "style",
			     "how to print call graphs (default: graph,0.5,caller)",
			     .fallback = "graph", TEXT_ONLY),
		OPT_NUMBER(0, "max-stack", &chosen->max_stack, "n",
			   "use at most this many frames of a stack"),
		DEBUGINFOD_OPTION(&chosen->input.debuginfod),
		OPT_FLAG(0, "no-branch-stack", &by_sample,
			 "count samples, not the branches in them (always so)"),
		OPT_FLAG(0, "stats", &chosen->stats, "only count the records by type", TEXT_ONLY),
		OPT_FLAG(0, "header", &chosen->header, "describe the recording first", TEXT_ONLY),
		OPT_FLAG(0, "header-only", &chosen->header_only, "only describe the recording",
			 TEXT_ONLY),
		OPT_FLAG('q', "quiet", &chosen->table.quiet, "print the rows and nothing else"),
		OPT_COUNT('v', "verbose", &chosen->verbose,
			  "say where missing files were looked for"),
		{},
	};

	TRY(options__parse(&(struct syntax){ "kperf report [OPTIONS]", options, OPERANDS_NONE },
			   args));
	TRY(export__check(&chosen->export, options, chosen->input.input));
	if (!chosen->stdio)
		return error__usage("--no-stdio leaves no way to show the report");
	if (!by_sample)
		return error__usage(
			"kperf does not report on branches; perf report reads the same file");
	if (chosen->table.separator &&
	    (!*chosen->table.separator || streq(chosen->table.separator, ".")))
		return error__usage(
			"the separator cannot be empty, or the '.' that replaces it in names");
	log__set_level(chosen->verbose, chosen->table.quiet);
	return NULL;
}

static void warn_of_losses(const struct recording *recording)
{
	losses__warn(&(struct losses){ recording->lost_records, recording->lost_samples,
				       recording->counts[PERF_RECORD_THROTTLE] });
}

static struct error *print_profile(struct session *session, struct report_options *chosen)
{
	GUARD(columns__free) struct columns columns = {};
	const struct callgraph_options *callgraph = &chosen->table.callgraph;
	bool has_stacks = false;
	struct hit hit;

	vec__for_each(event, &session->recording.events.all)
		has_stacks |= event__has_stack(*event);
	chosen->columns.children &= has_stacks;
	TRY(columns__choose(&columns, session, &chosen->columns));

	AUTO_HIST struct hist hist = {
		.columns = &columns,
		.cells.session = session,
		.stacks = has_stacks &&
			  (chosen->columns.children || callgraph->style != CALLGRAPH_NONE),
		.children = chosen->columns.children,
		.callee_first = callgraph->order ? callgraph->order == ORDER_CALLEE :
						   !chosen->columns.children,
		.max_stack = chosen->max_stack,
	};

	hist__init(&hist);
	while (session__next(session, &hit))
		hist__add(&hist, &hit);
	if (session->error)
		return session__finish(session);
	warn_of_losses(&session->recording);
	hist__collapse(&hist);
	if (hist.rows.len)
		TRY(table__print(&hist, &chosen->table));
	else
		log__warn("%s has no samples", session->recording.path);
	return session__finish(session);
}

struct error *cmd_report(const struct invocation *invocation)
{
	struct report_options chosen = { .stdio = true,
					 .columns.children = true,
					 .table.callgraph = CALLGRAPH_DEFAULTS,
					 .max_stack = UINT64_MAX };
	AUTO_SESSION struct session session = {};
	AUTO_BUF struct buf out = {};

	TRY(parse(&chosen, invocation->args));
	TRY(session__open(&session, &chosen.input));
	if (chosen.export.format) {
		warn_of_losses(&session.recording);
		return export__run(&session, &chosen.export, chosen.max_stack);
	}
	if (chosen.header || chosen.header_only)
		summary__header(&session.recording, &out);
	if (chosen.stats)
		summary__stats(&session.recording, &out);
	TRY(buf__flush(&out));
	return chosen.stats || chosen.header_only ? NULL : print_profile(&session, &chosen);
}
