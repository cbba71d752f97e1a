// SPDX-License-Identifier: GPL-2.0-or-later
#include "arch/code.h"
#include "base/suggest.h"
#include "builtin.h"
#include "io/log.h"
#include "output/pager.h"
#include "output/stdout.h"
#include "print/dump.h"
#include "print/layout.h"
#include "print/summary.h"
#include "print/view-options.h"
#include "ui/browser.h"

struct annotate_options {
	struct session_options input;
	struct annotation_options annotation;
	struct name_pattern *name; /* that of ->annotation.symbol, or NULL */
	bool stdio, dump, skips_missing;
};

/* An option wins over a setting, and of two settings the period does. */
static struct error *choose_figures(struct annotation_options *options, bool samples_given,
				    bool period_given)
{
	if (!options->samples || !options->period)
		return NULL;
	if (samples_given && period_given)
		return error__usage("-n and --show-total-period cannot be used together");
	options->samples = samples_given;
	options->period = !samples_given;
	return NULL;
}

static struct error *parse(struct annotate_options *chosen, struct view *view,
			   const struct invocation *invocation)
{
	struct annotation_options *annotation = &chosen->annotation;
	const char **args = invocation->args;
	unsigned int verbose = 0;
	bool samples_given = false, period_given = false, browses = true, tui_given = false;
	const struct option options[] = {
		INPUT_OPTIONS(&chosen->input),
		OPT_STRING('s', "symbol", &annotation->symbol, "name",
			   "the function, or a glob (default: all, hottest first)"),
		OPT_STRING('d', "dsos", &chosen->input.filter.dsos, "names", "only these binaries"),
		OPT_STRING('C', "cpu", &chosen->input.filter.cpus, "list", "only these CPUs"),
		OPT_PERCENT(0, "percent-limit", &view->text.percent_limit,
			    "leave out functions with a smaller share"),
		OPT_FLAG(0, "skip-missing", &chosen->skips_missing,
			 "pass over functions whose code is not found, with no warning"),
		OPT_FLAG(0, "stdio", &chosen->stdio, "print text, also on a terminal"),
		OPT_FLAG(0, "stdio2", &annotation->compact,
			 "the same, with labels and arrows in place of addresses"),
		OPT_FLAG(0, "tui", &browses, "open the browser on a terminal (the default)",
			 .key = "tui.annotate", .given = &tui_given),
		COLOUR_OPTION(&view->colour),
		ANNOTATION_OPTIONS(annotation),
		OPT_FLAG('l', "print-line", &annotation->print_lines,
			 "name the line beside each hot instruction"),
		OPT_FLAG('P', "full-paths", &annotation->full_paths,
			 "show the binary and source files with their folders"),
		OPT_FLAG('n', "show-nr-samples", &annotation->samples,
			 "show samples, not percentages", .given = &samples_given),
		OPT_FLAG(0, "show-total-period", &annotation->period,
			 "show periods, not percentages", .given = &period_given),
		OPT_CHOICE(0, "group", &view->grouping,
			   "show events side by side (default: those recorded as a group)"),
		PATTERN_OPTIONS(&chosen->input.filter),
		SYMBOL_OPTIONS(&chosen->input),
		MODULES_OPTION(&chosen->input),
		HYBRID_MERGE_OPTION(&chosen->input),
		OPT_FLAG('D', "dump-raw-trace", &chosen->dump,
			 "only print each record, and then their counts"),
		OPT_FLAG('q', "quiet", &view->text.quiet, "print no warnings"),
		OPT_COUNT('v', "verbose", &verbose, "say where missing files were looked for"),
		OPT_REFUSED(0, "gtk", "kperf has no GTK interface"),
		OPT_REFUSED(0, "itrace", NO_TRACE_DECODING),
		OPT_SETTING(FLAG, "annotate.demangle", &chosen->input.keep_mangled,
			    .key_inverted = true),
		OPT_SETTING(FLAG, "annotate.demangle_kernel", &chosen->input.keep_kernel_mangled,
			    .key_inverted = true),
		PAGER_SETTING(invocation->globals, "annotate"),
		{},
	};

	TRY(command__parse(invocation, SYNTAX("kperf annotate [OPTIONS] [SYMBOL]", options,
					      OPERANDS_ANYWHERE)));
	if (args[0] && (args[1] || annotation->symbol))
		return error__usage("name one function");
	TRY(choose_figures(annotation, samples_given, period_given));
	annotation->symbol = annotation->symbol ?: args[0];
	TRY(tui_given && browses ? browser__check() : NULL);
	TRY(chosen->dump ? NULL : code__check_decoder());
	chosen->stdio |= annotation->compact || !browses || !terminal__is_interactive() ||
			 failed(browser__check());
	chosen->input.full_paths |= annotation->full_paths;
	if (!chosen->dump)
		chosen->input.hybrid_merge = chosen->input.hybrid_merge ?: CHOICE_YES;
	chosen->input.in_windows = chosen->input.explains = !chosen->dump;
	chosen->input.shows_progress = !view->text.quiet && !chosen->dump;
	log__set_level(verbose, view->text.quiet);
	return annotation_options__check(annotation);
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
	bool warns;
	struct error *last_failure;
	struct intern_table failures;
};

static void warn_of_last_failure(struct outcome *outcome)
{
	if (outcome->warns)
		log__warn_error(take(outcome->last_failure));
	else
		error__free(take(outcome->last_failure));
}

static void note_failure(struct outcome *outcome, struct error *err)
{
	u32 id;

	if (!intern__insert(&outcome->failures, err->message, strlen(err->message), &id)) {
		error__free(err);
		return;
	}
	warn_of_last_failure(outcome);
	outcome->last_failure = err;
}

/* The start of the first line of --stdio2. */
static void summarise_events(struct table *table, u32 event, struct buf *out)
{
	const struct perf_event_attr *attr =
		&table__session(table)->recording.events.all.items[event]->attr;

	layout__summary(&(struct layout){ table, .event = event }, out);
	if (attr->freq)
		buf__printf(out, ", %llu Hz", attr->sample_freq);
	buf__printf(out, ", Event count (approx.): %" PRIu64,
		    table__group_total(table, event).period);
}

static struct error *print_table(struct view *view, u32 event,
				 const struct annotate_options *chosen, struct outcome *outcome)
{
	AUTO_FUNCTION_SAMPLES struct function_samples samples = {};
	AUTO_BUF struct buf out = {}, events = {};

	function_samples__collect(&samples, &view->table, event, chosen->name);
	if (chosen->annotation.compact)
		summarise_events(&view->table, event, &events);
	else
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

static struct error *print_all(struct view *view, const struct annotate_options *chosen)
{
	AUTO_PAGER struct pager pager = {};
	struct outcome outcome = { .warns = !chosen->skips_missing };
	struct error *err = NULL;

	pager__start(&pager, wants_pager(chosen->input.globals));
	for (u32 event = 0; event < view->table.groups.len && !err; event++)
		err = print_table(view, event, chosen, &outcome);
	intern__free(&outcome.failures);
	pager__finish(&pager);
	if (!err && !outcome.printed)
		return outcome.last_failure ?: error__new("no function reaches --percent-limit");
	warn_of_last_failure(&outcome);
	return err;
}

/* Opens the hottest function of that name, or with --skip-missing the hottest that can be read. */
static struct error *browse_named(struct view *view, const struct function_samples *samples,
				  const struct annotate_options *chosen)
{
	const struct hot_function *function = samples->functions.items;

	for (; chosen->skips_missing && function != vec__last(&samples->functions); function++) {
		AUTO_ANNOTATION struct annotation annotation = {};

		if (!failed(annotation__make(&annotation, samples, *function,
					     function->first->location, &chosen->annotation)))
			break;
	}
	return browser__annotate(view, samples->event, function->first->location,
				 &chosen->annotation);
}

static struct error *print_records(struct session *session, const struct annotate_options *chosen)
{
	AUTO_PAGER struct pager pager = {};
	AUTO_BUF struct buf out = {};

	pager__start(&pager, wants_pager(chosen->input.globals));
	TRY(dump__print(session));
	summary__stats(&session->recording, true, &out);
	return buf__flush(&out);
}

struct error *cmd_annotate(const struct invocation *invocation)
{
	struct annotate_options chosen = { .input.globals = invocation->globals,
					   .annotation = ANNOTATION_DEFAULTS };
	AUTO_SESSION struct session session = {};
	AUTO_VIEW struct view view = { .choice.sort = "dso,symbol",
				       .text.callgraph.style = CALLGRAPH_NONE,
				       .branches = CHOICE_NO };
	AUTO_FUNCTION_SAMPLES struct function_samples samples = {};
	AUTO_PATTERN struct name_pattern name = {};

	TRY(parse(&chosen, &view, invocation));
	TRY(session__open(&session, &chosen.input));
	if (chosen.dump)
		return print_records(&session, &chosen);
	if (chosen.annotation.symbol)
		name_pattern__init(chosen.name = &name, chosen.annotation.symbol);
	TRY(view__open(&view, &session));
	TRY(view__read(&view));

	bool found = function_samples__find(&samples, &view.table, chosen.name);

	/* Samples without a symbol matter only if the function may be among them. */
	session.explains = !found || (!chosen.name && !chosen.skips_missing);
	if (!found)
		return session__finish(&session) ?:
						   refuse_symbol(&session, chosen.annotation.symbol);
	if (chosen.stdio)
		TRY(print_all(&view, &chosen));
	else if (chosen.name)
		TRY(browse_named(&view, &samples, &chosen));
	else
		TRY(browser__run(&view, &chosen.annotation, NULL));
	session__warn_of_losses(&session);
	return session__finish(&session);
}
