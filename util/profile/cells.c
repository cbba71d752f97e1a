// SPDX-License-Identifier: GPL-2.0-or-later
#include "profile/cells.h"

#include "base/text.h"
#include "data/thread-state.h"
#include "resolve/source.h"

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

#define SAMPLE_KEY(name, value)                                                                  \
	static u32 name(struct sample_values *values UNUSED, const struct column *column UNUSED, \
			const struct hit *hit)                                                   \
	{                                                                                        \
		return value;                                                                    \
	}

SAMPLE_KEY(sample_comm, hit->thread->comm)
SAMPLE_KEY(sample_tid, threads__task(hit->threads, hit->thread))
SAMPLE_KEY(sample_cpu, hit->sample.cpu)
SAMPLE_KEY(sample_state, sample__thread_state(&hit->sample))
SAMPLE_KEY(sample_pid, threads__task(hit->threads, threads__get(hit->threads, -1, hit->sample.pid)))

static u32 comm_cell(struct cells *cells, u32 comm)
{
	return text_cell(cells, threads__comm(&cells->session->machine.threads, comm));
}

static u32 task_cell(struct cells *cells, u32 id)
{
	const struct threads *threads = &cells->session->machine.threads;
	struct task task = threads->tasks.items[id];

	buf__printf(start_cell(cells, (u32)task.tid, 0), "%7d:%s", task.tid,
		    threads__comm(threads, task.comm));
	return finish_cell(cells);
}

static u32 cpu_cell(struct cells *cells, u32 cpu)
{
	buf__printf(start_cell(cells, cpu, 0), "%.3d", (s32)cpu);
	return finish_cell(cells);
}

static u32 state_cell(struct cells *cells, u32 state)
{
	buf__puts(start_cell(cells, state, 0), thread_state__name(state));
	return finish_cell(cells);
}

static u32 sample_time(struct sample_values *values, const struct column *column UNUSED,
		       const struct hit *hit)
{
	u64 start = hit->sample.time - hit->sample.time % values->quantum;

	return intern__add(&values->texts, &start, sizeof(start));
}

static u32 time_cell(struct cells *cells, u32 id)
{
	u64 start = *(const u64 *)intern__get(&cells->values->texts, id);

	buf__seconds(start_cell(cells, start, 0), start, 0, cells->values->quantum % 1000);
	return finish_cell(cells);
}

static u32 sample_trace(struct sample_values *values, const struct column *column,
			const struct hit *hit)
{
	const struct event *event = hit->sample.event;
	const struct tracepoint *tracepoint =
		recording__tracepoint(&values->session->recording, event);
	struct tracing *tracing = values->session->recording.tracing;
	struct buf *text = &values->scratch;

	text->len = 0;
	if (tracepoint && !column->field)
		tracing__print(tracing, tracepoint, hit->sample.raw, text);
	else if (!tracepoint || (column->event && !strstr(event->name, column->event)) ||
		 !tracing__print_field(tracing, tracepoint, column->field, hit->sample.raw, text))
		buf__puts(text, "N/A");
	return intern__add(&values->texts, text->data, text->len);
}

static u32 trace_cell(struct cells *cells, u32 id)
{
	const char *text = intern__get(&cells->values->texts, id);
	u64 number;

	buf__puts(start_cell(cells, text__to_u64(text, &number) ? number : 0, 0), text);
	return finish_cell(cells);
}

static u32 dso_cell(struct cells *cells, u32 location)
{
	return text_cell(cells, locations__dso(&cells->session->locations, location)->short_name);
}

/* Functions of one name stay apart, but all the inlined copies of one in a binary go together. */
static struct buf *start_function_cell(struct cells *cells, const struct location *location,
				       u64 address)
{
	const char *dso = location->dso->short_name;

	return start_cell(cells, location->name ? 0 : location->address,
			  hash__bytes(dso, strlen(dso)) +
				  (address ?:
					   location->symbol && !location->is_inlined ?
					   location->symbol->start :
					   0));
}

static u32 finish_function_cell(struct cells *cells, u32 id)
{
	if (locations__get(&cells->session->locations, id)->is_inlined)
		buf__puts(&cells->scratch, " (inlined)");
	return finish_cell(cells);
}

/* Like printf's "%#.16x", which is too slow for a binary with no symbols. */
static void add_address(struct buf *text, u64 address)
{
	buf__puts(text, address ? "0x" : "");
	buf__fill(text, '0', __builtin_clzll(address | 1) / 4);
	buf__hex(text, address, 0);
}

static u32 symbol_cell(struct cells *cells, u32 id)
{
	const struct location *location = locations__resolve(&cells->session->locations, id);
	struct buf *text = start_function_cell(cells, location, 0);

	buf__add(text, (char[]){ '[', location->dso->level, ']', ' ' }, 4);
	if (location->name)
		buf__puts(text, location->name);
	else
		add_address(text, location->address);
	if (cells->next_is_new)
		return intern__append(&cells->table, text->data, text->len);
	return finish_function_cell(cells, id);
}

u32 cells__function(struct cells *cells, u32 id, bool by_address)
{
	struct locations *locations = &cells->session->locations;
	bool has_line = by_address && locations__source(locations, id).file;
	const struct location *location = locations__resolve(locations, id);
	struct buf *text = start_function_cell(cells, location, by_address ? location->address : 0);

	if (location->name)
		buf__puts(text, location->name);
	else
		buf__printf(text, "%#" PRIx64, location->address);
	if (has_line) {
		buf__putc(text, ' ');
		locations__describe_source(locations, id, text);
	} else if (by_address && location->name) {
		buf__printf(text, " +%" PRIu64, location->offset);
	}
	return finish_function_cell(cells, id);
}

static u32 line_cell(struct cells *cells, u32 id)
{
	locations__describe_source(&cells->session->locations, id, start_cell(cells, 0, 0));
	return finish_cell(cells);
}

static u32 file_cell(struct cells *cells, u32 id)
{
	locations__describe_file(&cells->session->locations, id, start_cell(cells, 0, 0));
	return finish_cell(cells);
}

#define NEEDS_TASK .field = PERF_SAMPLE_TID, .field_description = "task to sort by"

const struct column_type column_types[] = {
	{ "overhead", NULL, "Overhead", .metric = METRIC_OVERHEAD },
	{ "overhead_children", NULL, "Children", .metric = METRIC_CHILDREN },
	{ "overhead_sys", NULL, "sys", .metric = METRIC_KERNEL },
	{ "overhead_us", NULL, "usr", .metric = METRIC_USER },
	{ "sample", "samples", "Samples", .metric = METRIC_SAMPLES },
	{ "period", NULL, "Period", .metric = METRIC_PERIOD },
	{ "comm", NULL, "Command", .of_sample = sample_comm, .of_value = comm_cell,
	  .value_kind = VALUE_OF_COMM, NEEDS_TASK },
	{ "pid", NULL, "    Pid:Command", .of_sample = sample_tid, .of_value = task_cell,
	  .value_kind = VALUE_OF_TASK, NEEDS_TASK },
	{ "tid", NULL, "    Tid:Command", .of_sample = sample_tid, .of_value = task_cell,
	  .value_kind = VALUE_OF_TASK, NEEDS_TASK },
	{ "tgid", NULL, "   Tgid:Command", .of_sample = sample_pid, .of_value = task_cell,
	  .value_kind = VALUE_OF_TASK, NEEDS_TASK },
	{ "cpu", NULL, "CPU", .of_sample = sample_cpu, .of_value = cpu_cell,
	  .field = PERF_SAMPLE_CPU,
	  .field_description = "CPU to sort by. Record with -a, -C or -R." },
	{ "state", NULL, "State", .of_sample = sample_state, .of_value = state_cell },
	{ "time", NULL, "Time", .of_sample = sample_time, .of_value = time_cell,
	  .value_kind = VALUE_OF_TEXT, .field = PERF_SAMPLE_TIME,
	  .field_description = "time to sort by" },
	{ "trace", NULL, "Trace output", .of_sample = sample_trace, .of_value = trace_cell,
	  .value_kind = VALUE_OF_TEXT },
	{ "dso", NULL, "Shared Object", .of_location = dso_cell },
	{ "symbol", "sym", "Symbol", .of_location = symbol_cell },
	{ "srcline", NULL, "Source:Line", .of_location = line_cell, .reads_lines = true },
	{ "srcfile", NULL, "Source File", .of_location = file_cell, .reads_lines = true },
	{},
};

const struct column_type field_column_type = { .of_sample = sample_trace,
					       .of_value = trace_cell,
					       .value_kind = VALUE_OF_TEXT };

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
	buf__free(&cells->scratch);
}
