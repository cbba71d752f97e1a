// SPDX-License-Identifier: GPL-2.0-or-later
#include "synthesize/tasks.h"

#include <sys/mman.h>
#include <unistd.h>

#include "io/log.h"
#include "machine/machine.h"
#include "machine/mapped-file.h"
#include "sys/procfs.h"

#define HUGE_PAGE_SIZE (2 << 20)
#define MAX_PARTS 64 /* of one file's code */

static void synthesize_thread(const struct record_maker *maker, int tid, struct arena *arena)
{
	struct proc_task task;

	if (!procfs__read_task(tid, arena, &task))
		return;

	int parent = tid == task.pid ? task.parent_pid : task.pid;

	task_record__encode(maker, &(struct task_record){ task.pid, parent, tid, parent });
	comm_record__encode(maker, &(struct comm_record){ task.pid, tid, task.comm });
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

void tasks__synthesize_process(const struct record_maker *maker, int pid, bool data)
{
	AUTO_VEC proc_mapping_vec mappings = {};
	AUTO_ARENA struct arena arena = {};
	AUTO_VEC int_vec tids = {};

	synthesize_thread(maker, pid, &arena);
	procfs__list_threads(pid, &tids);
	vec__for_each(tid, &tids)
		if (*tid != pid)
			synthesize_thread(maker, *tid, &arena);

	AUTO_ERROR struct error *err = procfs__read_mappings(pid, &arena, &mappings);

	if (err)
		log__debug("%s", err->message);
	vec__for_each(mapping, &mappings) {
		struct mmap_record record = record_of(pid, mapping);

		if (record.executable || (data && mapping->protection & PROT_READ))
			mmap_record__encode(maker, &record);
		if (record.executable && has_no_file(&record))
			synthesize_moved_code(maker, pid, &mappings, mapping);
	}
}
