// SPDX-License-Identifier: GPL-2.0-or-later
#include "ftrace/layout.h"

#include <stdio.h>

#define TASK_WIDTH 14
#define SHORT_COMM_LENGTH 7
#define DURATION_WIDTH 8 /* of its digits and its point */
#define MAX_ERRNO 4095
#define RULE " ------------------------------------------\n"

void ftrace_layout__header(const struct ftrace_layout *layout)
{
	const struct ftrace_options *options = layout->options;

	buf__printf(layout->out, "# tracer: %s\n#\n", TRACER_NAMES[options->tracer]);
	if (options->tracer == TRACER_FUNCTION && options->irq_info)
		buf__puts(layout->out, "#           TASK-PID     CPU#  FLAGS  TIMESTAMP  FUNCTION\n"
				       "#              | |         |   |||||     |         |\n");
	else if (options->tracer == TRACER_FUNCTION)
		buf__puts(layout->out, "#           TASK-PID     CPU#     TIMESTAMP  FUNCTION\n"
				       "#              | |         |         |         |\n");
	else if (!options->graph.verbose)
		buf__puts(layout->out, "# CPU  DURATION                  FUNCTION CALLS\n"
				       "# |     |   |                     |   |   |   |\n");
}

void ftrace_layout__loss(const struct ftrace_layout *layout, const struct raw_record *loss)
{
	if (loss->lost)
		buf__printf(layout->out, "CPU:%d [LOST %" PRIu64 " EVENTS]\n", loss->cpu,
			    loss->lost);
	else
		buf__printf(layout->out, "CPU:%d [LOST EVENTS]\n", loss->cpu);
}

/* One of four letters, by which of two flags are set. */
static char letter_for(u8 flags, u8 first, u8 second, const char *letters)
{
	return letters[!!(flags & first) + 2 * !!(flags & second)];
}

static void put_flags(const struct ftrace_context *context, struct buf *out)
{
	static const char digits[] = ".123456789abcdef";
	u8 flags = context->flags;

	buf__putc(out, letter_for(flags, FTRACE_IRQS_OFF, FTRACE_BH_OFF, ".dbD"));
	buf__putc(out, letter_for(flags, FTRACE_NEED_RESCHED, FTRACE_PREEMPT_RESCHED,
				  flags & FTRACE_LAZY_RESCHED ? "lbLB" : ".npN"));
	buf__putc(out, letter_for(flags, FTRACE_HARDIRQ, FTRACE_SOFTIRQ,
				  flags & FTRACE_NMI ? "zZzZ" : ".hsH"));
	buf__putc(out, digits[context->preempt_count & 0xf]);
	buf__putc(out, digits[context->preempt_count >> 4]);
}

void ftrace_layout__context(const struct ftrace_layout *layout,
			    const struct ftrace_context *context, const char *comm)
{
	struct buf *out = layout->out;

	buf__fill(out, ' ', FTRACE_COMM_SIZE - strlen(comm));
	buf__text(out, comm);
	buf__printf(out, "-%-7d [%03d] ", context->pid, context->cpu);
	if (layout->options->irq_info)
		put_flags(context, out);
	buf__putc(out, ' ');
	buf__seconds(out, context->time, 5, false);
	buf__puts(out, ": ");
}

static void put_cpu(const struct ftrace_layout *layout, int cpu)
{
	size_t width = 1;

	for (int last = *vec__last(&layout->options->target.online); last >= 10; last /= 10)
		width++;
	buf__putc(layout->out, ' ');
	buf__decimal(layout->out, cpu, width, ' ');
	buf__puts(layout->out, ") ");
}

static void put_task(const struct graph_line *line, struct buf *out)
{
	char text[SHORT_COMM_LENGTH + sizeof("--2147483648")];
	int length = snprintf(text, sizeof(text), "%.*s-%d", SHORT_COMM_LENGTH, line->comm,
			      line->context.pid);
	size_t spaces = max(TASK_WIDTH - length, 0);

	buf__fill(out, ' ', spaces / 2);
	buf__text(out, text);
	buf__fill(out, ' ', spaces - spaces / 2);
}

/* A mark for the order of magnitude, then microseconds with as many decimals as fit. */
static void put_duration(u64 duration, struct buf *out)
{
	static const char marks[] = " +!#*@$";
	size_t magnitude = 0;

	for (u64 limit = 10000; marks[magnitude + 1] && duration > limit; limit *= 10)
		magnitude++;
	buf__putc(out, marks[magnitude]);
	buf__putc(out, ' ');

	size_t start = out->len;

	buf__decimal(out, (s64)(duration / 1000), 0, ' ');
	if (out->len - start < DURATION_WIDTH - 1) {
		buf__putc(out, '.');
		buf__decimal(out, (s64)(duration % 1000), 3, '0');
		out->len = min(out->len, start + DURATION_WIDTH);
	}

	size_t width = out->len - start;

	buf__puts(out, " us ");
	buf__fill(out, ' ', DURATION_WIDTH - min(width, DURATION_WIDTH));
}

/* An errno, as an int or as a long, is in decimal. */
static void put_value(const struct graph_options *graph, u64 value, struct buf *out)
{
	s64 number = value >> 32 ? (s64)value : (s32)value;

	if (!graph->retval_hex && number < 0 && number >= -MAX_ERRNO)
		buf__printf(out, "= %" PRId64, number);
	else
		buf__printf(out, "= 0x%" PRIx64, value);
}

static void put_comment(const struct graph_options *graph, const struct graph_line *line,
			struct buf *out)
{
	bool has_value = line->kind != LINE_OPENING && (graph->retval || graph->retval_hex);
	bool has_name = line->kind == LINE_CLOSING &&
			(graph->tail || graph->threshold || has_value || !line->call.is_whole);

	if (!has_name && !has_value)
		return;
	buf__puts(out, " /* ");
	if (has_name)
		buf__puts(out, line->function->title);
	if (has_name && has_value)
		buf__putc(out, ' ');
	if (has_value)
		put_value(graph, line->value, out);
	buf__puts(out, " */");
}

void ftrace_layout__graph_line(const struct ftrace_layout *layout, const struct graph_line *line)
{
	const struct graph_options *graph = &layout->options->graph;
	struct buf *out = layout->out;

	if (graph->verbose) {
		buf__seconds(out, line->context.time, 5, false);
		buf__puts(out, " |  ");
	}
	put_cpu(layout, line->context.cpu);
	if (graph->verbose) {
		put_task(line, out);
		buf__puts(out, " |  ");
		put_flags(&line->context, out);
		buf__puts(out, " | ");
	}
	if (line->kind == LINE_OPENING)
		buf__fill(out, ' ', strlen("+ ") + DURATION_WIDTH + strlen(" us "));
	else
		put_duration(line->call.duration, out);
	buf__putc(out, '|');
	buf__fill(out, ' ', 2 * (line->call.level + 1UL));
	if (line->kind != LINE_CLOSING)
		buf__puts(out, line->function->title);
	buf__puts(out, line->kind == LINE_OPENING ? "() {" : line->kind == LINE_LEAF ? "();" : "}");
	put_comment(graph, line, out);
	buf__putc(out, '\n');
}

void ftrace_layout__task_change(const struct ftrace_layout *layout, const struct graph_line *before,
				const struct graph_line *after)
{
	buf__puts(layout->out, RULE);
	put_cpu(layout, after->context.cpu);
	put_task(before, layout->out);
	buf__puts(layout->out, " => ");
	put_task(after, layout->out);
	buf__puts(layout->out, "\n" RULE "\n");
}
