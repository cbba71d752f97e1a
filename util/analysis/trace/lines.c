// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/trace/lines.h"

#include "analysis/trace/faults.h"
#include "syscall/arguments.h"

#define RESULT_COLUMN 70
#define STACK_INDENT 39

/* With three decimals, in @width columns. */
static void print_milliseconds(u64 nanoseconds, size_t width, struct buf *out)
{
	u64 microseconds = (nanoseconds + 500) / 1000;

	buf__decimal(out, (s64)(microseconds / 1000), width - strlen(".000"), ' ');
	buf__putc(out, '.');
	buf__decimal(out, (s64)(microseconds % 1000), 3, '0');
}

static void print_time(struct trace_lines *lines, u64 time)
{
	print_milliseconds(lines->options->full_times ? time : time - min(time, lines->first_time),
			   10, &lines->out);
}

static void print_thread(struct trace_lines *lines, const char *comm, s32 tid)
{
	struct buf *out = &lines->out;

	if (!lines->options->hides_comm) {
		buf__puts(out, comm);
		buf__putc(out, '/');
	}
	buf__decimal(out, tid, 0, ' ');
	buf__putc(out, ' ');
}

static void print_start(struct trace_lines *lines, const struct traced_task *task)
{
	const struct call *call = &task->call;
	struct buf *out = &lines->out;

	if (call->has_entry)
		print_time(lines, call->start);
	else
		buf__puts(out, "         ?");
	if (call__is_timed(call)) {
		buf__puts(out, " (");
		print_milliseconds(call->end - call->start, 6, out);
		buf__puts(out, " ms): ");
	} else {
		buf__puts(out, " (         ): ");
	}
	print_thread(lines, task->comm, task->tid);
}

/* All up to the result. */
static void print_invocation(struct trace_lines *lines, const struct traced_task *task)
{
	const struct call *call = &task->call;
	bool is_continued = task->entry_is_printed || !call->has_values;
	struct buf *out = &lines->out;

	print_start(lines, task);

	size_t start = out->len;

	buf__puts(out, is_continued ? " ... [continued]: " : "");
	buf__puts(out, call->syscall->name);
	buf__putc(out, '(');
	if (is_continued) {
		buf__putc(out, ')');
	} else {
		call__print_arguments(call, out);
		lines->has_lacked_string |= call__lacks_string(call);
	}
	buf__putc(out, ')');
	buf__fill(out, ' ', RESULT_COLUMN - min(out->len - start, RESULT_COLUMN - 1));
}

static void print_entry(struct trace_lines *lines, struct traced_task *task)
{
	print_invocation(lines, task);
	buf__puts(&lines->out, "...\n");
	task->entry_is_printed = true;
}

/* A string that the entry could not read comes with the exit, so such a call is not split. */
void trace_lines__print_entries(struct trace_lines *lines, u64 time)
{
	size_t kept = 0;

	vec__for_each(task, &lines->unprinted) {
		if ((*task)->call.start < time && !call__lacks_string(&(*task)->call))
			print_entry(lines, *task);
		else
			lines->unprinted.items[kept++] = *task;
	}
	lines->unprinted.len = kept;
}

void trace_lines__enter(struct trace_lines *lines, struct traced_task *task)
{
	/* With these, it is not known before its return whether a call is shown. */
	if (!lines->options->only_failures && !lines->options->has_min_duration &&
	    !lines->options->min_stack && !lines->slices)
		vec__push(&lines->unprinted, task);
}

void trace_lines__skip_call(struct trace_lines *lines, struct traced_task *task)
{
	size_t kept = 0;

	vec__for_each(other, &lines->unprinted)
		if (*other != task)
			lines->unprinted.items[kept++] = *other;
	lines->unprinted.len = kept;
}

static void print_stack(struct trace_lines *lines, const struct hit *hit)
{
	if (!event__has_stack(hit->sample.event))
		return;

	const u32_vec *stack = hit__stack(hit__locate(hit));
	struct buf *out = &lines->out;

	for (size_t i = 0; i < min(stack->len, lines->options->max_stack); i++) {
		const struct location *location =
			locations__resolve(&lines->session->locations, stack->items[i]);

		buf__fill(out, ' ', STACK_INDENT);
		if (location->name)
			buf__puts(out, location->name);
		else
			buf__printf(out, "[%#" PRIx64 "]", location->address);
		buf__puts(out, " (");
		buf__text(out, location->is_inlined ? "inlined" : location->dso->key.path);
		buf__puts(out, ")\n");
	}
}

static void add_slice(struct trace_lines *lines, const struct traced_task *task, u64 end,
		      const struct hit *exit)
{
	lines->has_lacked_string |= task->call.has_values && call__lacks_string(&task->call);
	trace_slices__add_call(lines->slices, task, end, exit);
}

void trace_lines__print_call(struct trace_lines *lines, struct traced_task *task,
			     const struct hit *exit)
{
	const struct call *call = &task->call;

	lines->count++;
	if (lines->slices) {
		add_slice(lines, task, call->end, exit);
		return;
	}
	trace_lines__skip_call(lines, task);
	trace_lines__print_entries(lines, task->entry_is_printed || !call->has_entry ? call->end :
										       call->start);
	print_invocation(lines, task);
	buf__puts(&lines->out, "= ");
	call__print_result(call, &lines->out);
	buf__putc(&lines->out, '\n');
	if (exit)
		print_stack(lines, exit);
}

void trace_lines__print_unfinished(struct trace_lines *lines, struct traced_task *task, u64 end)
{
	if (lines->slices) {
		add_slice(lines, task, end, NULL);
		return;
	}
	trace_lines__skip_call(lines, task);
	if (task->entry_is_printed)
		return;
	trace_lines__print_entries(lines, task->call.start);
	print_entry(lines, task);
}

static void print_fields(struct tracing *tracing, const struct tracepoint *tracepoint,
			 struct cursor raw, struct buf *out)
{
	AUTO_VEC string_vec names = {};

	tracepoint__field_names(tracepoint, &names);
	vec__for_each(name, &names) {
		buf__puts(out, name == names.items ? "" : ", ");
		buf__text(out, *name);
		buf__puts(out, ": ");
		tracing__print_field(tracing, tracepoint, *name, raw, out);
	}
}

static void describe_hit(struct trace_lines *lines, const struct hit *hit, bool is_fault,
			 struct buf *out)
{
	const struct sample *sample = &hit->sample;
	struct recording *recording = &lines->session->recording;
	const struct tracepoint *tracepoint = recording__tracepoint(recording, sample->event);

	if (is_fault)
		faults__print(lines->session, hit, out);
	else if (tracepoint && lines->options->prints_fields)
		print_fields(recording->tracing, tracepoint, sample->raw, out);
	else if (tracepoint)
		tracing__print(recording->tracing, tracepoint, sample->raw, out);
}

void trace_lines__print_hit(struct trace_lines *lines, const struct hit *hit, bool is_fault)
{
	const struct sample *sample = &hit->sample;
	const char *name = is_fault ? faults__name(sample->event) : sample->event->name;
	struct buf *out = &lines->out;

	lines->count++;
	if (lines->slices) {
		AUTO_BUF struct buf fields = {};

		describe_hit(lines, hit, is_fault, &fields);
		trace_slices__add_hit(lines->slices, hit, name, buf__string(&fields));
		return;
	}
	trace_lines__print_entries(lines, sample->time);
	print_time(lines, sample->time);
	buf__puts(out, is_fault ? " ( 0.000 ms): " : " (         ): ");
	print_thread(lines, hit__comm(hit__locate(hit)), sample->tid);
	buf__text(out, name);
	buf__putc(out, is_fault ? ' ' : '(');
	describe_hit(lines, hit, is_fault, out);
	buf__puts(out, is_fault ? "\n" : ")\n");
	print_stack(lines, hit);
}

void trace_lines__print_sample(struct trace_lines *lines, const struct traced_task *task,
			       const struct sample *sample)
{
	buf__printf(&lines->out, "%22s ", sample->event->name);
	print_milliseconds(sample->time, 10, &lines->out);
	buf__printf(&lines->out, " %s %d/%d [%d]\n", task->comm, sample->pid, sample->tid,
		    sample->cpu);
}

void trace_lines__free(struct trace_lines *lines)
{
	buf__free(&lines->out);
	vec__free(&lines->unprinted);
}
