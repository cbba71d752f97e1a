// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/sched/timehist-lines.h"

#include "analysis/frames.h"

#define TASK_WIDTH 30
#define TIME_WIDTH 11

const struct task_label *timehist_lines__label(struct timehist_lines *lines,
					       const struct sched_task *task)
{
	struct task_label *label = sched_task__item(task, &lines->labels);

	if (label->comm == task->comm && label->pid == task->pid)
		return label;
	*label = (struct task_label){ task->comm, task->pid, .text = "<idle>" };
	if (task->tid && task->pid > 0 && task->pid != task->tid)
		label->text =
			arena__printf(&lines->arena, "%s[%d/%d]", task->comm, task->tid, task->pid);
	else if (task->tid)
		label->text = arena__printf(&lines->arena, "%s[%d]", task->comm, task->tid);
	label->size = strlen(label->text);
	return label;
}

void timehist__add_milliseconds(struct buf *out, u64 nanoseconds, size_t width)
{
	buf__decimal(out, (s64)(nanoseconds / 1000000), width, ' ');
	buf__putc(out, '.');
	buf__decimal(out, (s64)(nanoseconds % 1000000 / 1000), 3, '0');
}

static void heading_line(struct timehist_lines *lines, size_t line)
{
	static const char *const texts[][7] = {
		{ "           time    cpu", "task name", "prio    ",
		  "  wait time  sch delay   run time", "  pre-mig time", "  state" },
		{ "                      ", "[tid/pid]", "        ",
		  "     (msec)     (msec)     (msec)", "     (msec)", "       " },
		{ "--------------- ------", "------------------------------", "--------",
		  "  ---------  ---------  ---------", "  ---------", "  -----" },
	};
	const struct timehist_options *options = lines->options;
	const char *const *text = texts[line];
	struct rows *rows = lines->rows;

	rows__label(rows, "%s  ", text[0]);
	for (size_t cpu = 0; options->cpu_visual && cpu <= scheduler__cpu_count(lines->scheduler);
	     cpu++)
		rows__label(rows, "%c", line ? " -"[line - 1] : "0123456789abcdef"[cpu % 16]);
	rows__label(rows, "%s%-*s", options->cpu_visual ? "  " : "", TASK_WIDTH, text[1]);
	if (options->priority)
		rows__label(rows, "  %s", text[2]);
	rows__label(rows, "%s%s%s\n", text[3], options->pre_migration ? text[4] : "",
		    options->state ? text[5] : "");
}

void timehist_lines__heading(struct timehist_lines *lines)
{
	for (size_t line = 0; line < 3; line++)
		heading_line(lines, line);
}

/* Up to the end of the task's column. These lines are too many for printf. */
static void start_line(struct timehist_lines *lines, const struct hit *hit, char mark,
		       size_t indent, const struct task_label *label)
{
	struct buf *out = &lines->rows->out;

	buf__seconds(out, hit->sample.time, 8, false);
	buf__puts(out, " [");
	buf__decimal(out, hit->sample.cpu, 4, '0');
	buf__puts(out, "]  ");
	if (lines->options->cpu_visual) {
		buf__fill(out, ' ', hit->sample.cpu);
		buf__putc(out, mark);
		buf__fill(out, ' ', scheduler__cpu_count(lines->scheduler) - hit->sample.cpu + 2);
	}
	buf__fill(out, ' ', indent);
	buf__add(out, label->text, label->size);
	buf__fill(out, ' ', TASK_WIDTH - min(label->size, TASK_WIDTH) + 1);
}

static void start_object(struct rows *rows, const char *type, const struct hit *hit,
			 const struct sched_task *task)
{
	rows__begin_row(rows, NULL);
	json__string(&rows->json, "type", type);
	json__seconds(&rows->json, "time", hit->sample.time);
	json__s64(&rows->json, "cpu", hit->sample.cpu);
	json__string(&rows->json, "comm", task->comm);
	json__s64(&rows->json, "tid", task->tid);
	json__s64(&rows->json, "pid", task->pid);
}

static void add_interval(struct rows *rows, const char *key, u64 length)
{
	if (rows->is_json && interval__is_known(length)) {
		json__u64(&rows->json, key, length);
	} else if (rows->is_json) {
		json__null(&rows->json, key);
	} else if (length == BROKEN) {
		buf__puts(&rows->out, "         - ");
	} else {
		buf__putc(&rows->out, ' ');
		timehist__add_milliseconds(&rows->out, length == NOT_SEEN ? 0 : length, 5);
		buf__putc(&rows->out, ' ');
	}
}

void timehist_lines__stack(struct timehist_lines *lines, const char *prefix, const u32 *frames,
			   size_t depth)
{
	struct locations *locations = &lines->scheduler->analysis->session.locations;
	struct rows *rows = lines->rows;

	if (!depth)
		return;
	rows__begin_table(rows, "stack");
	for (size_t i = 0; i < depth; i++) {
		const char *function = frame__function(locations, frames[i]);

		ROWS_VALUE(rows, NULL, function);
		if (!rows->is_json) {
			buf__puts(&rows->out, i ? " <- " : prefix);
			buf__puts(&rows->out, function);
		}
	}
	rows__end_table(rows);
}

static void add_next(struct timehist_lines *lines, const struct sched_task *next)
{
	struct buf *out = &lines->rows->out;
	size_t end = out->len + 1 + TASK_WIDTH;

	buf__printf(out, " next: %s[%d]", next->comm, next->tid);
	buf__fill(out, ' ', end - min(end, out->len));
}

struct error *timehist_lines__switch(struct timehist_lines *lines,
				     const struct context_switch *change, const u32_vec *stack)
{
	const struct timehist_options *options = lines->options;
	const struct sched_task *task = change->prev;
	struct rows *rows = lines->rows;

	if (rows->is_json) {
		start_object(rows, "switch", change->hit, task);
		json__s64(&rows->json, "priority", change->prev_priority);
		json__string(&rows->json, "state", change->prev_state);
		sched_task__describe(change->next, rows, "next");
	} else {
		start_line(lines, change->hit, task->tid ? 's' : 'i', 0,
			   timehist_lines__label(lines, task));
	}
	if (options->priority)
		rows__label(rows, " %-8d ", change->prev_priority);
	add_interval(rows, "wait_ns", task->wait);
	add_interval(rows, "delay_ns", task->tid ? task->delay : NOT_SEEN);
	add_interval(rows, "run_ns", change->run);
	if (options->pre_migration)
		add_interval(rows, "pre_migration_ns", task->before_migration);
	if (options->state)
		rows__label(rows, " %5c ", task->tid ? *change->prev_state ?: '?' : 'I');
	if (options->next && !rows->is_json)
		add_next(lines, change->next);
	else if (options->wakeups && stack->len)
		rows__label(rows, "  %*s", TASK_WIDTH, "");
	timehist_lines__stack(lines, "   ", stack->items, stack->len);
	return rows__end_row(rows);
}

/* A line about what one task did to another. */
static void start_event(struct timehist_lines *lines, const char *type, const struct hit *hit,
			const struct sched_task *actor, const struct sched_task *task)
{
	static const struct task_label swapper = { .text = "swapper", .size = 7 };
	bool is_wakeup = *type == 'w';
	struct rows *rows = lines->rows;

	if (rows->is_json) {
		start_object(rows, type, hit, actor);
		sched_task__describe(task, rows, "task");
		return;
	}
	start_line(lines, hit, is_wakeup ? ' ' : 'm',
		   !is_wakeup && lines->options->cpu_visual ? 2 : 0,
		   actor->tid ? timehist_lines__label(lines, actor) : &swapper);
	buf__fill(&rows->out, ' ', 3 * TIME_WIDTH + 1);
	buf__puts(&rows->out, is_wakeup ? "awakened: " : "migrated: ");
	buf__puts(&rows->out, timehist_lines__label(lines, task)->text);
}

struct error *timehist_lines__wakeup(struct timehist_lines *lines, const struct wakeup *wakeup)
{
	start_event(lines, "wakeup", wakeup->hit, wakeup->waker, wakeup->task);
	ROWS_VALUE(lines->rows, "in_interrupt", wakeup->in_interrupt);
	return rows__end_row(lines->rows);
}

struct error *timehist_lines__migration(struct timehist_lines *lines,
					const struct migration *migration)
{
	start_event(lines, "migration", migration->hit, migration->mover, migration->task);
	ROWS_CELL(lines->rows, "from_cpu", migration->from, " cpu %d", migration->from);
	ROWS_CELL(lines->rows, "to_cpu", migration->to, " => %d", migration->to);
	return rows__end_row(lines->rows);
}

void timehist_lines__free(struct timehist_lines *lines)
{
	vec__free(&lines->labels);
	arena__free(&lines->arena);
}
