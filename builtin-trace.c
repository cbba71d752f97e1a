// SPDX-License-Identifier: GPL-2.0-or-later
#include <math.h>
#include <unistd.h>

#include "analysis/trace/events.h"
#include "analysis/trace/faults.h"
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

/* Events that are added beside the calls. In 'trace record', -F is the frequency. */
#define ACTIVITY_OPTIONS(options, faults_letter)                                              \
	OPT_GROUP(OPT_ENUM(faults_letter, "pf", &(options)->faults,                           \
			   VALUES("", "maj", "min", "all"), "page faults too (default: maj)", \
			   .fallback = "maj"),                                                \
		  OPT_FLAG(0, "sched", &(options)->sums_run_time,                             \
			   "add each thread's CPU time to the summary"))

struct trace_command {
	struct trace_options trace;
	struct measure_setup setup;
	struct session_options input;
	struct script_options printing;
	enum choice syscalls, sorts;
	bool has_fields;
};

static void trace_command__free(struct trace_command *command)
{
	measure_setup__free(&command->setup);
	trace_options__free(&command->trace);
}

static struct error *set_cgroup(void *value, const char *names)
{
	const char **cgroups = value;

	if (*cgroups)
		return error__usage(
			"give -G once, with a name for all events or a list with one for each");
	*cgroups = names;
	return NULL;
}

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

/* With NEEDS_GAPS, the latest hits of a batch wait for the next, which may have earlier ones. */
static struct consumer hit_printer(struct script *script, bool sorts)
{
	struct consumer consumer = script__consumer(script);

	consumer.needs |= sorts ? NEEDS_GAPS : 0;
	return consumer;
}

static struct error *trace_hits(struct trace_command *command)
{
	struct measure_setup *setup = &command->setup;
	const struct trace_options *options = &command->trace;
	const struct session_options reading = { setup->globals,
						 .filter.switches = options->switches };
	GUARD(live_output__close) struct live_output output = {};
	AUTO_LIVE struct live live = {};
	/* Printing a hit may cause another, so our own are left out. */
	AUTO_SCRIPT struct script script = { &live.session,
					     &command->printing,
					     send_text,
					     &output,
					     SEND_SIZE,
					     getpid(),
					     .max_hits = options->max_lines };

	TRY(trace__open_output(options->output, false, &output));
	TRY(live__start(&live, setup, &reading, TRACE_LATENCY_MS));
	live.source.output = &output.backlog;
	TRY(script__init(&script));
	TRY(live__attach(&live, hit_printer(&script, command->sorts == CHOICE_YES)));
	TRY(send_text(&output, &script.out));
	while (!live.source.run.ended && script.hits < script.max_hits) {
		TRY(live__next_batch(&live));
		TRY(send_text(&output, &script.out));
	}
	source__stop_command(&live.source);
	TRY(backlog__flush(&output.backlog));
	trace__warn_of_delay(&live.source);
	trace__warn_of_switch(&live.session.filter.switches);
	return source__outcome(&live.source, setup->request.options.inexact);
}

static struct error *add_activity(const struct trace_options *trace, struct measure_setup *setup)
{
	TRY(faults__add_events(trace->faults, setup));
	if (!trace->sums_run_time)
		return NULL;
	setup->sampling.stackless = RUN_TIME_EVENT;
	return measure_setup__add_events(setup, RUN_TIME_EVENT);
}

static struct error *add_syscalls(struct measure_setup *setup, const void *context)
{
	struct syscall_events *events = (struct syscall_events *)context;

	TRY(syscall_events__take_names(events->options, setup));
	TRY(add_activity(events->options, setup));
	return syscall_events__add(events, setup);
}

static struct error *cmd_trace_record(const struct invocation *invocation)
{
	AUTO_TRACE_OPTIONS struct trace_options trace = TRACE_OPTION_DEFAULTS;
	AUTO_SYSCALL_EVENTS struct syscall_events events = { .options = &trace };
	const struct option options[] = { SYSCALL_SOURCE_OPTIONS(&trace),
					  ACTIVITY_OPTIONS(&trace, 0),
					  {} };

	return record_with_preset(
		invocation,
		&(struct preset){ .options = options, .adjust = add_syscalls, .context = &events });
}

static struct error *check_format(const struct trace_command *command)
{
	const struct trace_options *trace = &command->trace;
	const char *format = output_format_names[trace->format];

	if (!output_format__has_tracks(trace->format))
		return NULL;
	if (trace_options__has_summary(trace) || trace->lists_errors || trace->sums_threads ||
	    trace->sums_run_time)
		return error__usage(
			"--format %s has no summary, so -s, -S, --errno-summary, --summary-mode and --sched do not apply",
			format);
	if (trace->full_times || trace->hides_comm || trace->prints_samples ||
	    trace->has_tool_stats || command->has_fields || command->sorts == CHOICE_NO)
		return error__usage(
			"-T, --no-comm, --print-sample, --tool_stats, --fields and --no-sort-events are for text, not for --format %s",
			format);
	return NULL;
}

static struct error *check_options(struct trace_options *trace)
{
	trace->is_json = trace->format == FORMAT_JSON;
	if (trace->is_json && trace->with_summary)
		return error__usage("--format json prints only the summary, so -S does not apply");
	if (trace->only_summary && trace->with_summary)
		return error__usage("-s prints only the summary and -S the calls too; give one");
	if (trace->is_json || trace->lists_errors || trace->sums_threads)
		trace->only_summary = !trace->with_summary;
	trace->with_summary |= trace->sums_run_time && !trace->only_summary;
	if (trace->is_json && trace->has_tool_stats)
		return error__usage(
			"--tool_stats prints text, so it does not go with --format json");
	if (trace->only_summary &&
	    (trace->prints_samples || trace->hides_comm || trace->prints_fields))
		return error__usage(
			"--print-sample, --no-comm and --no-libtraceevent_print change lines, so they go with -S and not with -s");
	if (trace->only_summary && trace->max_lines != UINT64_MAX)
		return error__usage(
			"--max-events counts lines, so it goes with -S and not with -s");
	if (!trace->max_lines)
		return error__usage("--max-events takes a number above 0");
	return NULL;
}

static bool has_syscall_options(const struct trace_options *trace)
{
	return (trace_options__has_summary(trace) && !trace->faults && !trace->sums_run_time) ||
	       trace->only_failures || trace->has_min_duration || trace->ignored_pids.len ||
	       trace->has_kernel_frames || trace->prints_samples || trace->has_tool_stats;
}

/* Without system calls, hits are printed as script does, unless one of these is given. */
static bool needs_layout_of_calls(const struct trace_options *trace)
{
	return trace->faults || trace->sums_run_time || trace->min_stack || trace->hides_comm ||
	       trace->prints_fields || output_format__has_tracks(trace->format);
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
	if (setup->sampling.delay_ms || setup->sampling.cgroups || trace->has_kernel_frames ||
	    setup->synthesis.timeout_ms)
		return error__usage(
			"-i reads a recording, so -D, -G, --kernel-syscall-graph and --proc-map-timeout do not apply");
	if (setup->events.len)
		return error__usage("with -i, -e names only system calls, and '%s' is none",
				    setup->events.items[0].text);
	TRY(target->pid_list ? parse_ids(&trace->pids, target->pid_list) : NULL);
	TRY(target->tid_list ? parse_ids(&trace->tids, target->tid_list) : NULL);
	log__set_level(setup->verbose, setup->quiet);
	return trace__read(trace, input);
}

static struct error *choose_stacks(const struct trace_options *trace, struct sampling *sampling)
{
	if (sampling->callchains)
		return NULL;
	if (trace->min_stack || (trace->max_stack && trace->max_stack != UINT64_MAX))
		return sampling__parse_call_graph(sampling, "dwarf");
	return trace->has_kernel_frames ? sampling__enable_stacks(sampling, NULL) : NULL;
}

/* Without that check, the options would be for a program called "record". */
static struct error *check_command(const char *command)
{
	AUTO_FREE char *program =
		command && streq(command, "record") ? file__find_program(command) : xstrdup("");

	return program ? NULL : error__usage("the options go after 'record'");
}

static struct error *check_events(const struct trace_command *command, bool has_syscalls)
{
	const struct trace_options *trace = &command->trace;
	const struct measure_setup *setup = &command->setup;
	bool has_hits = setup->events.len || setup->request.probes.len;
	bool has_call_layout = has_syscalls || needs_layout_of_calls(trace);

	if (has_syscalls && command->syscalls == CHOICE_NO)
		return error__usage(
			"--no-syscalls does not go with -i, or with system calls in -e");
	if (!has_syscalls && !has_hits && !trace->faults && !trace->sums_run_time)
		return error__usage("--no-syscalls leaves nothing to trace; add -e, --probe or -F");
	if (has_call_layout && command->has_fields)
		return error__usage(
			"--fields is for the hits of --probe and -e, without system calls or their layout");
	if (has_call_layout && command->sorts == CHOICE_NO)
		return error__usage(
			"calls can be paired only in time order, so --no-sort-events does not apply");
	if (!has_syscalls && has_syscall_options(trace))
		return error__usage(
			"the summary, --failure, --duration, --filter-pids, --kernel-syscall-graph, --print-sample and --tool_stats are for system calls; add --syscalls");
	if (trace->only_summary && !command->input.input &&
	    ((has_hits && !trace->switches.on && !trace->switches.off) ||
	     setup->sampling.callchains))
		return error__usage(
			"the summary has no hits of probes or events, and no stacks; -S prints those too");
	return NULL;
}

static struct error *run(struct trace_command *command, struct syscall_events *events,
			 const char *const *workload)
{
	struct trace_options *trace = &command->trace;
	struct measure_setup *setup = &command->setup;
	bool has_syscalls =
		command->syscalls == CHOICE_YES || command->input.input ||
		syscall_choice__is_given(&trace->choice) ||
		(!command->syscalls && !setup->events.len && !setup->request.probes.len);
	bool has_call_layout = has_syscalls || needs_layout_of_calls(trace);

	TRY(command->input.input ? NULL : choose_stacks(trace, &setup->sampling));
	TRY(check_events(command, has_syscalls));
	if (command->input.input)
		return read_recording(trace, setup, &command->input, *workload);
	command->printing.max_stack = trace->max_stack;
	setup->sampling.cpus =
		has_call_layout || field_requests__added(&command->printing.fields) & FIELD_CPU;
	TRY(add_activity(trace, setup));
	TRY(has_syscalls ? syscall_events__add(events, setup) : NULL);
	TRY(measure_setup__prepare(setup, workload));
	/* Printing a hit may cause another, so our own are left out. */
	if (has_call_layout && !has_syscalls)
		vec__push(&trace->ignored_pids, getpid());
	return measure_setup__finish(setup, has_call_layout ? trace__measure(trace, setup) :
							      trace_hits(command));
}

struct error *cmd_trace(const struct invocation *invocation)
{
	static const struct command subcommands[] = {
		{ "record", cmd_trace_record, "Record system calls, for kperf trace -i" },
		{},
	};
	AUTO_SYSCALL_EVENTS struct syscall_events events = {};
	GUARD(trace_command__free)
	struct trace_command command = { TRACE_OPTION_DEFAULTS,
					 MEASURE_SETUP_DEFAULTS(invocation->globals),
					 .input.globals = invocation->globals };
	struct trace_options *trace = events.options = &command.trace;
	struct measure_setup *setup = &command.setup;
	bool inherit_given = false, timeout_given = false;
	const struct option options[] = {
		MEASURE_OPTIONS(setup),
		OPT_STRING('u', "uid", &setup->target.user, "user",
			   "the running processes of this user"),
		OPT_FLAG(0, "no-inherit", &setup->target.no_inherit,
			 "leave out the threads and processes that the target starts",
			 .key = "trace.no_inherit", .given = &inherit_given),
		OPT_CALLBACK('G', "cgroup", set_cgroup, &setup->sampling.cgroups, "name",
			     "only the tasks of this cgroup"),
		OPT_NUMBER('D', "delay", &setup->sampling.delay_ms, "ms",
			   "wait this long before tracing"),
		OPT_NUMBER(0, "proc-map-timeout", &setup->synthesis.timeout_ms, "ms",
			   "stop reading the mappings of a process after this long",
			   .key = "core.proc-map-timeout", .given = &timeout_given),
		OPT_CALLBACK(0, "expr", measure_setup__add_events, setup, "events",
			     "the same as -e"),
		OPT_CHOICE(0, "syscalls", &command.syscalls,
			   "all system calls, beside the other events; see --no-syscalls"),
		ACTIVITY_OPTIONS(trace, 'F'),
		SWITCH_OPTIONS(&trace->switches),
		SYSCALL_SOURCE_OPTIONS(trace),
		OPT_FLAG(0, "failure", &trace->only_failures, "only the calls that failed"),
		OPT_CALLBACK(0, "duration", parse_duration, trace, "ms",
			     "only the calls that took longer than this"),
		OPT_FLAG('s', "summary", &trace->only_summary, "print only each thread's totals"),
		OPT_FLAG('S', "with-summary", &trace->with_summary,
			 "print the calls and the totals"),
		OPT_FLAG(0, "errno-summary", &trace->lists_errors,
			 "count each error in the totals"),
		OPT_ENUM(0, "summary-mode", &trace->sums_threads, VALUES("thread", "total"),
			 "a table for each thread, or one for all"),
		OUTPUT_FORMAT_OPTION(&trace->format),
		OPT_FLAG('T', "time", &trace->full_times,
			 "print the clock's time, not that since the start"),
		OPT_NUMBER(0, "max-events", &trace->max_lines, "n",
			   "stop after this many calls and hits"),
		OPT_NUMBER(0, "max-stack", &trace->max_stack, "n",
			   "print at most this many frames"),
		OPT_NUMBER(0, "min-stack", &trace->min_stack, "n",
			   "only the calls and hits with at least this many frames"),
		OPT_FLAG(0, "kernel-syscall-graph", &trace->has_kernel_frames,
			 "show the kernel's frames in the stacks of calls"),
		OPT_FLAG(0, "comm", &trace->hides_comm,
			 "print each thread's name (the default; see --no-comm)", .inverted = true),
		OPT_FLAG(0, "libtraceevent_print", &trace->prints_fields,
			 "print a tracepoint by its own format (the default)", .inverted = true),
		OPT_FLAG(0, "print-sample", &trace->prints_samples,
			 "print the task, time and CPU of each entry and exit"),
		OPT_CHOICE(0, "sort-events", &command.sorts,
			   "let hits wait, so that they are strictly in time order"),
		OPT_FLAG(0, "tool_stats", &trace->has_tool_stats,
			 "count where the paths came from"),
		OPT_REFUSED(0, "map-dump", "kperf does not print BPF maps; bpftool map dump does"),
		OPT_CALLBACK(0, "fields", field_requests__parse, &command.printing.fields, "list",
			     "the fields of hits, as in kperf script -F",
			     .given = &command.has_fields),
		OPT_STRING('o', "output", &trace->output, "file",
			   "write there, or to standard output for -"),
		OPT_STRING('i', "input", &command.input.input, "file",
			   "print the calls of this recording"),
		OPT_FLAG('f', "force", &command.input.force,
			 "read it even if another user owns it"),
		{},
	};
	const struct syntax syntax = { USAGE, options, OPERANDS_ARE_COMMAND,
				       .subcommands = subcommands };

	if (*invocation->args && streq(*invocation->args, "record"))
		return command__dispatch(invocation, &syntax, NULL);
	TRY(command__parse(invocation, &syntax));
	/* These two are refused with -i, but their settings are just for live runs. */
	if (command.input.input && !inherit_given)
		setup->target.no_inherit = false;
	if (command.input.input && !timeout_given)
		setup->synthesis.timeout_ms = 0;
	TRY(check_command(*invocation->args));
	TRY(check_format(&command));
	TRY(check_options(trace));
	TRY(syscall_events__take_names(trace, setup));
	return run(&command, &events, invocation->args);
}
