// SPDX-License-Identifier: GPL-2.0-or-later
#include "ftrace/calls.h"

#include "probe/target/ftrace-functions.h"

/* Every kernel follows a task's calls at least this deep. */
#define LEAST_DEPTH_LIMIT 50

enum {
	ROLE_IS_KNOWN = 1,
	ROLE_ROOT = 2,
	ROLE_PRUNED = 4,
};

static u8 roles_of(struct ftrace_calls *calls, u64 address)
{
	const struct ftrace_options *options = calls->options;

	if (!options->roots.len && !options->pruned.len)
		return 0;

	const struct ftrace_function *function = ftrace_symbols__find(calls->symbols, address);

	if (function->index >= calls->roles.len)
		vec__resize(&calls->roles, function->index + 1UL);

	u8 *roles = &calls->roles.items[function->index];

	if (!*roles)
		*roles = ROLE_IS_KNOWN |
			 (function_patterns__match(&options->roots, function->name,
						   function->module) ?
				  ROLE_ROOT :
				  0) |
			 (function_patterns__match(&options->pruned, function->name,
						   function->module) ?
				  ROLE_PRUNED :
				  0);
	return *roles;
}

/* The call that @record enters or leaves, as one that the task's innermost open call makes. */
static struct open_call describe(struct ftrace_calls *calls, const struct ftrace_task *task,
				 const struct ftrace_record *record)
{
	const struct ftrace_options *options = calls->options;
	struct open_call call = { ftrace_record__number(record, CALL_ADDRESS), record->context.time,
				  task->off_cpu,
				  .depth = (s32)ftrace_record__number(record, CALL_DEPTH) };
	struct open_call outer = { .in_root = !options->roots.len };
	u8 roles = roles_of(calls, call.address);

	if (task->calls.len)
		outer = *vec__last(&task->calls);
	/* After a loss, only the kernel knows how many calls are open. */
	else if (calls->gap_end && outer.in_root)
		outer.inner = (u32)max(call.depth, 0);
	call.in_root = outer.in_root || roles & ROLE_ROOT;
	call.is_pruned = outer.is_pruned || roles & ROLE_PRUNED;
	call.is_shown = call.in_root && !call.is_pruned &&
			!(options->graph.no_irqs && record->context.flags & FTRACE_HARDIRQ) &&
			!(options->graph.depth && outer.inner >= options->graph.depth);
	call.inner = outer.inner + call.is_shown;
	return call;
}

/* Those from this depth on have returned unseen, as on a CPU that is not traced. */
static void drop_calls_from(struct ftrace_task *task, s64 depth)
{
	while (task->calls.len && vec__last(&task->calls)->depth >= depth)
		task->calls.len--;
}

static bool add_entry(struct ftrace_calls *calls, struct ftrace_task *task,
		      const struct ftrace_record *record, struct ftrace_call *call)
{
	drop_calls_from(task, (s32)ftrace_record__number(record, CALL_DEPTH));

	const struct open_call *open = vec__push(&task->calls, describe(calls, task, record));

	*call = (struct ftrace_call){ open->address, .level = open->inner - 1 };
	calls->entered += open->is_shown;
	return open->is_shown;
}

/* The kernel's count includes earlier runs. One of this run is first seen at the deepest call. */
static void note_overrun(struct ftrace_calls *calls, struct ftrace_task *task,
			 const struct ftrace_record *record, s64 depth)
{
	u32 overrun = (u32)ftrace_record__number(record, RETURN_OVERRUN);

	if (overrun > task->overrun && depth >= LEAST_DEPTH_LIMIT - 1)
		calls->too_deep += overrun - task->overrun;
	task->overrun = overrun;
}

/* Without a loss it is no call of this run, but one that an earlier tracer saw begin. */
static bool add_lone_return(struct ftrace_calls *calls, const struct ftrace_task *task,
			    const struct ftrace_record *record, struct ftrace_call *call)
{
	struct open_call lost = describe(calls, task, record);
	u64 start = ftrace_record__number(record, RETURN_START),
	    end = ftrace_record__number(record, RETURN_END);

	*call = (struct ftrace_call){ lost.address, lost.inner - 1,
				      .duration = end - min(start, end) };
	return calls->gap_end && lost.is_shown && !calls->options->graph.on_cpu_only;
}

static bool add_return(struct ftrace_calls *calls, struct ftrace_task *task,
		       const struct ftrace_record *record, struct ftrace_call *call)
{
	s64 depth = (s32)ftrace_record__number(record, CALL_DEPTH);

	note_overrun(calls, task, record, depth);
	drop_calls_from(task, depth + 1);

	struct open_call open = task->calls.len ? *vec__last(&task->calls) : (struct open_call){};

	drop_calls_from(task, depth);
	if (open.depth != depth || open.address != ftrace_record__number(record, CALL_ADDRESS))
		return add_lone_return(calls, task, record, call);

	u64 elapsed = record->context.time - min(open.start, record->context.time);

	*call = (struct ftrace_call){ open.address, open.inner - 1,
				      elapsed - min(task->off_cpu - open.off_cpu, elapsed),
				      open.start >= calls->gap_end };
	calls->whole += open.is_shown && call->is_whole;
	calls->broken += open.is_shown && !call->is_whole;
	return open.is_shown;
}

bool ftrace_calls__add(struct ftrace_calls *calls, const struct ftrace_record *record,
		       struct ftrace_call *call)
{
	struct ftrace_task *task =
		ftrace_tasks__get(calls->tasks, record->context.pid, record->context.cpu);
	u64 threshold = calls->options->graph.threshold;

	if (record->kind == FTRACE_ENTRY)
		return add_entry(calls, task, record, call) && !threshold;
	return add_return(calls, task, record, call) && call->duration >= threshold;
}

void ftrace_calls__note_loss(struct ftrace_calls *calls, const struct raw_record *loss)
{
	calls->gap_end = max(calls->gap_end, loss->gap_end);
	hashmap__for_each(entry, &calls->tasks->by_key) {
		struct ftrace_task *task = entry->pointer;

		while (task->calls.len)
			calls->broken += task->calls.items[--task->calls.len].is_shown;
	}
}

void ftrace_calls__free(struct ftrace_calls *calls)
{
	vec__free(&calls->roles);
}
