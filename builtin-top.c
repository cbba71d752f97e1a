// SPDX-License-Identifier: GPL-2.0-or-later
#include <unistd.h>

#include "base/clock.h"
#include "builtin.h"
#include "io/log.h"
#include "measure/live.h"
#include "measure/options.h"
#include "output/stdout.h"
#include "print/layout.h"
#include "print/view-options.h"
#include "profile/decay.h"
#include "ui/browser.h"

#define POLL_MS 40
#define FIRST_DELAY_NS 500000000
#define DEFAULT_DELAY_NS 2000000000
#define DEFAULT_ROWS 20
#define CLEAR_SCREEN "\033[H\033[2J"

struct top {
	struct live_source source;
	struct live live;
	struct view view;
	struct decay decay;
	struct annotation_options annotation;
	u64 delay, due; /* in nanoseconds */
	u64 iterations, refreshes;
	u64 since; /* the time of the last refresh */
	double rate;
	bool stdio, dumps_symbols;
};

/* Since the last refresh, with those that the filter hid. */
static u64 count_new_samples(struct top *top)
{
	struct counts *recent = &top->view.hist.counts;
	u64 samples = 0;

	counts__flush(recent);
	for (u32 id = 0; id < counts__size(recent); id++)
		samples += counts__bucket(recent, id).weight.samples;
	vec__for_each(weight, &top->live.session.hidden)
		samples += weight->samples;
	vec__for_each(earlier, &top->decay.hidden)
		samples -= earlier->samples;
	return samples;
}

static void refresh(struct top *top, u64 now)
{
	top->rate = (double)count_new_samples(top) * 1e9 / (double)max(now - top->since, 1);
	decay__step(&top->decay,
		    top->source.is_frozen ? DECAY_FREEZE :
		    top->source.zeroes	  ? DECAY_ZERO :
					    DECAY_AGE,
		    &top->view.hist, &top->view.table);
	top->since = now;
	top->due = now + top->delay;
	top->refreshes++;
}

static struct error *poll_samples(struct live_source *source, enum live_status *status)
{
	struct top *top = container_of(source, struct top, source);

	if (top->live.source.run.ended || (top->iterations && top->refreshes == top->iterations)) {
		*status = LIVE_ENDED;
		return NULL;
	}
	TRY(live__next_batch(&top->live));

	u64 now = clock__now();

	if (now >= top->due || (top->live.source.run.ended && !top->live.source.run.signal)) {
		refresh(top, now);
		*status = LIVE_REFRESHED;
	}
	return NULL;
}

/* Appends the hottest function that --sym-annotate names, or prints that none has samples. */
static struct error *add_annotation(const struct top *top, struct buf *out)
{
	AUTO_FUNCTION_SAMPLES struct function_samples samples = {};
	AUTO_ANNOTATION struct annotation annotation = {};
	AUTO_PATTERN struct name_pattern name;
	AUTO_BUF struct buf events = {};

	name_pattern__init(&name, top->annotation.symbol);
	if (!function_samples__find(&samples, &top->view.table, &name)) {
		buf__puts(out, "# No sample is in a function '");
		buf__text(out, name.typed);
		buf__puts(out, "' yet\n");
		return buf__flush(out);
	}
	TRY(annotation__make(&annotation, &samples, *samples.functions.items,
			     samples.functions.items->first->location, &top->annotation));
	layout__events(&top->view.table, samples.event, &events);
	annotation__print(&annotation, buf__string(&events), top->view.text.colour, out);
	return NULL;
}

static struct error *print_screen(struct top *top)
{
	const struct losses *losses = &top->live.source.losses;
	AUTO_BUF struct buf out = {};

	buf__puts(&out, isatty(STDOUT_FILENO) ? CLEAR_SCREEN : "");
	if (!top->view.text.quiet)
		buf__printf(&out, "   PerfTop: %7.0f irqs/sec  lost: %" PRIu64 "\n", top->rate,
			    losses->in_rings);
	TRY(buf__flush(&out));
	TRY(top->annotation.symbol ? add_annotation(top, &out) : NULL);
	return out.len ? buf__flush(&out) : table_text__print(&top->view.table, &top->view.text);
}

static struct error *print_screens(struct top *top)
{
	for (enum live_status status = LIVE_UNCHANGED; status != LIVE_ENDED;) {
		status = LIVE_UNCHANGED;
		TRY(poll_samples(&top->source, &status));
		TRY(status == LIVE_REFRESHED ? print_screen(top) : NULL);
	}
	return NULL;
}

static struct error *dump_symbols(struct session *session)
{
	AUTO_BUF struct buf out = {};

	dsos__for_each(dso, &session->machine.dsos) {
		if (!dso->symbols.count)
			continue;
		buf__puts(&out, "dso: ");
		buf__text(&out, dso->key.path);
		buf__putc(&out, '\n');
		rb__for_each(node, &dso->symbols.tree) {
			const struct symbol *symbol = container_of(node, struct symbol, node);

			buf__printf(
				&out, " %" PRIx64 "-%" PRIx64 " %s\n", symbol->start, symbol->end,
				locations__display_name(&session->locations, dso, symbol->name));
		}
		TRY(buf__flush_if_full(&out));
	}
	return buf__flush(&out);
}

static struct error *run(struct top *top, struct measure_setup *setup,
			 const struct session_options *input)
{
	TRY(live__start(&top->live, setup, input, POLL_MS));
	TRY(view__open(&top->view, &top->live.session));
	if (top->annotation.symbol && top->view.hist.unit == UNIT_BRANCH)
		return error__usage("--sym-annotate shows samples, and -b and -j count branches");
	TRY(live__attach(&top->live, hist__consumer(&top->view.hist)));
	table__build(&top->view.table, &top->decay.counts);
	top->source.pinned = &top->decay.pinned;
	top->since = clock__now();
	top->due = top->since + (top->stdio ? top->delay : min(top->delay, FIRST_DELAY_NS));
	TRY(top->stdio ? print_screens(top) :
			 browser__run(&top->view, &top->annotation, &top->source));
	TRY(top->dumps_symbols ? dump_symbols(&top->live.session) : NULL);
	if (top->live.source.run.ended && !top->live.source.run.signal)
		log__info("The tasks have ended.");
	session__warn_of_idle_filters(&top->live.session);
	losses__warn(&top->live.source.losses);
	kprobe_audit__update(&top->live.source.audit);
	return kprobe_audit__check(&top->live.source.audit);
}

static struct error *parse_delay(void *value, const char *text)
{
	char *end;
	double seconds = strtod(text, &end);

	if (*end || !(seconds >= 0.1 && seconds <= 86400))
		return error__usage("-d takes seconds from 0.1 to 86400, not '%s'", text);
	*(u64 *)value = (u64)(seconds * 1e9);
	return NULL;
}

struct stack_choice {
	struct sampling *sampling;
	struct callgraph_options *graph;
};

/* A method as for record, with its size, and then words as for report. Either part may be missing.
 */
static struct error *parse_call_graph(void *value, const char *text)
{
	const struct stack_choice *choice = value;
	size_t length = sampling__method_length(text);
	AUTO_FREE char *method = xstrndup(text, length);

	TRY(length ? sampling__parse_call_graph(choice->sampling, method) :
		     sampling__enable_stacks(choice->sampling, NULL));
	return callgraph__parse(choice->graph, text + length);
}

static void top__free(struct top *top)
{
	view__free(&top->view);
	decay__free(&top->decay);
	live__close(&top->live);
}

struct error *cmd_top(const struct invocation *invocation)
{
	AUTO_MEASURE_SETUP struct measure_setup setup = MEASURE_SETUP_DEFAULTS(invocation->globals);
	GUARD(top__free)
	struct top top = { .source.poll = poll_samples,
			   .view = VIEW_DEFAULTS,
			   .annotation = ANNOTATION_DEFAULTS,
			   .delay = DEFAULT_DELAY_NS };
	struct reading_options inherited = reading_options__inherit(invocation);
	struct session_options input = inherited.input;
	struct view *view = &top.view;
	struct stack_choice stacks = { &setup.sampling, &view->text.callgraph };
	bool wants_browser = false, stdio_given = false;
	const struct option options[] = {
		OPT_CALLBACK('e', "event", measure_setup__add_events, &setup, "events",
			     "the events to sample"),
		TARGET_OPTIONS(&setup.target),
		TASK_OPTIONS(&setup),
		RATE_OPTIONS(&setup.sampling),
		STACK_OPTIONS_WITH(
			&setup.sampling, parse_call_graph, &stacks,
			"take stacks by fp, dwarf, unwind or lbr, and print them as report -g does"),
		STACK_METHOD_SETTING(&setup.sampling, "top.call-graph"),
		BRANCH_STACK_OPTIONS(&setup.sampling),
		CONTAINER_OPTIONS(&setup.sampling),
		SYNTHESIS_OPTIONS(&setup.synthesis),
		RING_OPTION(&setup.ring_pages),
		OPT_FLAG(0, "overwrite", &setup.sampling.overwrite,
			 "when a ring buffer is full, drop its oldest samples"),
		REALTIME_OPTION(&setup.drain),
		OPT_CALLBACK('d', "delay", parse_delay, &top.delay, "seconds",
			     "between refreshes (default: 2)"),
		OPT_FLAG('z', "zero", &top.source.zeroes, "start each refresh from nothing"),
		OPT_NUMBER('E', "entries", &view->text.max_rows, "n",
			   "show at most this many rows"),
		OPT_NUMBER(0, "iterations", &top.iterations, "n", "end after this many refreshes"),
		OPT_FLAG(0, "stdio", &top.stdio, "print text, also on a terminal", .key = "tui.top",
			 .key_inverted = true, .given = &stdio_given),
		OPT_FLAG(0, "tui", &wants_browser,
			 "open the browser, or fail (the default on a terminal)"),
		OPT_NUMBER('f', "count-filter", &view->text.least_samples, "n",
			   "hide rows with fewer samples"),
		OPT_FLAG('K', "hide_kernel_symbols", &input.filter.hides_kernel,
			 "leave out the kernel"),
		OPT_FLAG('U', "hide_user_symbols", &input.filter.hides_user,
			 "leave out user space"),
		OPT_FLAG('D', "dump-symtab", &top.dumps_symbols,
			 "at the end, list the symbols that were loaded"),
		OPT_FLAG(0, "force", &input.force, "read JIT maps that another user owns"),
		IGNORE_CALLEES_OPTION(&input.filter),
		VIEW_OPTIONS(view, 0, "top.children"),
		OPT_STRING(0, "comms", &input.filter.comms, "names", "only these commands"),
		OPT_STRING(0, "dsos", &input.filter.dsos, "names", "only these binaries"),
		OPT_STRING(0, "symbols", &input.filter.symbols, "names", "only these functions"),
		PERCENTAGE_OPTION(&view->relative),
		PATTERN_OPTIONS(&input.filter),
		SWITCH_OPTIONS(&input.filter.switches),
		SYMBOL_OPTIONS(&input),
		STITCH_OPTION(&input),
		HYBRID_MERGE_OPTION(&input),
		OPT_STRING(0, "sym-annotate", &top.annotation.symbol, "name",
			   "annotate this function once it has samples"),
		ANNOTATION_OPTIONS(&top.annotation),
		OPT_FLAG('q', "quiet", &setup.quiet, "print the rows and nothing else"),
		OPT_COUNT('v', "verbose", &setup.verbose, "show the attributes of each event"),
		{},
	};

	TRY(command__parse(invocation, SYNTAX("kperf top [OPTIONS]", options, OPERANDS_NONE)));
	TRY(annotation_options__check(&top.annotation));
	if (view->text.callgraph.has_history)
		return error__usage(
			"top shows no history of branches; use record -b, and report --branch-history");
	input.inlines = CHOICE_NO;
	input.hybrid_merge = input.hybrid_merge ?: CHOICE_YES;
	setup.selection.guests = input.guests;
	setup.verbose += inherited.verbose;
	TRY(wants_browser ? browser__check() : NULL);
	if (wants_browser && ((top.stdio && stdio_given) || !terminal__is_interactive()))
		return error__usage("--tui needs a terminal, and no --stdio");
	top.stdio = !wants_browser &&
		    (top.stdio || !terminal__is_interactive() || failed(browser__check()));
	view->branches = CHOICE_DEFAULT;
	view->choice.keys = "dso,symbol";
	view->text.quiet = setup.quiet;
	setup.sampling.cpus = true; /* the sort keys are read only once sampling has begun */
	setup.sampling.one_group = view->grouping == CHOICE_YES;
	view->text.is_live = true;
	if (top.stdio && !view->text.max_rows)
		view->text.max_rows = DEFAULT_ROWS;
	TRY(measure_setup__prepare(&setup, invocation->args));
	return measure_setup__finish(&setup, run(&top, &setup, &input));
}
