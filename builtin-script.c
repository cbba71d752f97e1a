// SPDX-License-Identifier: GPL-2.0-or-later
#include <unistd.h>

#include "builtin.h"
#include "io/log.h"
#include "output/async-writer.h"
#include "output/pager.h"
#include "output/stdout.h"
#include "print/summary.h"
#include "replay/replay.h"
#include "script/order-check.h"
#include "script/script.h"
#include "series/series.h"
#include "stat/file-format.h"

#define NO_INTERPRETERS \
	"kperf embeds no Python or Perl; read its text, or the JSON of 'kperf data convert'"
#define NO_SCRIPT_RECORDING "it is for the recording step of a Python or Perl script"
#define NO_PLUGINS "kperf loads no filters; choose samples with its options, or from its text"

struct header_options {
	bool first, only, in_full;
};

/* What is done with each recording. */
struct printer {
	struct series *series;
	struct script_options *options;
	struct header_options header;
	bool checks_order, skips_trace;

	bool wants_pager; /* until it is started */
	struct pager pager;
};

static void printer__close(struct printer *printer)
{
	pager__finish(&printer->pager);
}

/* A failure to write is not the fault of the recording. */
static struct error *check_written(struct printer *printer, struct error *err)
{
	printer->series->stops |= err != NULL;
	return err;
}

static struct error *send_text(void *writer, struct buf *text)
{
	return async_writer__send(writer, text);
}

static void add_header(const struct printer *printer, struct buf *out)
{
	const struct session *session = printer->series->session;

	if (session->series)
		summary__named_header(&session->recording, printer->header.in_full, out);
	else
		summary__header(&session->recording, printer->header.in_full, out);
}

static struct error *print_samples(struct printer *printer)
{
	struct session *session = printer->series->session;
	AUTO_ASYNC_WRITER struct async_writer writer = {};
	AUTO_SCRIPT struct script script = { session, printer->options,	  send_text,
					     &writer, ASYNC_WRITER_BATCH, .writer = &writer };

	TRY(script__init(&script));
	if (printer->wants_pager)
		pager__start(&printer->pager, true);
	printer->wants_pager = false;
	if (printer->header.first)
		add_header(printer, &script.out);
	printer->series->is_used = true;

	/* What came before a damaged record is printed too. */
	AUTO_ERROR struct error *err = replay__run(session, script__consumer(&script));
	AUTO_ERROR struct error *unwritten = check_written(printer, script__finish(&script));

	TRY(check_written(printer, async_writer__finish(&writer, &script.out)));
	printer->series->stops |= err && err->code;
	return take(err) ?: take(unwritten);
}

static struct error *print_header(struct printer *printer)
{
	AUTO_BUF struct buf out = {};

	add_header(printer, &out);
	return check_written(printer, buf__flush(&out));
}

/* With --reltime, the times of --time count from the start too. */
static const char *relative_times(const char *times, struct buf *out)
{
	if (!times || strchr(times, '%'))
		return times;
	for (const char *at = times; *at; at++) {
		if ((at == times || strchr(", ", at[-1])) && !strchr(", +", *at))
			buf__putc(out, '+');
		buf__putc(out, *at);
	}
	return buf__string(out);
}

static struct error *check_options(const struct script_options *chosen, bool checks_order)
{
	if (checks_order && (chosen->splits_events || chosen->dumps))
		return error__usage("-d prints no samples, so it excludes -D and --per-event-dump");
	TRY(chosen->as_rows ? sample_rows__check_fields(&chosen->fields) : NULL);
	if (chosen->as_rows && chosen->dumps)
		return error__usage("-D is for text, not for --format jsonl");
	if (chosen->since_first && chosen->since_previous)
		return error__usage("--reltime and --deltatime exclude each other");
	if (chosen->max_blocks && !(field_requests__added(&chosen->fields) & BRANCH_PATH_FIELDS))
		log__warn("--max-blocks changes only the field brstackinsn");
	return NULL;
}

/* Most of what such a recording holds would be missing. */
static struct error *check_for_hardware_trace(const struct recording *recording)
{
	if (!recording__has_hardware_trace(recording))
		return NULL;
	return error__new("%s has a hardware trace, which kperf does not decode, so only its other "
			  "records were printed. Give --no-itrace if those are all that you want.",
			  recording->path);
}

static struct error *print_recording(void *state)
{
	struct printer *printer = state;
	struct series *series = printer->series;
	struct session *session = series->session;

	printer->options->input = series->open ? series->open->path : series->options.input;
	if (printer->header.only)
		return print_header(printer);
	if (session->recording.counts[STAT_RECORD_ROUND])
		return error__new("%s holds counts, not samples; 'kperf stat report' prints them",
				  session->recording.path);
	if (printer->checks_order && printer->header.first)
		TRY(print_header(printer));
	TRY(printer->checks_order ? order_check__run(session) : print_samples(printer));
	return series->open && !printer->skips_trace ?
		       check_for_hardware_trace(&session->recording) :
		       NULL;
}

static struct error *print_all(struct printer settings)
{
	GUARD(printer__close) struct printer printer = settings;

	return series__for_each(printer.series, (struct series_hook){ print_recording, &printer });
}

#define RECORD_OPTIONS(chosen)                                                                   \
	OPT_GROUP(OPT_FLAG(0, "show-mmap-events", &(chosen)->mappings, "print mappings too",     \
			   .text_only = true),                                                   \
		  OPT_FLAG(0, "show-task-events", &(chosen)->tasks,                              \
			   "print forks, names and exits too", .text_only = true),               \
		  OPT_FLAG(0, "show-switch-events", &(chosen)->switches,                         \
			   "print context switches too", .text_only = true),                     \
		  OPT_FLAG(0, "show-lost-events", &(chosen)->losses, "print losses too",         \
			   .text_only = true),                                                   \
		  OPT_FLAG(0, "show-namespace-events", &(chosen)->namespaces,                    \
			   "print each task's namespaces too", .text_only = true),               \
		  OPT_FLAG(0, "show-cgroup-events", &(chosen)->cgroups, "print new cgroups too", \
			   .text_only = true),                                                   \
		  OPT_FLAG(0, "show-bpf-events", &(chosen)->bpf,                                 \
			   "print BPF programs and their symbols too", .text_only = true),       \
		  OPT_FLAG(0, "show-text-poke-events", &(chosen)->text_pokes,                    \
			   "print changes to the kernel's code too", .text_only = true),         \
		  OPT_FLAG(0, "show-round-events", &(chosen)->rounds,                            \
			   "print the ends of rounds too, and all in the order of the file",     \
			   .text_only = true))

#define LAYOUT_OPTIONS(chosen)                                                                    \
	OPT_GROUP(OPT_CALLBACK('F', "fields", field_requests__parse, &(chosen)->fields,           \
			       "[type:]list",                                                     \
			       "the fields to print; +FIELD and -FIELD change the usual ones"),   \
		  OPT_FLAG('G', "hide-call-graph", &(chosen)->hide_stacks, "leave out stacks"),   \
		  OPT_NUMBER(0, "max-stack", &(chosen)->max_stack, "n",                           \
			     "print at most this many frames"),                                   \
		  OPT_STRING(0, "stop-bt", &(chosen)->last_frames, "names",                       \
			     "end each stack at these functions", .text_only = true),             \
		  OPT_NUMBER(0, "max-blocks", &(chosen)->max_blocks, "n",                         \
			     "print at most this many blocks of brstackinsn", .text_only = true), \
		  OPT_FLAG(0, "ns", &(chosen)->nanoseconds, "print times in nanoseconds",         \
			   .text_only = true),                                                    \
		  OPT_FLAG(0, "reltime", &(chosen)->since_first,                                  \
			   "count times from the first line", .text_only = true),                 \
		  OPT_FLAG(0, "deltatime", &(chosen)->since_previous,                             \
			   "count each time from the line before", .text_only = true),            \
		  OPT_FLAG('L', "Latency", &(chosen)->is_narrow,                                  \
			   "print names and CPUs in narrow columns", .text_only = true),          \
		  OPT_FLAG(0, "show-kernel-path", &(chosen)->shows_kernel_path,                   \
			   "name the kernel by the file that its symbols come from",              \
			   .text_only = true),                                                    \
		  OPT_FLAG(0, "per-event-dump", &(chosen)->splits_events,                         \
			   "write each event's samples to RECORDING.EVENT.dump"))

#define REFUSED_OPTIONS                                                                        \
	OPT_GROUP(OPT_REFUSED(0, "itrace", NO_TRACE_DECODING),                                 \
		  OPT_REFUSED(0, "call-trace", NO_TRACE_DECODING),                             \
		  OPT_REFUSED(0, "call-ret-trace", NO_TRACE_DECODING),                         \
		  OPT_REFUSED(0, "insn-trace", NO_TRACE_DECODING),                             \
		  OPT_REFUSED(0, "graph-function", NO_TRACE_DECODING),                         \
		  OPT_REFUSED(0, "xed", NO_TRACE_DECODING),                                    \
		  OPT_REFUSED(0, "guest-code",                                                 \
			      "kperf does not look for a guest's code in its hypervisor"),     \
		  OPT_REFUSED('s', "script", NO_INTERPRETERS),                                 \
		  OPT_REFUSED('g', "gen-script", NO_INTERPRETERS),                             \
		  OPT_REFUSED('l', "list", NO_INTERPRETERS),                                   \
		  OPT_REFUSED('a', "all-cpus", NO_SCRIPT_RECORDING),                           \
		  OPT_REFUSED(0, "dlfilter", NO_PLUGINS), OPT_REFUSED(0, "dlarg", NO_PLUGINS), \
		  OPT_REFUSED(0, "list-dlfilters", NO_PLUGINS))

struct error *cmd_script(const struct invocation *invocation)
{
	struct reading_options inherited = reading_options__inherit(invocation);
	struct script_options chosen = { .max_stack = UINT64_MAX, .dumps = inherited.dumps };
	struct session_options input = inherited.input;
	GUARD(series_options__free) struct series_options recordings = { .keeps_addresses = true };
	struct header_options header = {};
	unsigned int verbose = inherited.verbose;
	bool quiet = inherited.quiet, unsorted = false, checks_order = false, no_trace = false;
	const struct option options[] = {
		SERIES_OPTIONS(&recordings, &input),
		OPT_ENUM(0, "format", &chosen.as_rows, VALUES("", "jsonl"),
			 "print a line of JSON for each sample", .replaces_text = true),
		LAYOUT_OPTIONS(&chosen),
		INLINE_OPTION(&input),
		OPT_FLAG(0, "header", &header.first, "describe the recording first",
			 .text_only = true),
		OPT_FLAG(0, "header-only", &header.only, "only describe the recording",
			 .text_only = true),
		OPT_FLAG('I', "show-info", &header.in_full,
			 "describe its CPUs, caches and memory too", .text_only = true),
		RECORD_OPTIONS(&chosen),
		OPT_FLAG('D', "dump-raw-trace", &chosen.dumps, "print each record in full too",
			 .text_only = true),
		OPT_FLAG(0, "dump-unsorted-raw-trace", &unsorted,
			 "the same, in the order of the file", .text_only = true),
		OPT_FLAG('d', "debug-mode", &checks_order,
			 "only count the samples that are out of order", .text_only = true),
		OPT_FLAG(0, "no-itrace", &no_trace,
			 "skip a hardware trace, and do not fail for it"),
		FILTER_OPTIONS(&input.filter, 'c', 0, 'C'),
		SWITCH_OPTIONS(&input.filter.switches),
		OPT_NUMBER(0, "addr-range", &input.filter.address_range, "bytes",
			   "each address of -S stands for this many"),
		SYMBOL_OPTIONS(&input),
		STITCH_OPTION(&input),
		GUEST_FILE_OPTIONS(&input.guests),
		OPT_FLAG('q', "quiet", &quiet, "print no warnings or notes"),
		OPT_COUNT('v', "verbose", &verbose, "say where missing files were looked for"),
		REFUSED_OPTIONS,
		PAGER_SETTING(invocation->globals, "script"),
		{},
	};
	AUTO_SESSION struct session session = {};
	AUTO_SERIES struct series series = { .session = &session };
	AUTO_BUF struct buf times = {};

	TRY(command__parse(invocation, SYNTAX("kperf script [OPTIONS]", options, OPERANDS_NONE)));
	if (inherited.is_json)
		return error__usage("--format is not for script");
	log__set_level(verbose, quiet);
	chosen.dumps |= unsorted;
	TRY(check_options(&chosen, checks_order));
	TRY(guest_options__check(&input.guests));
	header.first |= header.in_full;
	input.explains = !quiet;
	input.in_file_order = input.keeps_rounds = unsorted || chosen.rounds;
	input.in_windows = !header.first && !header.only && !input.keeps_rounds;
	input.skips_hardware_trace = true;
	if (chosen.since_first)
		input.filter.times = relative_times(input.filter.times, &times);
	/* Output to a terminal or a pipe shows its own progress, and a bar would cut into it. */
	input.shows_progress = !quiet && lseek(STDOUT_FILENO, 0, SEEK_CUR) >= 0;
	TRY(series__find(&series, &recordings, input.input));
	TRY(series__open(&series, &input));
	TRY(print_all((struct printer){ &series, &chosen, header, checks_order, no_trace,
					.wants_pager = wants_pager(input.globals) }));
	TRY(header.only ? NULL : session__finish(&session));
	if (session.series || header.only || no_trace)
		return series__check_complete(&series);
	return check_for_hardware_trace(&session.recording);
}
