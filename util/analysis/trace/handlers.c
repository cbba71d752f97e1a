// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/trace/handlers.h"

#include <sys/syscall.h>

#include "analysis/trace/events.h"
#include "analysis/trace/faults.h"
#include "analysis/trace/hits.h"
#include "analysis/trace/notes.h"
#include "syscall/abi.h"
#include "syscall/descriptor-effects.h"

#define IO_URING_NAME "anon_inode:[io_uring]"

enum {
	FIELD_ID,
	FIELD_RESULT
};
enum {
	FIELD_FILENAME
};

static struct traced_task *task_of(struct tracer *tracer, const struct hit *hit)
{
	return tracer__get_task(tracer, hit->sample.pid, hit->sample.tid, hit->sample.time);
}

/* The task of an entry or an exit, which may be printed. */
static struct traced_task *caller_of(struct tracer *tracer, const struct hit *hit)
{
	struct traced_task *task = task_of(tracer, hit);

	if (!task)
		return NULL;
	traced_task__update_comm(task, hit->threads);
	if (!tracer->has_seen_chosen_task)
		tracer->has_seen_chosen_task = tracer__shows_task(tracer, task->pid, task->tid);
	tracer->lines.first_time = tracer->lines.first_time ?: hit->sample.time;
	if (unlikely(tracer->options->prints_samples) && !tracer->switches.is_off &&
	    tracer__shows_task(tracer, task->pid, task->tid))
		trace_lines__print_sample(&tracer->lines, task, &hit->sample);
	return task;
}

static bool is_32_bit(const struct tracer *tracer, const struct traced_task *task)
{
	return (traced_tasks__find(&tracer->tasks, task->pid) ?: task)->is_32_bit;
}

static const struct syscall *syscall_of(struct tracer *tracer, struct traced_task *task, u64 number,
					bool is_compat)
{
	/* What such calls do to descriptors is not followed. */
	if (unlikely(is_compat)) {
		descriptor_table__forget(task->descriptors, 0, UINT32_MAX);
		tracer->has_seen_compat = true;
	}
	return syscall_table__get(&tracer->table, number, is_compat);
}

static void name_files(struct traced_task *task)
{
	struct call *call = &task->call;
	const struct signature *signature = &call->syscall->signature;

	for (u32 i = 0; i < signature->count; i++) {
		const struct descriptor *descriptor =
			signature->arguments[i].kind == ARGUMENT_DESCRIPTOR ?
				descriptor_table__find(task->descriptors, call->values[i],
						       call->start) :
				NULL;

		call->files[i] = descriptor ? file_name__get(descriptor->name) : NULL;
	}
}

/* The array of arguments follows the number. */
static bool read_arguments(const struct hit *hit, bool is_compat, u64 *values)
{
	const struct format_field *id = hit->fields[FIELD_ID];
	struct cursor raw = hit->sample.raw;

	cursor__bytes(&raw, id->offset + id->size);
	for (size_t i = 0; i < SYSCALL_ARGUMENTS; i++)
		values[i] = cursor__u64(&raw) & (is_compat ? UINT32_MAX : UINT64_MAX);
	return !raw.overrun;
}

static struct error *on_enter(void *state, const struct hit *hit)
{
	struct tracer *tracer = state;
	struct traced_task *task = caller_of(tracer, hit);

	if (!task)
		return NULL;

	struct call *call = &task->call;
	bool is_compat = hit->sample.user_abi ? call_abi__is_compat(&hit->sample, tracer->is_x86) :
						is_32_bit(tracer, task);

	if (unlikely(call->syscall))
		tracer__break_pair(tracer, task);
	if (!read_arguments(hit, is_compat, call->values))
		return recording__short_record_error(&tracer->session->recording, &hit->record);
	call->syscall = syscall_of(tracer, task, hit__number(hit, FIELD_ID), is_compat);
	call->start = call->end = hit->sample.time;
	call->has_entry = call->has_values = true;
	task->has_execed = false;
	if (tracer->follows_descriptors) {
		name_files(task);
		descriptors__enter(&task->descriptors, call);
	}
	if (call->syscall->result == RESULT_NONE)
		tracer__finish_call(tracer, task, NULL);
	else if (!tracer->options->only_summary && tracer__wants_call(tracer, task))
		trace_lines__enter(&tracer->lines, task);
	return tracer__flush_if_full(tracer);
}

/*
 * After an exec, the exit has the number of execve in the ABI of the new program. If -e has kept
 * that exit out, the next may be of a call that seccomp denied, which has no entry.
 */
static const struct syscall *returning_syscall(struct tracer *tracer, struct traced_task *task,
					       u64 number)
{
	const struct syscall *entered = task->call.syscall;
	bool is_compat = is_32_bit(tracer, task);

	if (task->has_execed && entered && entered->execs)
		return entered;
	if (task->has_execed && syscall_table__get(&tracer->table, number, is_compat)->execs)
		return syscall_table__get(&tracer->table, SYS_execve, false);
	return syscall_of(tracer, task, number, entered ? entered->is_compat : is_compat);
}

static struct error *on_return(void *state, const struct hit *hit)
{
	struct tracer *tracer = state;
	struct traced_task *task = caller_of(tracer, hit);
	u64 number = hit__number(hit, FIELD_ID), result = hit__number(hit, FIELD_RESULT);

	if (!task)
		return NULL;
	/* The exit of rt_sigreturn has no number, nor has that of a probe's call. */
	if ((s32)number == -1 && (!task->call.syscall || task->call.syscall->serves_uprobes)) {
		traced_task__end_call(task);
		return NULL;
	}

	struct call *call = &task->call;
	const struct syscall *syscall = returning_syscall(tracer, task, number);

	if (unlikely(call->syscall && (call->syscall != syscall || hit->sample.time < call->start)))
		tracer__break_pair(tracer, task);
	call->syscall = syscall;
	call->end = hit->sample.time;
	call->has_returned = true;
	call->result = syscall->is_compat && (s32)result < 0 && (s32)result >= -MAX_ERRNO ?
			       (s32)result :
			       (s64)result;
	task->has_execed = false;
	tracer__finish_call(tracer, task, hit);
	return tracer__flush_if_full(tracer);
}

static struct error *on_memory(void *state, const struct hit *hit)
{
	struct tracer *tracer = state;
	/* With --no-inherit, the programs also run in threads that are not traced. */
	struct traced_task *task =
		traced_tasks__find(&tracer->tasks, hit->sample.tid) ? task_of(tracer, hit) : NULL;
	struct cursor raw = hit->sample.raw;
	u64 address = cursor__u64(&raw);
	struct cursor bytes = cursor__take(&raw, cursor__u32(&raw));

	if (raw.overrun)
		return recording__short_record_error(&tracer->session->recording, &hit->record);
	if (task)
		user_memory__add(&task->call.memory, address, bytes);
	return NULL;
}

static struct error *on_strings(void *state, const struct hit *hit)
{
	struct tracer *tracer = state;
	struct traced_task *task = task_of(tracer, hit);
	const struct tracepoint *tracepoint =
		recording__tracepoint(&tracer->session->recording, hit->sample.event);

	if (!task || !tracepoint)
		return NULL;
	tracepoint__for_each_own_field(field, tracepoint) {
		const struct format_field *argument = string_field__argument(tracepoint, field);

		if (argument)
			user_memory__add(&task->call.memory,
					 format_field__number(argument, hit->sample.raw),
					 format_field__bytes(field, hit->sample.raw));
	}
	return NULL;
}

static struct error *on_exec_name(void *state, const struct hit *hit)
{
	struct traced_task *task = task_of(state, hit);

	if (task && task->call.syscall && streq(task->call.syscall->name, "execve"))
		user_memory__add(&task->call.memory, task->call.values[0],
				 format_field__bytes(hit->fields[FIELD_FILENAME], hit->sample.raw));
	return NULL;
}

static void add_initial_descriptor(struct traced_task *task, const struct note *note)
{
	if (streq(note->text, IO_URING_NAME))
		descriptor_table__stop_naming(task->descriptors);
	descriptor_table__set(task->descriptors, note->number,
			      (struct descriptor){ file_name__new(xstrdup(note->text)), note->since,
						   note->closes_on_exec });
}

/* The note holds only if the thread has no entry or exit from the start until it was taken. */
static void add_waiting_call(struct tracer *tracer, const struct hit *hit, const struct note *note)
{
	struct traced_task *task =
		tracer__get_task(tracer, hit->sample.pid, (s32)note->number, hit->sample.time);
	char *rest;
	u64 number = strtoull(note->text, &rest, 10);

	if (!task || task->call.syscall)
		return;

	struct call *call = &task->call;

	call->syscall = syscall_of(tracer, task, number, is_32_bit(tracer, task));
	for (size_t i = 0; i < SYSCALL_ARGUMENTS; i++)
		call->values[i] = strtoull(rest, &rest, 16);
	call->start = call->end = note->since;
	call->has_values = true;
	traced_task__update_comm(task, hit->threads);
	name_files(task);
	if (!tracer->options->only_summary && tracer__wants_call(tracer, task))
		trace_lines__enter(&tracer->lines, task);
}

/* No line for a call must mean that it was not made, so -e may name only what was recorded. */
static struct error *add_recorded_choice(struct tracer *tracer, const char *list)
{
	const char *path = tracer->session->recording.path;
	AUTO_BUF struct buf events = {};

	TRY(error__prefix(syscall_choice__parse(&tracer->table.recorded, list, &events),
			  "%s was recorded with -e", path));
	vec__for_each(glob, &tracer->options->choice.wanted)
		if (syscall_choice__has_match(&tracer->options->choice, *glob) &&
		    !syscall_choice__has_match(&tracer->table.recorded, *glob))
			return error__new("%s cannot show '%s': it was recorded with -e '%.*s'",
					  path, *glob, (int)strlen(list) - ends_with(list, ","),
					  list);
	return NULL;
}

static struct error *on_note(void *state, const struct hit *hit)
{
	struct tracer *tracer = state;
	struct traced_task *task = task_of(tracer, hit);
	struct note note;

	if (!note__decode(&hit->sample, &note))
		return recording__short_record_error(&tracer->session->recording, &hit->record);
	if (note.kind == NOTE_CHOICE)
		return add_recorded_choice(tracer, note.text);
	if (note.kind == NOTE_DECLARATIONS)
		syscall_table__declare(&tracer->table, note.number, note.text);
	if (note.kind == NOTE_DESCRIPTOR && task)
		add_initial_descriptor(task, &note);
	tracer->paths_from_proc += note.kind == NOTE_DESCRIPTOR && task;
	if (note.kind == NOTE_UNNAMED_DESCRIPTORS && task)
		descriptor_table__stop_naming(task->descriptors);
	if (note.kind == NOTE_IGNORED_PROCESS)
		tracer__ignore_process(tracer, (s32)note.number);
	if (note.kind == NOTE_WAITING_CALL)
		add_waiting_call(tracer, hit, &note);
	tracer->follows_descriptors |= note.kind == NOTE_FOLLOWS_DESCRIPTORS;
	return NULL;
}

static struct error *on_fork(void *state, const struct hit *hit)
{
	struct tracer *tracer = state;
	struct task_record fork;

	if (!task_record__decode(&hit->record, &fork) || fork.tid == fork.parent_tid)
		return NULL;
	/* Nothing more will be heard of this child, not even its end. */
	if (hit->record.time && !hit->record.event->attr.inherit)
		return NULL;

	/* A synthesized record has no time, and is of a task that was already running. */
	struct traced_task *parent = hit->record.time ?
					     tracer__get_task(tracer, fork.parent_pid,
							      fork.parent_tid, hit->record.time) :
					     NULL;

	if (!parent) {
		tracer__get_task(tracer, fork.pid, fork.tid, hit->record.time);
		return NULL;
	}
	tracer__remove_task(tracer, traced_tasks__find(&tracer->tasks, fork.tid));

	struct traced_task *child = traced_tasks__add(
		&tracer->tasks, fork.pid, fork.tid,
		descriptors__inherit(parent->descriptors, &parent->call, fork.pid == parent->pid));

	child->is_32_bit = is_32_bit(tracer, parent);
	child->losses = tracer->losses;
	return NULL;
}

static struct error *on_task_exit(void *state, const struct hit *hit)
{
	struct tracer *tracer = state;
	struct task_record exit;

	if (task_record__decode(&hit->record, &exit))
		tracer__end_task(tracer, exit.tid, hit->record.time);
	return NULL;
}

/* All other threads have ended by now, and the one that execs has been given the first one's id. */
static void promote_survivor(struct tracer *tracer, s32 pid)
{
	struct traced_task *survivor = NULL;

	hashmap__for_each(entry, &tracer->tasks.by_tid) {
		struct traced_task *task = entry->pointer;

		if (task->pid == pid && task->tid != pid &&
		    (!survivor || task->call.start > survivor->call.start))
			survivor = task;
	}
	if (!survivor)
		return;
	tracer__remove_task(tracer, traced_tasks__find(&tracer->tasks, pid));
	traced_tasks__promote(&tracer->tasks, survivor);
}

static struct error *on_comm(void *state, const struct hit *hit)
{
	struct tracer *tracer = state;
	s32 pid = hit->sample.pid;

	if (!(hit->record.misc & PERF_RECORD_MISC_COMM_EXEC) || !hit->record.time)
		return NULL;

	const struct traced_task *first = traced_tasks__find(&tracer->tasks, pid);

	if (!first || !first->call.syscall || !first->call.syscall->execs)
		promote_survivor(tracer, pid);

	struct traced_task *task = tracer__get_task(tracer, pid, pid, hit->record.time);

	if (!task)
		return NULL;
	task->has_execed = true;
	task->is_32_bit = false;
	descriptors__exec(&task->descriptors, hit->record.time);
	return NULL;
}

/* Only a 32-bit program has its vdso at an address of 32 bits. */
static struct error *on_mapping(void *state, const struct hit *hit)
{
	struct mmap_record mmap;

	if (mmap_record__decode(&hit->record, &mmap) && streq(mmap.path, VDSO_NAME)) {
		struct traced_task *task =
			tracer__get_task(state, mmap.pid, mmap.pid, hit->record.time);

		if (task)
			task->is_32_bit = mmap.start <= UINT32_MAX;
	}
	return NULL;
}

static const struct handler handlers[] = {
	{ ENTER_EVENT, on_enter, .fields = { { "id", .type = NUMBER_FIELD } },
	  .is_optional = true },
	{ EXIT_EVENT, on_return,
	  .fields = { { "id", .type = NUMBER_FIELD }, { "ret", .type = NUMBER_FIELD } },
	  .is_optional = true },
	{ MEMORY_EVENT, on_memory, .is_optional = true },
	{ STRINGS_PREFIX "*", on_strings, .is_optional = true },
	{ EXEC_EVENT, on_exec_name, { { "filename", .type = TEXT_FIELD } }, .is_optional = true },
	{ NOTES_EVENT, on_note, .is_optional = true },
	{ RUN_TIME_EVENT, tracer__on_run_time, .fields = { RUN_TIME_FIELDS }, .is_optional = true },
	{ ANY_SAMPLE, .handle = tracer__on_hit },
	{ .handle = on_fork, .records = 1 << PERF_RECORD_FORK },
	{ .handle = on_task_exit, .records = 1 << PERF_RECORD_EXIT },
	{ .handle = on_comm, .records = 1 << PERF_RECORD_COMM },
	{ .handle = on_mapping, .records = 1 << PERF_RECORD_MMAP | 1 << PERF_RECORD_MMAP2 },
	{},
};

static struct error *check_switch(const struct tracer *tracer, const struct event *event)
{
	if (event &&
	    (event == tracer->run_time_event || starts_with(event->name, "raw_syscalls:") ||
	     starts_with(event->name, "trace:")))
		return error__usage(
			"--switch-on and --switch-off take an event of -e or --probe, not %s",
			event->name);
	return NULL;
}

/* The events of --sched and -F come after any like them that the user has named. */
struct error *tracer__init(struct tracer *tracer)
{
	const struct trace_options *options = tracer->options;
	const struct event_list *events = &tracer->session->recording.events;

	vec__for_each(event, &events->all) {
		enum fault_kinds kind = faults__kind_of(*event);

		if (options->sums_run_time && streq((*event)->name, RUN_TIME_EVENT))
			tracer->run_time_event = *event;
		if (kind && (options->faults & kind || !tracer->session->recording.is_live))
			tracer->fault_events[kind] = *event;
	}
	tracer->table.choice = &tracer->options->choice;
	tracer->lines = (struct trace_lines){ tracer->options, .session = tracer->session };
	tracer->slices = (struct trace_slices){ tracer->session, .max_stack = options->max_stack };
	if (output_format__has_tracks(options->format))
		tracer->lines.slices = &tracer->slices;
	tracer->summary.options = tracer->options;
	tracer->is_x86 = arch__native() && arch__is_x86(arch__native());
	TRY(event_switch__init(&tracer->switches, &options->switches, events));
	return check_switch(tracer, tracer->switches.on) ?:
							   check_switch(tracer, tracer->switches.off);
}

static void forget_ids(void *tracer)
{
	tracks__forget_ids(&((struct tracer *)tracer)->slices.tracks);
}

struct consumer tracer__consumer(struct tracer *tracer)
{
	return (struct consumer){ tracer,
				  handlers,
				  NEEDS_TIME | NEEDS_GAPS,
				  forget_ids,
				  "kperf trace record",
				  .locates_lazily = true };
}
