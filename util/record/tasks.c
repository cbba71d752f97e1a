// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/tasks.h"

#include <sys/mman.h>

#include "base/log.h"
#include "sys/procfs.h"

static void describe_thread(const struct record_maker *maker, int tid, struct arena *arena)
{
	struct proc_task task;

	if (!procfs__read_task(tid, arena, &task))
		return;

	int parent = tid == task.pid ? task.parent_pid : task.pid;

	task_record__encode(maker, &(struct task_record){ task.pid, parent, tid, parent });
	comm_record__encode(maker, &(struct comm_record){ task.pid, tid, task.comm });
}

void tasks__describe_process(const struct record_maker *maker, int pid, bool data)
{
	AUTO_VEC proc_mapping_vec mappings = {};
	AUTO_ARENA struct arena arena = {};
	AUTO_VEC int_vec tids = {};

	describe_thread(maker, pid, &arena);
	procfs__list_threads(pid, &tids);
	vec__for_each(tid, &tids)
		if (*tid != pid)
			describe_thread(maker, *tid, &arena);

	AUTO_ERROR struct error *err = procfs__read_mappings(pid, &arena, &mappings);

	if (err)
		log__debug("%s", err->message);
	vec__for_each(mapping, &mappings) {
		struct mmap_record record = {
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

		if (record.executable || (data && mapping->protection & PROT_READ))
			mmap_record__encode(maker, &record);
	}
}
