// SPDX-License-Identifier: GPL-2.0-or-later
#include "measure/uprobe-keepalive.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "data/records.h"
#include "measure/rings.h"

#define PAGES 8

struct uprobe_keepalive {
	u64_vec probes; /* the ids of their tracepoints */
	int_vec fds;	/* that last as long as the run */

	/* Only before Linux 6.12: */
	struct rings forks;
	struct hashmap by_pid; /* an int_vec of descriptors */
	int stop;	       /* -1 until the thread runs */
	pthread_t thread;
};

static const struct perf_event_attr no_swap = {
	.type = PERF_TYPE_SOFTWARE,
	.config = PERF_COUNT_SW_DUMMY,
	.sample_type = PERF_SAMPLE_READ | PERF_SAMPLE_TID,
	.disabled = 1,
	.inherit = 1,
	.exclude_kernel = 1,
	.exclude_hv = 1,
};

static const struct perf_event_attr forks_and_exits = {
	.type = PERF_TYPE_SOFTWARE,
	.config = PERF_COUNT_SW_DUMMY,
	.inherit = 1,
	.exclude_kernel = 1,
	.exclude_hv = 1,
	.task = 1,
	.watermark = 1,
	.wakeup_watermark = 1,
};

struct uprobe_keepalive *uprobe_keepalive__new(const struct selection *selection,
					       const struct target *target)
{
	struct uprobe_keepalive holders = { .stop = -1 };

	vec__for_each(event, &selection->events.all)
		if (selection->options.items[(*event)->index].is_uprobe && (*event)->attr.inherit &&
		    !target__has_cpus(target))
			vec__push(&holders.probes, (*event)->attr.config);
	return holders.probes.len ? memcpy(xmalloc(sizeof(holders)), &holders, sizeof(holders)) :
				    NULL;
}

static void close_all(int_vec *fds)
{
	vec__for_each(fd, fds)
		close(*fd);
	vec__free(fds);
}

static void release(struct uprobe_keepalive *holders, int pid)
{
	AUTO_FREE int_vec *fds = hashmap__get_pointer(&holders->by_pid, pid);

	if (fds)
		close_all(fds);
	hashmap__remove(&holders->by_pid, pid);
}

static void hold(struct uprobe_keepalive *holders, int pid)
{
	int_vec *fds = xcalloc(1, sizeof(*fds));

	vec__for_each(probe, &holders->probes) {
		struct perf_event_attr attr = { PERF_TYPE_TRACEPOINT, .config = *probe,
						.disabled = 1 };
		int fd = perf_event__open(&attr, pid, -1, -1, 0);

		if (fd >= 0)
			vec__push(fds, fd);
	}
	release(holders, pid);
	hashmap__set_pointer(&holders->by_pid, pid, fds);
}

static void answer(struct uprobe_keepalive *holders)
{
	AUTO_BUF struct buf records = {};
	AUTO_VEC int_vec born = {};
	struct task_record task;
	struct record record;

	rings__drain(&holders->forks, &records);
	/* The rings are in no order, and a pid that has exited may already be in use again. */
	for (struct cursor stream = cursor__of(records.data, records.len);
	     record__read(&stream, &(struct event_list){}, &record);) {
		if (record.type == PERF_RECORD_EXIT && task_record__decode(&record, &task))
			release(holders, task.tid);
		else if (record.type == PERF_RECORD_FORK && task_record__decode(&record, &task) &&
			 task.pid == task.tid)
			vec__push(&born, task.pid);
	}
	vec__for_each(pid, &born)
		hold(holders, *pid);
}

static void *run(void *shared)
{
	struct uprobe_keepalive *holders = shared;
	AUTO_VEC VEC(struct pollfd) fds = {};

	vec__push(&fds, { holders->stop, POLLIN, 0 });
	vec__for_each(ring, &holders->forks.all)
		vec__push(&fds, { ring->fd, POLLIN, 0 });
	while (poll(fds.items, fds.len, -1) < 0 || !fds.items[0].revents)
		answer(holders);
	return NULL;
}

struct error *uprobe_keepalive__add_thread(struct uprobe_keepalive *holders,
					   const struct target *target, int tid)
{
	if (!holders)
		return NULL;

	struct perf_event_attr attr = no_swap;
	int fd = perf_event__open(&attr, tid, -1, -1, 0);

	if (fd >= 0)
		vec__push(&holders->fds, fd);
	/* The counters themselves will meet any other refusal, and explain it. */
	if (fd >= 0 || errno != EINVAL)
		return NULL;
	TRY(holders->forks.all.len ?
		    NULL :
		    rings__create(&holders->forks, &forks_and_exits, target, PAGES));
	rings__connect(&holders->forks, &forks_and_exits, tid, &holders->fds);
	/* The children of a task that has such a counter swap with nobody, from their first moment.
	 */
	if (!target->pids.len || vec__contains(&target->pids, tid))
		hold(holders, tid);
	return NULL;
}

struct error *uprobe_keepalive__start(struct uprobe_keepalive *holders)
{
	if (!holders || !holders->forks.all.len)
		return NULL;
	if ((holders->stop = eventfd(0, EFD_CLOEXEC)) < 0 ||
	    (errno = pthread_create(&holders->thread, NULL, run, holders))) {
		struct error *err = error__system("cannot start a thread to follow new processes");

		close(take_fd(&holders->stop));
		return err;
	}
	pthread_setschedparam(holders->thread, SCHED_FIFO, &(struct sched_param){ 2 });
	return NULL;
}

void uprobe_keepalive__free(struct uprobe_keepalive *holders)
{
	if (!holders)
		return;
	if (holders->stop >= 0) {
		eventfd_write(holders->stop, 1);
		pthread_join(holders->thread, NULL);
		close(holders->stop);
	}
	hashmap__for_each(entry, &holders->by_pid) {
		close_all(entry->pointer);
		free(entry->pointer);
	}
	hashmap__free(&holders->by_pid);
	close_all(&holders->fds);
	rings__close(&holders->forks);
	vec__free(&holders->probes);
	free(holders);
}
