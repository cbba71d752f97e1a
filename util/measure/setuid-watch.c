// SPDX-License-Identifier: GPL-2.0-or-later
#include "measure/setuid-watch.h"

#include <stdio.h>

#include "io/log.h"

#define RING_SIZE (64 << 10)
/* Each fork copies one event for each CPU. With more CPUs, that cost would show in the counts. */
#define MAX_CPUS_TO_INHERIT 16

struct pending_exec {
	u64 time;
	char comm[16];
	bool has_exited;
};

static void forget_exec(struct setuid_watch *watch, u32 tid)
{
	free(hashmap__get_pointer(&watch->execs, tid));
	hashmap__remove(&watch->execs, tid);
}

static void note_exec(struct setuid_watch *watch, const struct record *record)
{
	struct comm_record comm;

	if (!comm_record__decode(record, &comm) ||
	    hashmap__get(&watch->mapped, (u32)comm.tid) >= record->time)
		return;

	struct pending_exec *exec = xcalloc(1, sizeof(*exec));

	exec->time = record->time;
	snprintf(exec->comm, sizeof(exec->comm), "%s", comm.comm);
	forget_exec(watch, comm.tid);
	hashmap__set_pointer(&watch->execs, (u32)comm.tid, exec);
}

static void note_mapping(struct setuid_watch *watch, const struct record *record)
{
	struct mmap_record mmap;

	if (!record->time || !mmap_record__decode(record, &mmap) || mmap.pid != mmap.tid)
		return;

	u32 tid = mmap.tid;
	const struct pending_exec *exec = hashmap__get_pointer(&watch->execs, tid);

	hashmap__set(&watch->mapped, tid, max(hashmap__get(&watch->mapped, tid), record->time));
	if (exec && exec->time <= record->time)
		forget_exec(watch, tid);
}

void setuid_watch__note(struct setuid_watch *watch, const struct record *record)
{
	struct pending_exec *exec;
	struct task_record task;

	watch->records_were_lost |= record->type == PERF_RECORD_LOST;
	if (record->type == PERF_RECORD_COMM && record->misc & PERF_RECORD_MISC_COMM_EXEC)
		note_exec(watch, record);
	else if (record->type == PERF_RECORD_MMAP || record->type == PERF_RECORD_MMAP2)
		note_mapping(watch, record);
	else if (record->type == PERF_RECORD_EXIT && task_record__decode(record, &task) &&
		 (exec = hashmap__get_pointer(&watch->execs, (u32)task.tid)))
		exec->has_exited = true;
}

void setuid_watch__attach(struct setuid_watch *watch, const struct target *target, int pid)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.sample_type = PERF_SAMPLE_TIME,
		.inherit = target__inherits(target) && target->online.len <= MAX_CPUS_TO_INHERIT,
		.exclude_kernel = 1,
		.exclude_hv = 1,
		.mmap = 1,
		.comm = 1,
		.comm_exec = 1,
		.task = 1,
		.sample_id_all = 1,
	};

	ring_set__close_events(&watch->rings);
	if (!watch->events.all.len) {
		event_list__add(&watch->events, &attr);
		error__free(ring_set__open(&watch->rings, &attr, &target->online,
					   ring_set__pages(RING_SIZE), false));
	}
	/* A mapping on a CPU that is not watched would be missed. */
	watch->records_were_lost |= failed(ring_set__open_event(&watch->rings, &attr, pid));
}

void setuid_watch__drain(struct setuid_watch *watch)
{
	AUTO_BUF struct buf records = {};
	struct record record;

	ring_set__drain(&watch->rings, &records);
	for (struct cursor stream = cursor__of(records.data, records.len);
	     record__read(&stream, &watch->events, &record);)
		setuid_watch__note(watch, &record);
}

static const struct pending_exec *lost_task(const struct setuid_watch *watch)
{
	const struct pending_exec *lost = NULL;

	hashmap__for_each(entry, &watch->execs)
		if (((const struct pending_exec *)entry->pointer)->has_exited)
			lost = entry->pointer;
	return watch->records_were_lost ? NULL : lost;
}

bool setuid_watch__has_lost_task(const struct setuid_watch *watch)
{
	return lost_task(watch);
}

struct error *setuid_watch__enforce(const struct setuid_watch *watch, bool inexact)
{
	const struct pending_exec *lost = lost_task(watch);

	if (!lost)
		return NULL;

	struct error *err = error__new(
		"'%s' was not measured: unless it died while it was being loaded, it is a set-user-ID or "
		"set-group-ID program, or one that may not be read, and the kernel takes the counters "
		"away from those. Measure with -a as root, run a copy without that privilege, or accept "
		"it with --inexact.",
		lost->comm);

	if (!inexact)
		return err;
	log__warn_error(err);
	return NULL;
}

void setuid_watch__close(struct setuid_watch *watch)
{
	ring_set__close(&watch->rings);
	event_list__free(&watch->events);
	hashmap__for_each(entry, &watch->execs)
		free(entry->pointer);
	hashmap__free(&watch->execs);
	hashmap__free(&watch->mapped);
}
