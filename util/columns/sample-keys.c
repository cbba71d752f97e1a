// SPDX-License-Identifier: GPL-2.0-or-later
/* The metrics, and the sort keys that any sample has. */
#include "columns/columns.h"
#include "data/thread-state.h"
#include "resolve/source.h"
#include "series/series.h"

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

static u32 sample_host(struct sample_values *values, const struct column *column UNUSED,
		       const struct hit *hit UNUSED)
{
	return series__host_id(values->session);
}

static u32 sample_recording(struct sample_values *values, const struct column *column UNUSED,
			    const struct hit *hit UNUSED)
{
	return series__file_id(values->session);
}

static u32 host_cell(struct cells *cells, u32 id)
{
	return cells__text(cells, series__host(cells->session, id));
}

static u32 recording_cell(struct cells *cells, u32 id)
{
	return cells__text(cells, series__file(cells->session, id));
}

static u32 comm_cell(struct cells *cells, u32 comm)
{
	return cells__text(cells, threads__comm(&cells->session->machine.threads, comm));
}

static u32 task_cell(struct cells *cells, u32 id)
{
	const struct threads *threads = &cells->session->machine.threads;
	struct task task = threads->tasks.items[id];

	buf__printf(cells__start(cells, (u32)task.tid, 0), "%7d:%s", task.tid,
		    threads__comm(threads, task.comm));
	return cells__finish(cells);
}

static u32 cpu_cell(struct cells *cells, u32 cpu)
{
	buf__printf(cells__start(cells, cpu, 0), "%.3d", (s32)cpu);
	return cells__finish(cells);
}

static u32 state_cell(struct cells *cells, u32 state)
{
	buf__puts(cells__start(cells, state, 0), thread_state__name(state));
	return cells__finish(cells);
}

static u32 sample_time(struct sample_values *values, const struct column *column UNUSED,
		       const struct hit *hit)
{
	u64 start = hit->sample.time - hit->sample.time % values->columns->quantum;

	return intern__add(&values->texts, &start, sizeof(start));
}

static u32 time_cell(struct cells *cells, u32 id)
{
	u64 start = *(const u64 *)intern__get(&cells->values->texts, id);

	buf__seconds(cells__start(cells, start, 0), start, 0,
		     cells->values->columns->quantum % 1000 || cells->values->columns->nanoseconds);
	return cells__finish(cells);
}

static u32 sample_socket(struct sample_values *values, const struct column *column UNUSED,
			 const struct hit *hit)
{
	return hashmap__get(&values->columns->topology.sockets, (u32)hit->sample.cpu) - 1;
}

static u32 add_text(struct sample_values *values, const char *text)
{
	return intern__add(&values->texts, text, strlen(text));
}

static u32 sample_cgroup(struct sample_values *values, const struct column *column UNUSED,
			 const struct hit *hit)
{
	return add_text(values,
			cgroups__path(&values->session->machine.cgroups, hit->sample.cgroup) ?:
				"unknown");
}

static u32 sample_cgroup_id(struct sample_values *values, const struct column *column UNUSED,
			    const struct hit *hit)
{
	struct namespace_id id =
		cgroups__namespace(&values->session->machine.cgroups, hit->sample.tid);

	values->scratch.len = 0;
	buf__printf(&values->scratch, "%" PRIu64 "/0x%" PRIx64, id.device, id.inode);
	return add_text(values, buf__string(&values->scratch));
}

static u32 sample_parent(struct sample_values *values, const struct column *column UNUSED,
			 const struct hit *hit)
{
	struct session *session = values->session;

	return add_text(
		values,
		filter__find_parent(&session->filter, &session->locations, hit__stack(hit), values->callee_first) ?:
			"[other]");
}

static u32 text_cell(struct cells *cells, u32 id)
{
	return cells__text(cells, intern__get(&cells->values->texts, id));
}

static u32 size_cell(struct cells *cells, u64 size, int width)
{
	struct buf *text = cells__start(cells, size, 0);

	if (size)
		buf__printf(text, "%*" PRIu64, width, size);
	else
		buf__printf(text, "%*s", width, "unknown");
	return cells__finish(cells);
}

static u32 symbol_size_cell(struct cells *cells, u32 id)
{
	const struct symbol *symbol = locations__resolve(&cells->session->locations, id)->symbol;

	return size_cell(cells, symbol ? symbol->end - symbol->start : 0, strlen("Symbol size"));
}

static u32 dso_size_cell(struct cells *cells, u32 id)
{
	return size_cell(cells, locations__dso(&cells->session->locations, id)->mapped_size,
			 strlen("DSO size"));
}

static u32 file_cell(struct cells *cells, u32 id)
{
	locations__describe_file(&cells->session->locations, id, cells__start(cells, 0, 0));
	return cells__finish(cells);
}

#define NEEDS_TASK .field = PERF_SAMPLE_TID, .field_description = "task to sort by"

const struct column_type column_types[] = {
	{ "overhead", NULL, "Overhead", .metric = METRIC_OVERHEAD },
	{ "overhead_guest_sys", NULL, "guest sys", .metric = METRIC_GUEST_KERNEL },
	{ "overhead_guest_us", NULL, "guest usr", .metric = METRIC_GUEST_USER },
	{ "overhead_children", NULL, "Children", .metric = METRIC_CHILDREN },
	{ "overhead_sys", NULL, "sys", .metric = METRIC_KERNEL },
	{ "overhead_us", NULL, "usr", .metric = METRIC_USER },
	{ "sample", "samples", "Samples", .metric = METRIC_SAMPLES },
	{ "period", NULL, "Period", .metric = METRIC_PERIOD },
	{ "comm", NULL, "Command", .of_sample = sample_comm, .of_value = comm_cell,
	  .is_thread_safe = true, .value_kind = VALUE_OF_COMM, NEEDS_TASK },
	{ "pid", NULL, "    Pid:Command", .of_sample = sample_tid, .is_thread_safe = true,
	  .of_value = task_cell, .value_kind = VALUE_OF_TASK, NEEDS_TASK },
	{ "tid", NULL, "    Tid:Command", .of_sample = sample_tid, .is_thread_safe = true,
	  .of_value = task_cell, .value_kind = VALUE_OF_TASK, NEEDS_TASK },
	{ "tgid", NULL, "   Tgid:Command", .of_sample = sample_pid, .of_value = task_cell,
	  .value_kind = VALUE_OF_TASK, NEEDS_TASK },
	{ "cpu", NULL, "CPU", .of_sample = sample_cpu, .is_thread_safe = true, .of_value = cpu_cell,
	  .field = PERF_SAMPLE_CPU,
	  .field_description = "CPU to sort by. Record with -a, -C or --sample-cpu." },
	{ "state", NULL, "State", .of_sample = sample_state, .is_thread_safe = true,
	  .of_value = state_cell },
	{ "time", NULL, "Time", .of_sample = sample_time, .of_value = time_cell,
	  .value_kind = VALUE_OF_TEXT, .field = PERF_SAMPLE_TIME,
	  .field_description = "time to sort by" },
	{ "dso", NULL, "Shared Object", .of_location = cells__dso, .is_of_dso = true },
	{ "symbol", "sym", "Symbol", .of_location = cells__symbol, .reads_symbols = true },
	{ "parent", NULL, "Parent symbol", .of_sample = sample_parent, .of_value = text_cell,
	  .value_kind = VALUE_OF_TEXT },
	{ "socket", NULL, "Socket", .of_sample = sample_socket, .is_thread_safe = true,
	  .of_value = cpu_cell },
	{ "srcline", NULL, "Source:Line", .of_location = cells__line, .reads_lines = true },
	{ "srcfile", NULL, "Source File", .of_location = file_cell, .reads_lines = true },
	{ "symbol_size", NULL, "Symbol size", .of_location = symbol_size_cell },
	{ "dso_size", NULL, "DSO size", .of_location = dso_size_cell, .is_of_dso = true },
	{ "cgroup", NULL, "Cgroup", .of_sample = sample_cgroup, .of_value = text_cell,
	  .value_kind = VALUE_OF_TEXT, .field = PERF_SAMPLE_CGROUP,
	  .field_description = "cgroup to sort by. Record with --all-cgroups." },
	{ "cgroup_id", NULL, "cgroup id (dev/inode)", .of_sample = sample_cgroup_id,
	  .of_value = text_cell, .value_kind = VALUE_OF_TEXT, NEEDS_TASK },
	{ "host", NULL, "Host", .of_sample = sample_host, .of_value = host_cell,
	  .is_thread_safe = true, .yields_to_field = true },
	{ "file", NULL, "File", .of_sample = sample_recording, .of_value = recording_cell,
	  .is_thread_safe = true, .yields_to_field = true },
	{},
};
