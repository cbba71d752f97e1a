// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/trace/trace.h"

#include <unistd.h>

#include "analysis/trace/events.h"
#include "analysis/trace/faults.h"
#include "analysis/trace/handlers.h"
#include "analysis/trace/notes.h"
#include "io/log.h"
#include "measure/live.h"
#include "sys/namespace.h"

/* A terminal shows the entry of a call that has been waiting this long. */
#define LONG_WAIT_NS 500000000ULL

struct error *trace__open_output(const char *path, bool prefers_stderr, struct live_output *output)
{
	if (path || !prefers_stderr)
		return live_output__open(output, path && !streq(path, "-") ? path : NULL);
	backlog__open(&output->backlog, STDERR_FILENO, "the output");
	return NULL;
}

/* Tracks are written at the end, so until then there is only the check. */
static struct error *open_output(const struct trace_options *options, struct live_output *output)
{
	if (!output_format__has_tracks(options->format))
		return trace__open_output(options->output, !options->is_json, output);
	TRY(viewers__check(options->format, options->output));
	return trace__open_output(NULL, true, output);
}

/* Like the text, it is its owner's alone. */
static struct error *export_tracks(struct tracer *tracer)
{
	tracks__name_after(&tracer->slices.tracks, &tracer->session->recording);
	return viewers__export(&tracer->slices.tracks, tracer->options->format,
			       tracer->options->output,
			       &(struct stat){ .st_mode = S_IRUSR | S_IWUSR });
}

static struct error *print_summary(struct tracer *tracer)
{
	GUARD(rows__free) struct rows rows = { tracer->options->is_json, .output = tracer->output };

	rows__start(&rows);
	TRY(trace_summary__print(&tracer->summary, &rows));
	ROWS_VALUE(&rows, "lost_records", tracer->session->gaps.lost);
	ROWS_VALUE(&rows, "broken_pairs", tracer->broken_pairs);
	return rows__finish(&rows);
}

static struct error *print_tool_stats(struct tracer *tracer)
{
	buf__printf(&tracer->lines.out,
		    "Stats:\n  vfs_getname : %" PRIu64 "\n proc_getname: %" PRIu64 "\n",
		    tracer->paths_from_calls, tracer->paths_from_proc);
	return live_output__send(tracer->output, &tracer->lines.out);
}

void trace__warn_of_delay(const struct source *source)
{
	if (source->delay_ms && !source->enabled_time)
		log__warn("nothing is shown, because the run ended within the delay of -D");
}

void trace__warn_of_switch(const struct event_switch *switches)
{
	if (switches->on && !switches->was_on)
		log__warn("nothing is shown, because %s of --switch-on never came",
			  switches->on->name);
}

static void warn_of_limits(const struct tracer *tracer, bool has_summary)
{
	bool has_exclusions = tracer->table.recorded.unwanted.len;
	u64 unfinished = tracer->summary.unfinished;

	if (tracer->has_seen_compat && !tracer->options->only_summary)
		log__warn("the arguments of 32-bit system calls are shown as plain numbers");
	if (tracer->has_seen_compat && has_exclusions)
		log__warn(
			"32-bit calls are missing if they have the number of a call that -e excludes");
	if (tracer->broken_pairs)
		log__warn("the return of %" PRIu64 " call%s is missing, and so is %s time",
			  tracer->broken_pairs, plural(tracer->broken_pairs),
			  tracer->broken_pairs == 1 ? "its" : "their");
	if (unfinished && has_summary)
		log__warn("the summary lacks %" PRIu64 " call%s that had not returned by the end",
			  unfinished, plural(unfinished));
}

static struct error *finish(struct tracer *tracer, u64 end)
{
	bool has_summary = trace_options__has_summary(tracer->options);

	tracer__finish(tracer, end);
	TRY(live_output__send(tracer->output, &tracer->lines.out));
	TRY(tracer->lines.slices ? export_tracks(tracer) : NULL);
	TRY(has_summary ? print_summary(tracer) : NULL);
	TRY(tracer->options->has_tool_stats ? print_tool_stats(tracer) : NULL);
	TRY(backlog__flush(&tracer->output->backlog));
	trace__warn_of_switch(&tracer->switches);
	warn_of_limits(tracer, has_summary);
	return NULL;
}

static struct error *follow(struct tracer *tracer, struct live *live)
{
	bool is_watched = isatty(tracer->output->backlog.fd);

	TRY(live__attach(live, tracer__consumer(tracer)));
	while (!live->source.run.ended && !trace_lines__are_full(&tracer->lines)) {
		TRY(live__next_batch(live));
		if (is_watched && !live->source.batch.len)
			trace_lines__print_entries(&tracer->lines,
						   notes__now(CLOCK_MONOTONIC) - LONG_WAIT_NS);
		TRY(live_output__send(tracer->output, &tracer->lines.out));
	}
	return NULL;
}

struct error *trace__measure(const struct trace_options *options, struct measure_setup *setup)
{
	GUARD(live_output__close) struct live_output output = {};
	AUTO_LIVE struct live live = {};
	AUTO_TRACER struct tracer tracer = { options, &live.session, .output = &output };

	TRY(open_output(options, &output));
	live.source.stdout_is_taken =
		options->format != FORMAT_TEXT && sink__is_stdout(options->output);
	TRY(live__open(&live, setup, &(struct session_options){ .globals = setup->globals },
		       TRACE_LATENCY_MS));
	TRY(tracer__init(&tracer));
	TRY(source__start(&live.source));
	live.source.output = &output.backlog;
	TRY(follow(&tracer, &live));

	source__stop_command(&live.source);
	trace__warn_of_delay(&live.source);
	TRY(finish(&tracer, live.source.drain_time - namespace__monotonic_offset()));
	return source__outcome(&live.source, setup->request.options.inexact);
}

/* The numbers of calls and the values of flags differ between architectures. */
static struct error *check_recording(const struct trace_options *options,
				     const struct recording *recording)
{
	const char *machine = recording__string(recording, FEATURE_ARCH);
	struct stat st;

	if (recording->is_foreign || (machine && arch__of_name(machine) != arch__native()))
		return error__new(
			"%s is from another kind of machine (%s), whose system calls differ. Read it on such a machine.",
			recording->path, machine ?: "the other byte order");
	if (options->output && stat(options->output, &st) == 0 && S_ISREG(st.st_mode) &&
	    file__key(&st) == file__key(&recording->stat))
		return error__new("-o would overwrite the recording, %s", recording->path);
	TRY(faults__require(options->faults, recording));
	TRY(options->sums_run_time ?
		    dispatch__require(recording, RUN_TIME_EVENT, "kperf trace record --sched") :
		    NULL);
	if (options->min_stack && !event_list__has_stacks(&recording->events))
		return error__new("%s has no stacks, which --min-stack needs", recording->path);
	TRY(dispatch__require(recording, ENTER_EVENT, "kperf trace record"));
	return dispatch__require(recording, EXIT_EVENT, "kperf trace record");
}

static void warn_of_recording(const struct tracer *tracer)
{
	const struct session *session = tracer->session;
	const struct recording *recording = &session->recording;
	bool has_strings = dispatch__find_event(recording, MEMORY_EVENT) ||
			   dispatch__find_event(recording, STRINGS_PREFIX "*");

	if (!tracer->options->only_summary && tracer->table.by_number.len &&
	    !tracer->table.declarations.len && !tracer->has_seen_compat)
		log__warn(
			"arguments are shown as plain numbers: %s does not describe them, and tracefs cannot be read",
			recording->path);
	if (tracer->lines.has_lacked_string && !has_strings)
		log__warn("%s has no paths, so their addresses are shown%s", recording->path,
			  dispatch__find_event(recording, NOTES_EVENT) ?
				  "" :
				  ". 'kperf trace record' keeps them.");
	if ((tracer->options->pids.len || tracer->options->tids.len) &&
	    !tracer->has_seen_chosen_task)
		log__warn("%s has no call of the tasks that -p or -t names", recording->path);
	if (session->gaps.lost)
		log__warn("%" PRIu64
			  " record%s lost, so calls are missing. Record with a larger -m.",
			  session->gaps.lost, session->gaps.lost == 1 ? " was" : "s were");
}

struct error *trace__read(const struct trace_options *options, const struct session_options *input)
{
	GUARD(live_output__close) struct live_output output = {};
	AUTO_SESSION struct session session = {};
	AUTO_TRACER struct tracer tracer = { options, &session, .output = &output };

	TRY(session__open(&session, input));
	TRY(check_recording(options, &session.recording));
	TRY(tracer__init(&tracer));
	TRY(open_output(options, &output));
	output.backlog.has_reader = false; /* nothing is lost by waiting for it */
	TRY(replay__run(&session, tracer__consumer(&tracer)));
	TRY(finish(&tracer, session.recording.last_time));
	warn_of_recording(&tracer);
	return session__finish(&session);
}
