// SPDX-License-Identifier: GPL-2.0-or-later
#include "synthesize/tasks.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/pool.h"
#include "io/log.h"
#include "machine/machine.h"
#include "machine/mapped-file.h"
#include "synthesize/containers.h"
#include "sys/procfs.h"

/* What one page of page table entries maps. */
#define HUGE_PAGE_SIZE (getpagesize() / sizeof(u64) * getpagesize())
#define MAX_PARTS 64 /* of one file's code */

static void synthesize_thread(const struct record_maker *maker, int tid, bool namespaces,
			      struct arena *arena)
{
	struct proc_task task;

	if (!procfs__read_task(tid, arena, &task))
		return;

	int parent = tid == task.pid ? task.parent_pid : task.pid;

	task_record__encode(maker, &(struct task_record){ task.pid, parent, tid, parent });
	comm_record__encode(maker, &(struct comm_record){ task.pid, tid, task.comm });
	if (namespaces)
		containers__synthesize_namespaces(maker, task.pid, tid);
}

static struct mmap_record record_of(int pid, const struct proc_mapping *mapping)
{
	return (struct mmap_record){
		pid,
		pid,
		mapping->start,
		mapping->end - mapping->start,
		mapping->offset,
		mapping->major,
		mapping->minor,
		mapping->protection,
		mapping->shared ? MAP_SHARED : MAP_PRIVATE,
		mapping->inode,
		.path = *mapping->path ? mapping->path : "//anon",
		.executable = mapping->protection & PROT_EXEC,
	};
}

/* A deleted file may be one that was only made to get huge pages. */
static bool has_no_file(const struct mmap_record *mmap)
{
	return machine__kind_of_mapping(mmap) == DSO_JIT || ends_with(mmap->path, " (deleted)");
}

/* The load bias of @file, from the lowest of its mappings. */
static bool find_bias(const struct elf_file *file, const struct proc_mapping *lowest, u64 *bias)
{
	vec__for_each(segment, &file->segments) {
		if (segment->executable == !!(lowest->protection & PROT_EXEC) &&
		    lowest->offset + getpagesize() > segment->offset &&
		    lowest->offset < segment->offset + segment->file_size) {
			*bias = lowest->start - lowest->offset + segment->offset - segment->address;
			return true;
		}
	}
	return false;
}

static void synthesize_code_of(const struct record_maker *maker, int pid,
			       const struct proc_mapping *lowest,
			       const struct proc_mapping *anonymous)
{
	struct mmap_record record = record_of(pid, lowest);
	AUTO_MAPPED_FILE struct mapped_file found = {};
	AUTO_ELF struct elf_file *file = NULL;
	u64 bias;

	if (!mapped_file__find(&found, &record) ||
	    failed(mapped_file__open(&found, &record, &file)) || !find_bias(file, lowest, &bias))
		return;
	record.executable = true;
	record.protection = PROT_READ | PROT_EXEC;
	vec__for_each(segment, &file->segments) {
		u64 start = bias + segment->address;
		u64 end = min(start + segment->file_size, anonymous->end);

		record.start = max(start - start % getpagesize(), anonymous->start);
		record.size = ALIGN_UP(end, getpagesize()) - record.start;
		record.offset = segment->offset + record.start - start;
		if (segment->executable && record.start < end)
			mmap_record__encode(maker, &record);
	}
}

/*
 * A program may have moved its code to huge pages. That leaves anonymous memory among the mappings
 * of its file, where the file's own headers put its code.
 */
static void synthesize_moved_code(const struct record_maker *maker, int pid,
				  const proc_mapping_vec *all, const struct proc_mapping *anonymous)
{
	const struct proc_mapping *next = anonymous;

	/* There is always data after the code, and any rest of the code comes before that. */
	while (++next <= vec__last(all) && next - anonymous < MAX_PARTS &&
	       next->start - next[-1].end <= HUGE_PAGE_SIZE) {
		struct mmap_record record = record_of(pid, next);
		const struct proc_mapping *lowest = next;

		if (!next->inode || next->inode == anonymous->inode ||
		    machine__kind_of_mapping(&record) != DSO_FILE) {
			if (!record.executable)
				return;
			continue;
		}
		for (const struct proc_mapping *before = anonymous;
		     before >= all->items && anonymous - before < MAX_PARTS; before--)
			if (before->inode == next->inode && streq(before->path, next->path))
				lowest = before;
		if (next->offset)
			synthesize_code_of(maker, pid, lowest, anonymous);
		return;
	}
}

static void synthesize_mappings(const struct record_maker *maker, int pid, bool data,
				u64 timeout_ms)
{
	AUTO_VEC proc_mapping_vec mappings = {};
	AUTO_ARENA struct arena arena = {};
	u64 deadline =
		timeout_ms ? clock__now() + min(timeout_ms, INT32_MAX) * 1000000 : UINT64_MAX;
	AUTO_ERROR struct error *err =
		procfs__read_mappings_until(pid, deadline, &arena, &mappings);

	if (err && err->code == ETIMEDOUT)
		log__warn("read only %zu mappings of process %d in %" PRIu64
			  " ms, so samples in the "
			  "others will have no symbols. Raise --proc-map-timeout.",
			  mappings.len, pid, timeout_ms);
	else if (err)
		log__debug("%s", err->message);
	vec__for_each(mapping, &mappings) {
		struct mmap_record record = record_of(pid, mapping);

		if (record.executable || (data && mapping->protection & PROT_READ))
			mmap_record__encode(maker, &record);
		if (record.executable && has_no_file(&record))
			synthesize_moved_code(maker, pid, &mappings, mapping);
	}
}

struct job {
	const struct record_maker *maker;
	const int_vec *pids;
	const struct perf_event_attr *tracking;
	const struct synthesis_options *options;
	struct buf *records; /* for each process */
};

static void synthesize_process(void *context, size_t index)
{
	const struct job *job = context;
	struct record_maker maker = *job->maker;
	int pid = job->pids->items[index];
	AUTO_ARENA struct arena arena = {};
	AUTO_VEC int_vec tids = {};

	maker.out = &job->records[index];
	synthesize_thread(&maker, pid, job->tracking->namespaces, &arena);
	procfs__list_threads(pid, &tids);
	vec__for_each(tid, &tids)
		if (*tid != pid)
			synthesize_thread(&maker, *tid, job->tracking->namespaces, &arena);
	if (!job->options->skips_mappings)
		synthesize_mappings(&maker, pid, job->tracking->mmap_data,
				    job->options->timeout_ms);
}

void tasks__synthesize(const struct record_maker *maker, const int_vec *pids,
		       const struct perf_event_attr *tracking,
		       const struct synthesis_options *options)
{
	if (options->skips_tasks || !pids->len)
		return;

	AUTO_FREE struct buf *records = xcalloc(pids->len, sizeof(*records));

	pool__for_each(pids->len, options->threads ?: 1, synthesize_process,
		       &(struct job){ maker, pids, tracking, options, records });
	for (size_t i = 0; i < pids->len; i++) {
		buf__add(maker->out, records[i].data, records[i].len);
		buf__free(&records[i]);
	}
}

struct error *synthesis_options__parse_kinds(void *value, const char *text)
{
	struct synthesis_options *options = value;
	AUTO_ARENA struct arena arena = {};
	AUTO_VEC string_vec kinds = {};

	text__split_list(&arena, text, &kinds);
	options->skips_tasks = options->skips_mappings = options->skips_cgroups = true;
	vec__for_each(kind, &kinds) {
		bool all = streq(*kind, "all"), mappings = all || streq(*kind, "mmap");
		bool tasks = mappings || streq(*kind, "task"),
		     cgroups = all || streq(*kind, "cgroup");

		if (!tasks && !cgroups && !streq(*kind, "no") && !streq(*kind, "none"))
			return error__usage("--synth takes no, task, mmap, cgroup or all, not '%s'",
					    *kind);
		options->skips_tasks &= !tasks;
		options->skips_mappings &= !mappings;
		options->skips_cgroups &= !cgroups;
	}
	return kinds.len ? NULL : error__usage("--synth needs a value");
}
