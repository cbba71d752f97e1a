// SPDX-License-Identifier: GPL-2.0-or-later
/* What each kind of column shows. */
#include "report/columns.h"

#include "base/text.h"

static struct buf *start_cell(struct cells *cells, u64 number, u64 identity)
{
	cells->scratch.len = 0;
	buf__u64(&cells->scratch, number);
	buf__u64(&cells->scratch, identity);
	return &cells->scratch;
}

static u32 finish_cell(struct cells *cells)
{
	return intern__add(&cells->table, cells->scratch.data, cells->scratch.len);
}

static u32 text_cell(struct cells *cells, const char *text)
{
	buf__text(start_cell(cells, 0, 0), text);
	return finish_cell(cells);
}

#define SAMPLE_KEY(name, value)                                                         \
	static u32 name(struct cells *cells UNUSED, const struct column *column UNUSED, \
			const struct hit *hit)                                          \
	{                                                                               \
		return value;                                                           \
	}

SAMPLE_KEY(sample_comm, hit->thread->comm)
SAMPLE_KEY(sample_tid, hit->sample.tid)
SAMPLE_KEY(sample_pid, hit->sample.pid)
SAMPLE_KEY(sample_cpu, hit->sample.cpu)

static u32 comm_cell(struct cells *cells, u32 comm)
{
	return text_cell(cells, threads__comm(&cells->session->machine.threads, comm));
}

static u32 task_cell(struct cells *cells, u32 tid)
{
	struct threads *threads = &cells->session->machine.threads;
	const char *comm = threads__comm(threads, threads__get(threads, -1, (s32)tid)->comm);

	buf__printf(start_cell(cells, tid, 0), "%7d:%s", (s32)tid, comm);
	return finish_cell(cells);
}

static u32 cpu_cell(struct cells *cells, u32 cpu)
{
	buf__printf(start_cell(cells, cpu, 0), "%.3d", (s32)cpu);
	return finish_cell(cells);
}

static u32 sample_trace(struct cells *cells, const struct column *column, const struct hit *hit)
{
	const struct event *event = hit->sample.event;
	const struct tracepoint *tracepoint =
		recording__tracepoint(&cells->session->recording, event);
	struct tracing *tracing = cells->session->recording.tracing;
	struct buf *text = &cells->scratch;

	text->len = 0;
	if (tracepoint && !column->field)
		tracing__print(tracing, tracepoint, hit->sample.raw, text);
	else if (!tracepoint || (column->event && !strstr(event->name, column->event)) ||
		 !tracing__print_field(tracing, tracepoint, column->field, hit->sample.raw, text))
		buf__puts(text, "N/A");
	return intern__add(&cells->texts, text->data, text->len);
}

static u32 trace_cell(struct cells *cells, u32 id)
{
	const char *text = intern__get(&cells->texts, id);
	u64 number;

	buf__puts(start_cell(cells, text__to_u64(text, &number) ? number : 0, 0), text);
	return finish_cell(cells);
}

static u32 dso_cell(struct cells *cells, u32 location)
{
	return text_cell(cells, cells->session->locations.all.items[location].dso->short_name);
}

/* Functions of one name stay apart, and so do addresses without a name. */
static struct buf *start_function_cell(struct cells *cells, const struct location *location)
{
	const char *dso = location->dso->short_name;

	return start_cell(cells, 0,
			  hash__bytes(dso, strlen(dso)) +
				  (location->symbol ? location->symbol->start : 0));
}

static u32 symbol_cell(struct cells *cells, u32 id)
{
	const struct location *location = locations__resolve(&cells->session->locations, id);
	struct buf *text = start_function_cell(cells, location);

	buf__add(text, (char[]){ '[', location->dso->level, ']', ' ' }, 4);
	if (location->name)
		buf__puts(text, location->name);
	else
		buf__printf(text, "%#.16" PRIx64, location->address);
	return finish_cell(cells);
}

u32 cells__function(struct cells *cells, u32 id)
{
	const struct location *location = locations__resolve(&cells->session->locations, id);
	struct buf *text = start_function_cell(cells, location);

	if (location->name)
		buf__puts(text, location->name);
	else
		buf__printf(text, "%#" PRIx64, location->address);
	return finish_cell(cells);
}

const struct column_type column_types[] = {
	{ "overhead", NULL, "Overhead", .metric = METRIC_OVERHEAD },
	{ "overhead_children", NULL, "Children", .metric = METRIC_CHILDREN },
	{ "overhead_sys", NULL, "sys", .metric = METRIC_KERNEL },
	{ "overhead_us", NULL, "usr", .metric = METRIC_USER },
	{ "sample", "samples", "Samples", .metric = METRIC_SAMPLES },
	{ "period", NULL, "Period", .metric = METRIC_PERIOD },
	{ "comm", NULL, "Command", .of_sample = sample_comm, .of_value = comm_cell },
	{ "pid", NULL, "    Pid:Command", .of_sample = sample_tid, .of_value = task_cell },
	{ "tid", NULL, "    Tid:Command", .of_sample = sample_tid, .of_value = task_cell },
	{ "tgid", NULL, "   Tgid:Command", .of_sample = sample_pid, .of_value = task_cell },
	{ "cpu", NULL, "CPU", .of_sample = sample_cpu, .of_value = cpu_cell },
	{ "trace", NULL, "Trace output", .of_sample = sample_trace, .of_value = trace_cell },
	{ "dso", NULL, "Shared Object", .of_location = dso_cell },
	{ "symbol", "sym", "Symbol", .of_location = symbol_cell },
	{},
};

const struct column_type field_column_type = { .of_sample = sample_trace, .of_value = trace_cell };

int cells__compare(const struct cells *cells, u32 a_id, u32 b_id)
{
	const struct cell *a = cells__get(cells, a_id), *b = cells__get(cells, b_id);

	if (a == b)
		return 0;
	return compare(a->number, b->number)	?:
		       strcmp(a->text, b->text) ?:
						  compare(a->identity, b->identity);
}

void cells__free(struct cells *cells)
{
	intern__free(&cells->table);
	intern__free(&cells->texts);
	buf__free(&cells->scratch);
}
