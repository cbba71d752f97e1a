// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/suggest.h"
#include "builtin.h"
#include "io/log.h"
#include "output/pager.h"
#include "output/stdout.h"
#include "print/layout.h"
#include "print/view-options.h"
#include "ui/browser.h"

struct annotate_options {
	struct session_options input;
	struct annotation_options annotation;
	const char *symbol;
	bool stdio;
};

static struct error *parse(struct annotate_options *chosen, struct view *view,
			   const struct invocation *invocation)
{
	const char **args = invocation->args;
	unsigned int verbose = 0;
	bool samples_given = false, period_given = false;
	const struct option options[] = {
		INPUT_OPTIONS(&chosen->input),
		OPT_STRING('s', "symbol", &chosen->symbol, "name",
			   "the function (default: all, hottest first)"),
		OPT_STRING('d', "dsos", &chosen->input.filter.dsos, "names", "only these binaries"),
		OPT_STRING('C', "cpu", &chosen->input.filter.cpus, "list", "only these CPUs"),
		OPT_PERCENT(0, "percent-limit", &view->text.percent_limit,
			    "leave out functions with a smaller share"),
		OPT_FLAG(0, "stdio", &chosen->stdio, "print text, also on a terminal",
			 .key = "tui.annotate", .key_inverted = true),
		COLOUR_OPTION(&view->colour),
		OPT_FLAG(0, "source", &chosen->annotation.source, "show source lines (the default)",
			 .key = "annotate.hide_src_code", .key_inverted = true),
		OPT_STRING(0, "prefix", &chosen->annotation.source_root, "dir",
			   "where the source tree is"),
		OPT_FLAG('l', "print-line", &chosen->annotation.print_lines,
			 "name the line beside each hot instruction"),
		OPT_FLAG('n', "show-nr-samples", &chosen->annotation.samples,
			 "show samples, not percentages", .key = "annotate.show_nr_samples",
			 .given = &samples_given),
		OPT_FLAG(0, "show-total-period", &chosen->annotation.period,
			 "show periods, not percentages", .key = "annotate.show_total_period",
			 .given = &period_given),
		OPT_CHOICE(0, "group", &view->grouping,
			   "show events side by side (default: those recorded as a group)"),
		PATTERN_OPTIONS(&chosen->input.filter),
		SYMBOL_OPTIONS(&chosen->input),
		MODULES_OPTION(&chosen->input),
		OPT_FLAG('q', "quiet", &view->text.quiet, "print no warnings"),
		OPT_COUNT('v', "verbose", &verbose, "say where missing files were looked for"),
		OPT_SETTING(FLAG, "annotate.demangle", &chosen->input.keep_mangled,
			    .key_inverted = true),
		PAGER_SETTING(invocation->globals, "annotate"),
		{},
	};

	TRY(command__parse(invocation, SYNTAX("kperf annotate [OPTIONS] [SYMBOL]", options,
					      OPERANDS_ANYWHERE)));
	if (args[0] && (args[1] || chosen->symbol))
		return error__usage("name one function");
	if (chosen->annotation.samples && chosen->annotation.period) {
		if (samples_given && period_given)
			return error__usage("-n and --show-total-period cannot be used together");
		/* An option wins over a setting, and of two settings the period does. */
		chosen->annotation.samples = samples_given;
		chosen->annotation.period = !samples_given;
	}
	chosen->symbol = chosen->symbol ?: args[0];
	chosen->input.in_windows = chosen->input.explains = true;
	chosen->input.shows_progress = !view->text.quiet;
	log__set_level(verbose, view->text.quiet);
	return NULL;
}

static struct error *refuse_symbol(const struct session *session, const char *name)
{
	struct suggestions near = { .typed = name };

	if (!name)
		return error__new("no sample of %s is in a function that has a symbol",
				  session->recording.path);
	for (u32 id = 0; id < session->locations.count; id++)
		if (locations__get(&session->locations, id)->name)
			suggestions__consider(&near, locations__get(&session->locations, id)->name);
	return suggestions__offer(
		&near, "",
		error__new("no sample of %s is in a function '%s'", session->recording.path, name));
}

/* The state of the text output. A binary that cannot be read is reported once. */
struct outcome {
	size_t printed;
	struct error *last_failure;
	struct intern_table failures;
};

static void note_failure(struct outcome *outcome, struct error *err)
{
	u32 id;

	if (!intern__insert(&outcome->failures, err->message, strlen(err->message), &id)) {
		error__free(err);
		return;
	}
	log__warn_error(outcome->last_failure);
	outcome->last_failure = err;
}

static struct error *print_table(const struct view *view, u32 event,
				 const struct annotate_options *chosen, struct outcome *outcome)
{
	AUTO_FUNCTION_SAMPLES struct function_samples samples = {};
	AUTO_BUF struct buf out = {}, events = {};

	function_samples__collect(&samples, &view->table, event, chosen->symbol);
	layout__events(&view->table, event, &events);
	vec__for_each(function, &samples.functions) {
		AUTO_ANNOTATION struct annotation annotation = {};

		if (percent_of(function->period, view->table.totals.items[event].period) <
		    view->text.percent_limit)
			break;

		struct error *err =
			annotation__make(&annotation, &samples, *function,
					 function->first->location, &chosen->annotation);

		if (err) {
			note_failure(outcome, err);
			continue;
		}
		annotation__print(&annotation, buf__string(&events), view->text.colour, &out);
		outcome->printed++;
		TRY(buf__flush(&out));
	}
	return NULL;
}

static struct error *print_all(const struct view *view, const struct annotate_options *chosen)
{
	AUTO_PAGER struct pager pager = {};
	struct outcome outcome = {};
	struct error *err = NULL;

	pager__start(&pager, wants_pager(chosen->input.globals));
	for (u32 event = 0; event < view->table.groups.len && !err; event++)
		err = print_table(view, event, chosen, &outcome);
	intern__free(&outcome.failures);
	pager__finish(&pager);
	if (!err && !outcome.printed)
		return outcome.last_failure ?: error__new("no function reaches --percent-limit");
	log__warn_error(outcome.last_failure);
	return err;
}

/* The hottest function of that name, in the first table that has one. */
static bool find_start(const struct table *table, const char *name, u32 *event, u32 *location)
{
	for (*event = 0; *event < table->groups.len; ++*event) {
		AUTO_FUNCTION_SAMPLES struct function_samples samples = {};

		function_samples__collect(&samples, table, *event, name);
		if (samples.functions.len) {
			*location = samples.functions.items->first->location;
			return true;
		}
	}
	return false;
}

struct error *cmd_annotate(const struct invocation *invocation)
{
	struct annotate_options chosen = { .input.globals = invocation->globals,
					   .annotation.source = true };
	AUTO_SESSION struct session session = {};
	AUTO_VIEW struct view view = { .choice.sort = "dso,symbol",
				       .text.callgraph.style = CALLGRAPH_NONE };
	u32 event, location;

	TRY(parse(&chosen, &view, invocation));
	TRY(session__open(&session, &chosen.input));
	TRY(view__open(&view, &session));
	TRY(view__read(&view));

	bool found = find_start(&view.table, chosen.symbol, &event, &location);

	/* Samples without a symbol matter only if the function may be among them. */
	session.explains = !found || !chosen.symbol;
	if (!found)
		return session__finish(&session) ?: refuse_symbol(&session, chosen.symbol);
	if (chosen.stdio || !terminal__is_interactive())
		TRY(print_all(&view, &chosen));
	else if (chosen.symbol)
		TRY(browser__annotate(&view, event, location, &chosen.annotation));
	else
		TRY(browser__run(&view, &chosen.annotation, NULL));
	return session__finish(&session);
}
