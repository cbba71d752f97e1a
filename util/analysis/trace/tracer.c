// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/trace/tracer.h"

#include "syscall/arguments.h"
#include "syscall/descriptor-effects.h"

#define SEND_SIZE (1 << 16)

struct error *tracer__flush_if_full(struct tracer *tracer)
{
	return tracer->lines.out.len >= SEND_SIZE ?
		       live_output__send(tracer->output, &tracer->lines.out) :
		       NULL;
}

bool tracer__shows_task(const struct tracer *tracer, s32 pid, s32 tid)
{
	const struct trace_options *options = tracer->options;

	return !trace_lines__are_full(&tracer->lines) &&
	       ((!options->pids.len && !options->tids.len) || vec__contains(&options->pids, pid) ||
		vec__contains(&options->tids, tid));
}

bool tracer__wants_call(const struct tracer *tracer, const struct traced_task *task)
{
	const struct call *call = &task->call;

	/* Such a call is the program's own only if its exit has its number. */
	if (call->syscall->serves_uprobes && !call->has_returned)
		return false;
	return call->syscall->is_chosen && !tracer->switches.is_off &&
	       tracer__shows_task(tracer, task->pid, task->tid);
}

bool tracer__is_deep_enough(const struct tracer *tracer, const struct hit *hit)
{
	return !tracer->options->min_stack ||
	       (hit && event__has_stack(hit->sample.event) &&
		hit__stack(hit__locate(hit))->len >= tracer->options->min_stack);
}

/* Whether --failure and --duration let it pass, if it has lasted until @end. */
static bool passes(const struct trace_options *options, const struct call *call, u64 end)
{
	return (!options->only_failures || call__errno(call)) &&
	       (!options->has_min_duration || (call->has_values && end > call->start &&
					       end - call->start > options->min_duration));
}

static bool has_read_path(const struct call *call)
{
	return call->has_entry && signature__has(&call->syscall->signature, ARGUMENT_STRING) &&
	       !call__lacks_string(call);
}

void tracer__finish_call(struct tracer *tracer, struct traced_task *task, const struct hit *exit)
{
	const struct trace_options *options = tracer->options;
	const struct call *call = &task->call;
	bool is_wanted_call = tracer__wants_call(tracer, task),
	     is_passing = passes(options, call, call->end);
	/* A new task returns from its parent's call. */
	bool is_second_return = call->syscall->clones && !call->has_entry && !call->result;

	if (is_wanted_call && !is_second_return &&
	    (options->with_summary || (options->only_summary && is_passing)))
		trace_summary__add(&tracer->summary, task);
	if (is_wanted_call && is_passing && !options->only_summary &&
	    tracer__is_deep_enough(tracer, exit))
		trace_lines__print_call(&tracer->lines, task, exit);
	else
		trace_lines__skip_call(&tracer->lines, task);
	if (unlikely(options->has_tool_stats))
		tracer->paths_from_calls += has_read_path(call);
	if (call->has_returned && tracer->follows_descriptors)
		descriptors__return(&task->descriptors, call);
	traced_task__end_call(task);
	user_memory__clear(&task->call.memory);
}

/* Its exit is not seen. It is known to have lasted until @end. Returns whether it was wanted. */
static bool abandon_call(struct tracer *tracer, struct traced_task *task, u64 end)
{
	bool is_wanted_call = task->call.syscall && tracer__wants_call(tracer, task);

	if (is_wanted_call && !tracer->options->only_summary &&
	    tracer__is_deep_enough(tracer, NULL) && passes(tracer->options, &task->call, end))
		trace_lines__print_unfinished(&tracer->lines, task, end);
	else
		trace_lines__skip_call(&tracer->lines, task);
	traced_task__end_call(task);
	return is_wanted_call;
}

void tracer__break_pair(struct tracer *tracer, struct traced_task *task)
{
	if (task->call.has_entry) {
		tracer->broken_pairs += abandon_call(tracer, task, task->call.start);
		return;
	}
	trace_lines__skip_call(&tracer->lines, task);
	traced_task__end_call(task);
}

static void advance(struct tracer *tracer, u64 time)
{
	if (time <= tracer->now)
		return;
	tracer->losses += gaps__overlap(&tracer->session->gaps, ANY_CPU, tracer->now, time);
	tracer->now = time;
}

/* A lost record may have been any thread's, so nothing that is known from before it holds. */
static struct traced_task *check_losses(struct tracer *tracer, struct traced_task *task)
{
	if (unlikely(task->losses != tracer->losses)) {
		tracer__break_pair(tracer, task);
		user_memory__clear(&task->call.memory);
		descriptor_table__forget(task->descriptors, 0, UINT32_MAX);
		task->has_execed = false;
		task->losses = tracer->losses;
	}
	return task;
}

void tracer__remove_task(struct tracer *tracer, struct traced_task *task)
{
	if (!task)
		return;
	tracer__break_pair(tracer, task);
	traced_tasks__remove(&tracer->tasks, task);
}

/* Synthesized records may have added its threads already. */
void tracer__ignore_process(struct tracer *tracer, s32 pid)
{
	AUTO_VEC VEC(struct traced_task *) threads = {};

	vec__push(&tracer->ignored_pids, pid);
	hashmap__for_each(entry, &tracer->tasks.by_tid)
		if (((struct traced_task *)entry->pointer)->pid == pid)
			vec__push(&threads, entry->pointer);
	vec__for_each(thread, &threads)
		tracer__remove_task(tracer, *thread);
}

bool tracer__ignores(const struct tracer *tracer, s32 pid)
{
	return vec__contains(&tracer->options->ignored_pids, pid) ||
	       vec__contains(&tracer->ignored_pids, pid);
}

struct traced_task *tracer__get_task(struct tracer *tracer, s32 pid, s32 tid, u64 time)
{
	struct traced_task *task = traced_tasks__find(&tracer->tasks, tid);

	advance(tracer, time);
	if (task && task->pid == pid)
		return check_losses(tracer, task);
	if (pid <= 0 || tid <= 0 || tracer__ignores(tracer, pid))
		return NULL;
	tracer__remove_task(tracer, task);
	return check_losses(tracer, traced_tasks__adopt(&tracer->tasks, pid, tid));
}

void tracer__end_task(struct tracer *tracer, s32 tid, u64 time)
{
	struct traced_task *task = traced_tasks__find(&tracer->tasks, tid);

	if (!task)
		return;
	advance(tracer, time);
	if (check_losses(tracer, task)->call.syscall) {
		task->call.end = max(task->call.start, time);
		tracer__finish_call(tracer, task, NULL);
	}
	tracer__remove_task(tracer, task);
}

static int compare_starts(const void *left, const void *right)
{
	const struct traced_task *const *a = left, *const *b = right;

	return compare((*a)->call.start, (*b)->call.start);
}

void tracer__finish(struct tracer *tracer, u64 end)
{
	AUTO_VEC VEC(struct traced_task *) calling = {};

	advance(tracer, end);
	hashmap__for_each(entry, &tracer->tasks.by_tid)
		if (((struct traced_task *)entry->pointer)->call.syscall)
			vec__push(&calling, entry->pointer);
	vec__sort(&calling, compare_starts);
	vec__for_each(task, &calling)
		tracer->summary.unfinished +=
			abandon_call(tracer, check_losses(tracer, *task), tracer->now);
}

void tracer__free(struct tracer *tracer)
{
	trace_summary__free(&tracer->summary);
	trace_slices__free(&tracer->slices);
	trace_lines__free(&tracer->lines);
	traced_tasks__free(&tracer->tasks);
	vec__free(&tracer->ignored_pids);
	syscall_table__free(&tracer->table);
}
