// SPDX-License-Identifier: GPL-2.0-or-later
#include <math.h>
#include <unistd.h>

#include "analysis/analysis.h"
#include "analysis/trace/events.h"
#include "analysis/trace/trace.h"
#include "builtin.h"
#include "io/log.h"
#include "measure/live.h"
#include "measure/preset.h"
#include "resolve/stack.h"
#include "script/script.h"

#define USAGE                                                                                       \
	"kperf trace [OPTIONS] [-e CALL,...] [-a | -p PID | -- COMMAND [ARGS]]\n"                   \
	"kperf trace [OPTIONS] --probe 'SPEC'... | -e EVENT... [-a | -p PID | -- COMMAND [ARGS]]\n" \
	"kperf trace [OPTIONS] -i FILE\n"                                                           \
	"kperf trace record [OPTIONS] [-a | -p PID | -- COMMAND [ARGS]]"
#define SEND_SIZE (1 << 16)
#define LONGEST_DURATION_MS 1e12

#define SYSCALL_SOURCE_OPTIONS(options)                                                       \
	OPT_GROUP(OPT_CALLBACK(0, "filter-pids", parse_ids, &(options)->ignored_pids, "list", \
			       "leave out the system calls of these processes"),              \
		  OPT_FLAG(0, "no-bpf", &(options)->no_bpf,                                   \
			   "take paths from the kernel's own events, if they have them",      \
			   .key = "trace.use-bpf", .key_inverted = true))

static struct error *parse_ids(void *ids, const char *list)
{
	AUTO_ARENA struct arena arena = {};
	AUTO_VEC string_vec items = {};
	u64 id;

	text__split_list(&arena, list, &items);
	vec__for_each(item, &items) {
		if (!text__to_u64(*item, &id) || id > INT32_MAX)
			return error__usage("'%s' is not the id of a process or a thread", *item);
		vec__push((int_vec *)ids, (int)id);
	}
	return items.len ? NULL : error__usage("the list of ids is empty");
}

static struct error *parse_duration(void *value, const char *text)
{
	struct trace_options *options = value;
	char *end;
	double milliseconds = strtod(text, &end);

	options->has_min_duration = true;
	if (end != text && !*end && milliseconds >= 0 && milliseconds < LONGEST_DURATION_MS)
		options->min_duration = llround(milliseconds * 1e6);
	else if (!text__to_duration(text, &options->min_duration))
		return error__usage(
			"--duration takes milliseconds, as in 0.5, or a time such as 2s, not '%s'",
			text);
	return NULL;
}

static struct error *send_text(void *output, struct buf *text)
{
	return live_output__send(output, text);
}

static struct error *trace_hits(struct measure_setup *setup, const struct script_options *printing,
				const struct trace_options *options)
{
	GUARD(live_output__close) struct live_output output = {};
	AUTO_LIVE struct live live = {};
	/* Printing a hit may cause another, so our own are left out. */
	AUTO_SCRIPT struct script script = { &live.session,
					     printing,
					     send_text,
					     &output,
					     SEND_SIZE,
					     getpid(),
					     .max_hits = options->max_lines };

	TRY(trace__open_output(options->output, false, &output));
	TRY(live__start(&live, setup, &(struct session_options){ .globals = setup->globals },
			TRACE_LATENCY_MS));
	live.source.output = &output.backlog;
	TRY(script__init(&script));
	TRY(live__attach(&live, script__consumer(&script)));
	TRY(send_text(&output, &script.out));
	while (!live.source.run.ended && script.hits < script.max_hits) {
		TRY(live__next_batch(&live));
		TRY(send_text(&output, &script.out));
	}
	source__stop_command(&live.source);
	TRY(backlog__flush(&output.backlog));
	return source__outcome(&live.source, setup->request.options.inexact);
}

static struct error *add_syscalls(struct measure_setup *setup, const void *context)
{
	struct syscall_events *events = (struct syscall_events *)context;

	return syscall_events__take_names(events->options, setup) ?:
		       syscall_events__add(events, setup);
}

static struct error *cmd_trace_record(const struct invocation *invocation)
{
	AUTO_TRACE_OPTIONS struct trace_options trace = TRACE_OPTION_DEFAULTS;
	AUTO_SYSCALL_EVENTS struct syscall_events events = { .options = &trace };
	const struct option options[] = { SYSCALL_SOURCE_OPTIONS(&trace), {} };

	return record_with_preset(
		invocation,
		&(struct preset){ .options = options, .adjust = add_syscalls, .context = &events });
}

static struct error *check_options(struct trace_options *trace)
{
	if (trace->is_json && trace->with_summary)
		return error__usage("--format json prints only the summary, so -S does not apply");
	if (trace->only_summary && trace->with_summary)
		return error__usage("-s prints only the summary and -S the calls too; give one");
	if (trace->is_json || trace->lists_errors || trace->sums_threads)
		trace->only_summary = !trace->with_summary;
	if (trace->only_summary && trace->max_lines != UINT64_MAX)
		return error__usage(
			"--max-events counts lines, so it goes with -S and not with -s");
	if (!trace->max_lines)
		return error__usage("--max-events takes a number above 0");
	return NULL;
}

static bool has_syscall_options(const struct trace_options *trace)
{
	return trace->only_summary || trace->with_summary || trace->only_failures ||
	       trace->has_min_duration || trace->ignored_pids.len;
}

static struct error *read_recording(struct trace_options *trace, const struct measure_setup *setup,
				    const struct session_options *input, const char *command)
{
	const struct target *target = &setup->target;

	if (command || target->all_cpus || target->cpu_list || target->user || target->no_inherit ||
	    setup->ring_pages || setup->sampling.callchains || setup->request.probes.len ||
	    setup->request.scopes.len)
		return error__usage(
			"-i reads a recording, so a command, -a, -C, -u, -g, -m, --no-inherit and --probe do not apply");
	if (setup->events.len)
		return error__usage("with -i, -e names only system calls, and '%s' is none",
				    setup->events.items[0].text);
	TRY(target->pid_list ? parse_ids(&trace->pids, target->pid_list) : NULL);
	TRY(target->tid_list ? parse_ids(&trace->tids, target->tid_list) : NULL);
	log__set_level(setup->verbose, setup->quiet);
	return trace__read(trace, input);
}

static void warn_of_unused_depth(const struct trace_options *trace,
				 const struct measure_setup *setup)
{
	vec__for_each(event, &setup->selection.events.all)
		if (event__has_stack(*event))
			return;
	if (trace->max_stack != UINT64_MAX)
		log__warn("--max-stack has no effect, since no stacks are taken; add -g");
}

/* Without that check, the options would be for a program called "record". */
static struct error *check_command(const char *command)
{
	AUTO_FREE char *program =
		command && streq(command, "record") ? file__find_program(command) : xstrdup("");

	return program ? NULL : error__usage("the options go after 'record'");
}

struct error *cmd_trace(const struct invocation *invocation)
{
	static const struct command subcommands[] = {
		{ "record", cmd_trace_record, "Record system calls, for kperf trace -i" },
		{},
	};
	AUTO_TRACE_OPTIONS struct trace_options trace = TRACE_OPTION_DEFAULTS;
	AUTO_SYSCALL_EVENTS struct syscall_events events = { .options = &trace };
	AUTO_MEASURE_SETUP struct measure_setup setup = MEASURE_SETUP_DEFAULTS(invocation->globals);
	struct session_options input = { .globals = invocation->globals };
	struct script_options printing = {};
	bool adds_syscalls = false, has_fields = false;
	const struct option options[] = {
		MEASURE_OPTIONS(&setup),
		OPT_STRING('u', "uid", &setup.target.user, "user",
			   "the running processes of this user"),
		OPT_FLAG(0, "no-inherit", &setup.target.no_inherit,
			 "leave out the threads and processes that the target starts"),
		OPT_FLAG(0, "syscalls", &adds_syscalls,
			 "all system calls, beside the other events"),
		SYSCALL_SOURCE_OPTIONS(&trace),
		OPT_FLAG(0, "failure", &trace.only_failures, "only the calls that failed"),
		OPT_CALLBACK(0, "duration", parse_duration, &trace, "ms",
			     "only the calls that took longer than this"),
		OPT_FLAG('s', "summary", &trace.only_summary, "print only each thread's totals"),
		OPT_FLAG('S', "with-summary", &trace.with_summary,
			 "print the calls and the totals"),
		OPT_FLAG(0, "errno-summary", &trace.lists_errors, "count each error in the totals"),
		OPT_ENUM(0, "summary-mode", &trace.sums_threads, VALUES("thread", "total"),
			 "a table for each thread, or one for all"),
		JSON_FORMAT_OPTION(&trace.is_json),
		OPT_FLAG('T', "time", &trace.full_times,
			 "print the clock's time, not that since the start"),
		OPT_NUMBER(0, "max-events", &trace.max_lines, "n",
			   "stop after this many calls and hits"),
		OPT_NUMBER(0, "max-stack", &trace.max_stack, "n", "print at most this many frames"),
		OPT_CALLBACK(0, "fields", field_requests__parse, &printing.fields, "list",
			     "the fields of hits, as in kperf script -F", .given = &has_fields),
		OPT_STRING('o', "output", &trace.output, "file",
			   "write there, or to standard output for -"),
		OPT_STRING('i', "input", &input.input, "file", "print the calls of this recording"),
		OPT_FLAG('f', "force", &input.force, "read it even if another user owns it"),
		{},
	};
	const struct syntax syntax = { USAGE, options, OPERANDS_ARE_COMMAND,
				       .subcommands = subcommands };

	if (*invocation->args && streq(*invocation->args, "record"))
		return command__dispatch(invocation, &syntax, NULL);
	TRY(command__parse(invocation, &syntax));
	TRY(check_command(*invocation->args));
	TRY(check_options(&trace));
	TRY(syscall_events__take_names(&trace, &setup));

	bool has_syscalls = adds_syscalls || input.input ||
			    syscall_choice__is_given(&trace.choice) ||
			    (!setup.events.len && !setup.request.probes.len);

	if (has_syscalls && has_fields)
		return error__usage(
			"--fields is for the hits of --probe and -e, without system calls");
	if (!has_syscalls && has_syscall_options(&trace))
		return error__usage(
			"the summary, --failure, --duration and --filter-pids are for system calls; add --syscalls");
	if (trace.only_summary && !input.input &&
	    (setup.events.len || setup.request.probes.len || setup.sampling.callchains))
		return error__usage(
			"the summary has no hits of probes or events, and no stacks; -S prints those too");
	if (input.input)
		return read_recording(&trace, &setup, &input, *invocation->args);
	printing.max_stack = trace.max_stack;
	setup.sampling.cpus = field_requests__added(&printing.fields) & FIELD_CPU;
	TRY(has_syscalls ? syscall_events__add(&events, &setup) : NULL);
	TRY(measure_setup__prepare(&setup, invocation->args));
	warn_of_unused_depth(&trace, &setup);
	return measure_setup__finish(&setup, has_syscalls ? trace__measure(&trace, &setup) :
							    trace_hits(&setup, &printing, &trace));
}
