// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/setuid-watch.h"

#include <stdio.h>
#include <unistd.h>

#include "base/log.h"
#include "base/text.h"
#include "data/records.h"
#include "sys/procfs.h"

void setuid_watch__open(struct setuid_watch *watch, int pid)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_SOFTWARE,
					.config = PERF_COUNT_SW_DUMMY,
					.exclude_kernel = 1,
					.exclude_hv = 1,
					.comm = 1,
					.write_backward = 1 };
	AUTO_CLOSE int fd = perf_event__open(&attr, pid, -1, -1, 0);

	if (fd >= 0 && ring__map(&watch->ring, fd, 1, true))
		watch->fd = take_fd(&fd);
}

static void note_loss(struct setuid_watch *watch, const char *comm)
{
	snprintf(watch->lost, sizeof(watch->lost), "%s", comm);
}

void setuid_watch__check_exit(struct setuid_watch *watch, const struct record *record)
{
	AUTO_ARENA struct arena arena = {};
	struct task_record exit;
	struct proc_stat stat;
	struct proc_task task;

	if (task_record__decode(record, &exit) && exit.pid == exit.tid &&
	    procfs__read_stat(exit.pid, &stat) && !stat.is_exiting &&
	    procfs__read_task(exit.pid, &arena, &task) && task.has_other_ids)
		note_loss(watch, task.comm);
}

/* A process that ended under a name that we never saw it take was not measured by then. */
void setuid_watch__check_command(struct setuid_watch *watch, const struct workload *workload)
{
	AUTO_BUF struct buf records = {};
	struct comm_record last = {}, comm;
	struct record record;

	if (!watch->ring.control)
		return;
	ring__drain(&watch->ring, &records);
	setuid_watch__close(watch);
	for (struct cursor stream = cursor__of(records.data, records.len);
	     record__read(&stream, &(struct event_list){}, &record);)
		if (record.type == PERF_RECORD_COMM && comm_record__decode(&record, &comm) &&
		    comm.pid == comm.tid)
			last = comm;
	/* The exits of many threads may have pushed its name out of the ring. */
	if (!workload->started || !*workload->comm ||
	    (!last.comm && records.len > watch->ring.size / 2))
		return;
	/* Another thread may have given it that name, so its ids must have changed too. */
	if (!last.comm || (!streq(last.comm, workload->comm) && workload->has_other_ids))
		note_loss(watch, workload->comm);
}

struct error *setuid_watch__enforce(const struct setuid_watch *watch, bool inexact)
{
	if (!*watch->lost)
		return NULL;

	struct error *err = error__new(
		"'%s' was not measured: the kernel takes a task's counters away when it runs a "
		"set-user-ID or set-group-ID program, or one that it may not read. Measure with -a as "
		"root, or run a copy without that privilege.",
		watch->lost);

	if (!inexact)
		return err;
	log__warn_error(err);
	return NULL;
}

void setuid_watch__close(struct setuid_watch *watch)
{
	if (watch->ring.control)
		close(watch->fd);
	ring__unmap(&watch->ring);
}
