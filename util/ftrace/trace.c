// SPDX-License-Identifier: GPL-2.0-or-later
#include "ftrace/trace.h"

#include "ftrace/layout.h"
#include "ftrace/session.h"
#include "io/log.h"
#include "output/live-output.h"

#define SEND_SIZE (1 << 16)
/* An entry waits this long for a return that would make one line of the two. */
#define LEAF_WAIT_NS 500000000ULL

struct printer {
	struct ftrace_session *session;
	struct ftrace_layout layout;
	struct buf out;
	struct live_output output;
	struct event_handler *on_output;
	struct hashmap waiting;	       /* a struct graph_line, by task */
	VEC(struct graph_line) latest; /* by CPU */
	bool has_seen_call;
};

static struct error *send_text(struct printer *printer)
{
	TRY(live_output__send(&printer->output, &printer->out));
	event_handler__set_fd(printer->on_output, backlog__waiting_fd(&printer->output.backlog));
	return NULL;
}

static struct error *send_if_full(struct printer *printer)
{
	return printer->out.len >= SEND_SIZE ? send_text(printer) : NULL;
}

static struct error *send_backlog(void *backlog)
{
	return backlog__send(backlog);
}

static void print_line(struct printer *printer, const struct graph_line *line)
{
	size_t cpu = line->context.cpu;

	if (cpu >= printer->latest.len)
		vec__resize(&printer->latest, cpu + 1);

	struct graph_line *latest = &printer->latest.items[cpu];

	if (latest->function && latest->context.pid != line->context.pid)
		ftrace_layout__task_change(&printer->layout, latest, line);
	*latest = *line;
	ftrace_layout__graph_line(&printer->layout, line);
}

static struct graph_line *take_waiting(struct printer *printer,
				       const struct ftrace_context *context)
{
	u64 key = ftrace_task_key(context->pid, context->cpu);
	struct graph_line *line = hashmap__get_pointer(&printer->waiting, key);

	hashmap__remove(&printer->waiting, key);
	return line;
}

static int compare_times(const void *a, const void *b)
{
	return compare(((const struct graph_line *)a)->context.time,
		       ((const struct graph_line *)b)->context.time);
}

static void print_waiting(struct printer *printer, u64 until)
{
	AUTO_VEC VEC(struct graph_line) due = {};

	hashmap__for_each(entry, &printer->waiting)
		if (((struct graph_line *)entry->pointer)->context.time <= until)
			vec__push(&due, *(struct graph_line *)entry->pointer);
	vec__sort(&due, compare_times);
	vec__for_each(line, &due) {
		free(take_waiting(printer, &line->context));
		print_line(printer, line);
	}
}

static struct error *on_call(void *state, const struct ftrace_record *record,
			     const struct ftrace_call *call)
{
	struct printer *printer = state;
	const struct ftrace_context *context = &record->context;
	bool is_entry = record->kind == FTRACE_ENTRY;
	AUTO_FREE struct graph_line *waiting = take_waiting(printer, context);
	struct graph_line line = {
		is_entry ? LINE_OPENING : LINE_CLOSING, *context,
		.function = ftrace_symbols__find(&printer->session->symbols, call->address),
		.call = *call, .value = is_entry ? 0 : ftrace_record__number(record, RETURN_VALUE)
	};

	printer->has_seen_call = true;
	memcpy(line.comm, ftrace_tasks__comm(&printer->session->tasks, context->pid, context->cpu),
	       sizeof(line.comm));
	if (waiting && !is_entry && waiting->call.address == call->address &&
	    waiting->call.level == call->level) {
		line.kind = LINE_LEAF;
		line.context = waiting->context;
	} else if (waiting) {
		print_line(printer, waiting);
	}
	if (is_entry)
		hashmap__set_pointer(
			&printer->waiting, ftrace_task_key(context->pid, context->cpu),
			memcpy(take(waiting) ?: xmalloc(sizeof(line)), &line, sizeof(line)));
	else
		print_line(printer, &line);
	return send_if_full(printer);
}

static void print_context(struct printer *printer, const struct ftrace_context *context)
{
	ftrace_layout__context(
		&printer->layout, context,
		ftrace_tasks__comm(&printer->session->tasks, context->pid, context->cpu));
}

/* A call may be the last instruction of its function. */
static const char *caller_name(struct printer *printer, u64 return_address)
{
	const struct ftrace_function *function =
		ftrace_symbols__find(&printer->session->symbols, return_address - 1);

	return function->name;
}

static void print_function(struct printer *printer, const struct ftrace_record *record)
{
	print_context(printer, &record->context);
	buf__printf(&printer->out, "%s <-%s\n",
		    ftrace_symbols__find(&printer->session->symbols,
					 ftrace_record__number(record, FUNCTION_ADDRESS))
			    ->name,
		    caller_name(printer, ftrace_record__number(record, FUNCTION_CALLER)));
}

/* The stack may be longer than its field says, and starts in ftrace's own code, which has no name.
 */
static void print_stack(struct printer *printer, const struct ftrace_record *record)
{
	struct cursor callers = record->raw->bytes;
	bool has_started = false;

	cursor__bytes(&callers, record->fields[STACK_CALLERS]->offset);
	print_context(printer, &record->context);
	buf__puts(&printer->out, "<stack trace>\n");
	for (u64 left = ftrace_record__number(record, STACK_SIZE); left && callers.left; left--) {
		const char *name = caller_name(printer, cursor__number(&callers, sizeof(long)));

		has_started |= !starts_with(name, "0x") && !streq(name, "ftrace_trampoline");
		if (has_started)
			buf__printf(&printer->out, " => %s\n", name);
	}
}

static struct error *on_record(void *state, const struct ftrace_record *record)
{
	struct printer *printer = state;

	if (record->kind == FTRACE_FUNCTION) {
		printer->has_seen_call = true;
		print_function(printer, record);
	} else if (record->kind == FTRACE_STACK) {
		print_stack(printer, record);
	} else if (record->kind == FTRACE_LOSS) {
		print_waiting(printer, UINT64_MAX);
		ftrace_layout__loss(&printer->layout, record->raw);
	}
	return send_if_full(printer);
}

static struct error *on_progress(void *state, u64 time)
{
	print_waiting(state, time - min(time, LEAF_WAIT_NS));
	return send_text(state);
}

static void printer__free(struct printer *printer)
{
	hashmap__for_each(entry, &printer->waiting)
		free(entry->pointer);
	hashmap__free(&printer->waiting);
	vec__free(&printer->latest);
	live_output__close(&printer->output);
	buf__free(&printer->out);
}

struct error *ftrace_trace__run(struct ftrace_options *options)
{
	AUTO_FTRACE_SESSION struct ftrace_session session = { options, .needs_symbols = true,
							      .needs_comms = true };
	GUARD(printer__free)
	struct printer printer = { &session, .layout = { options, &printer.out } };

	TRY(ftrace_session__open(&session));
	TRY(live_output__open(&printer.output, NULL));
	printer.on_output = event_loop__add_fd(&session.run.loop, -1, POLLOUT, send_backlog,
					       &printer.output.backlog);
	ftrace_layout__header(&printer.layout);
	TRY(ftrace_session__run(
		&session, &(struct ftrace_consumer){ &printer, on_call, on_record, on_progress }));
	TRY(backlog__flush(&printer.output.backlog));
	if (session.is_on && !printer.has_seen_call)
		log__warn("the target made no call that the options let through");
	return ftrace_session__finish(&session);
}
