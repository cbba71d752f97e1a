// SPDX-License-Identifier: GPL-2.0-or-later
#include "measure/uprobe-keepalive.h"

#include <errno.h>

#include "data/records.h"
#include "io/event-loop.h"
#include "sys/ring-set.h"

#define RING_SIZE (32 << 10)
#define FIFO_PRIORITY 2 /* above that of the drain thread */

struct uprobe_keepalive {
	u64_vec probes; /* the ids of their tracepoints */
	int_vec fds;	/* of the no_swap events */

	/* Only before Linux 6.12: */
	struct ring_set forks;
	struct hashmap by_pid;	      /* an int_vec of descriptors */
	pthread_mutex_t lock;	      /* for those two */
	struct event_thread *threads; /* one for each ring buffer */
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
	struct uprobe_keepalive keepalive = { .lock = PTHREAD_MUTEX_INITIALIZER };

	vec__for_each(event, &selection->events.all)
		if (selection->options.items[(*event)->index].is_uprobe && (*event)->attr.inherit &&
		    !target__has_cpus(target))
			vec__push(&keepalive.probes, (*event)->attr.config);
	return keepalive.probes.len ?
		       memcpy(xmalloc(sizeof(keepalive)), &keepalive, sizeof(keepalive)) :
		       NULL;
}

static void close_for_process(struct uprobe_keepalive *keepalive, int pid)
{
	AUTO_FREE int_vec *fds = hashmap__get_pointer(&keepalive->by_pid, pid);

	if (fds)
		perf_event__close_all(fds);
	hashmap__remove(&keepalive->by_pid, pid);
}

static void open_for_process(struct uprobe_keepalive *keepalive, int pid)
{
	int_vec *fds = xcalloc(1, sizeof(*fds));

	vec__for_each(probe, &keepalive->probes) {
		struct perf_event_attr attr = { PERF_TYPE_TRACEPOINT, .config = *probe,
						.disabled = 1 };
		int fd = perf_event__open(&attr, pid, -1, -1, 0);

		if (fd >= 0)
			vec__push(fds, fd);
	}
	close_for_process(keepalive, pid);
	hashmap__set_pointer(&keepalive->by_pid, pid, fds);
}

static struct error *read_forks_and_exits(void *context)
{
	struct uprobe_keepalive *keepalive = context;
	AUTO_BUF struct buf records = {};
	AUTO_VEC int_vec forked = {};
	struct task_record task;
	struct record record;

	pthread_mutex_lock(&keepalive->lock);
	ring_set__drain(&keepalive->forks, &records);
	/* Exits come first: the records are not in time order, and a pid may have been reused. */
	for (struct cursor stream = cursor__of(records.data, records.len);
	     record__read(&stream, &(struct event_list){}, &record);) {
		if (record.type == PERF_RECORD_EXIT && task_record__decode(&record, &task))
			close_for_process(keepalive, task.tid);
		else if (record.type == PERF_RECORD_FORK && task_record__decode(&record, &task) &&
			 task.pid == task.tid)
			vec__push(&forked, task.pid);
	}
	vec__for_each(pid, &forked)
		open_for_process(keepalive, *pid);
	pthread_mutex_unlock(&keepalive->lock);
	return NULL;
}

struct error *uprobe_keepalive__add_thread(struct uprobe_keepalive *keepalive,
					   const struct target *target, int tid)
{
	if (!keepalive)
		return NULL;

	struct perf_event_attr attr = no_swap;
	int fd = perf_event__open(&attr, tid, -1, -1, 0);

	if (fd >= 0)
		vec__push(&keepalive->fds, fd);
	/* Any other error will recur when the counters are opened, and is explained there. */
	if (fd >= 0 || errno != EINVAL)
		return NULL;
	TRY(keepalive->forks.all.len ?
		    NULL :
		    ring_set__open(&keepalive->forks, &forks_and_exits, &target->online,
				   ring_set__pages(RING_SIZE), false));
	error__free(ring_set__open_event(&keepalive->forks, &forks_and_exits, tid));
	/* The children of a task with a non-inherited event are not clones, and are not swapped. */
	if (!target->pids.len || vec__contains(&target->pids, tid))
		open_for_process(keepalive, tid);
	return NULL;
}

struct error *uprobe_keepalive__start(struct uprobe_keepalive *keepalive)
{
	if (!keepalive || !keepalive->forks.all.len)
		return NULL;
	keepalive->threads = xcalloc(keepalive->forks.all.len, sizeof(*keepalive->threads));
	for (size_t i = 0; i < keepalive->forks.all.len; i++) {
		struct event_thread *thread = &keepalive->threads[i];

		event_loop__add_fd(&thread->loop, keepalive->forks.fds.items[i], POLLIN,
				   read_forks_and_exits, keepalive);
		if (!event_thread__start(thread, FIFO_PRIORITY))
			return error__system("cannot start a thread to follow new processes");
		event_thread__bind(thread, keepalive->forks.all.items[i].cpu);
	}
	return NULL;
}

static void stop_threads(struct uprobe_keepalive *keepalive)
{
	/* On its own CPU, a task of higher priority could keep a thread from ever ending. */
	for (size_t i = 0; i < keepalive->forks.all.len; i++)
		event_thread__bind(&keepalive->threads[i], sched_getcpu());
	for (size_t i = 0; i < keepalive->forks.all.len; i++)
		event_thread__stop(&keepalive->threads[i]);
	free(keepalive->threads);
}

void uprobe_keepalive__free(struct uprobe_keepalive *keepalive)
{
	if (!keepalive)
		return;
	if (keepalive->threads)
		stop_threads(keepalive);
	hashmap__for_each(entry, &keepalive->by_pid) {
		perf_event__close_all(entry->pointer);
		free(entry->pointer);
	}
	hashmap__free(&keepalive->by_pid);
	perf_event__close_all(&keepalive->fds);
	ring_set__close(&keepalive->forks);
	vec__free(&keepalive->probes);
	free(keepalive);
}
