// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/thread-counts.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include "io/log.h"
#include "sys/procfs.h"

#define MAX_READ_WORDS 2048 /* the kernel's limit for a group */

/*
 * At a switch between tasks that have the same events, the kernel swaps their counts pair by pair.
 * But a child has them in another order than the task that they were opened on. One event that is
 * not inherited keeps those two apart.
 */
static void prevent_swaps(struct thread_counts *counts, int tid)
{
	const struct perf_event_attr attr = { .type = PERF_TYPE_SOFTWARE,
					      .config = PERF_COUNT_SW_DUMMY,
					      .disabled = 1,
					      .exclude_kernel = 1 };
	int fd = perf_event__open(&attr, tid, -1, -1, 0);

	if (fd >= 0)
		vec__push(&counts->fds, fd);
}

void thread_counts__open(struct thread_counts *counts, const struct source *source)
{
	AUTO_ARENA struct arena arena = {};
	struct proc_task task;

	if (target__has_cpus(source->target)) {
		log__warn("the counters of whole CPUs have no counts by thread for -s");
		return;
	}
	vec__for_each(tid, &source->target->tids) {
		hashmap__set(&counts->pids, *tid,
			     procfs__read_task(*tid, &arena, &task) ? task.pid : *tid);
		prevent_swaps(counts, *tid);
	}
}

/* An inherited counter is never read as a group, so its id follows the count and the times. */
static void note_inherited(struct thread_counts *counts, struct cursor body)
{
	u64 id = cursor__u64_at(&body, (1 + ARRAY_SIZE(counts->inherited)) * sizeof(u64));

	cursor__u64(&body); /* the pid and the tid */
	for (size_t i = 0; i < ARRAY_SIZE(counts->inherited); i++)
		hashmap__set(&counts->inherited[i], id,
			     hashmap__get(&counts->inherited[i], id) + cursor__u64(&body));
	counts->kernel_reports = true;
}

/* A counter's value includes those of its inherited copies, so all of them must be known. */
static bool has_own_value(const struct source *source, const struct counter *counter)
{
	struct pollfd ended = { counter->fd, 0, 0 };

	return !counter->event->attr.inherit ||
	       (poll(&ended, 1, 0) > 0 && !source->losses.in_rings &&
		!counter->event->attr.write_backward);
}

static void add_record(struct thread_counts *counts, struct source *source,
		       const struct counter *counter)
{
	struct record_maker maker = { &source->batch, counter->event, source->latest_time + 1,
				      .cpu = max(counter->cpu, 0) };
	int pid = (int)hashmap__get(&counts->pids, counter->tid);
	u64 words[MAX_READ_WORDS];
	ssize_t size = read(counter->fd, words, sizeof(words));

	if (size <= 0 || ioctl(counter->fd, PERF_EVENT_IOC_ID, &maker.id))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(counts->inherited); i++)
		words[i] -= min(words[i], hashmap__get(&counts->inherited[i], maker.id));

	size_t start = record__start(maker.out, PERF_RECORD_READ, 0);

	buf__u32(maker.out, pid);
	buf__u32(maker.out, counter->tid);
	buf__add(maker.out, words, size);
	record_maker__finish(&maker, start, pid, counter->tid);
}

static bool inherits_counts(const struct source *source)
{
	vec__for_each(event, &source->selection->events.all)
		if ((*event)->attr.inherit && (*event)->attr.inherit_stat)
			return true;
	return false;
}

static void note_batch(struct thread_counts *counts, const struct source *source)
{
	struct cursor stream = cursor__of(source->batch.data, source->batch.len);
	struct task_record task;

	for (struct record record; record__read(&stream, source__events(source), &record);) {
		if (record.type == PERF_RECORD_READ)
			note_inherited(counts, record.body);
		else if (record.type == PERF_RECORD_EXIT && task_record__decode(&record, &task))
			counts->child_has_ended |= !hashmap__get(&counts->pids, task.tid);
	}
}

void thread_counts__update(struct thread_counts *counts, struct source *source)
{
	AUTO_HASHMAP struct hashmap unknown = {};

	note_batch(counts, source);
	if (!source->run.ended || !counts->pids.len)
		return;
	/* Linux 6.1 and 6.12 add an ended task's count to its parent's, without a record. */
	if (counts->child_has_ended && !counts->kernel_reports && inherits_counts(source)) {
		log__warn(
			"this kernel has not reported the counts of the threads that ended, so -s has none. With -i, it has those of the target's own threads.");
		return;
	}
	vec__for_each(counter, &source->counters.all)
		if (counter->tid > 0 && !has_own_value(source, counter))
			hashmap__set(&unknown, counter->tid, true);
	vec__for_each(counter, &source->counters.all) {
		const struct event *event = counter->event;
		bool is_in_leaders = event->attr.read_format & PERF_FORMAT_GROUP &&
				     event->leader != event->index;

		if (counter->tid > 0 && event->attr.inherit_stat && !is_in_leaders &&
		    !hashmap__get(&unknown, counter->tid))
			add_record(counts, source, counter);
	}
	if (unknown.len)
		log__warn(
			"-s has counts only of threads that began and ended during the recording. With -i, it has those of the target's own threads.");
}

void thread_counts__close(struct thread_counts *counts)
{
	hashmap__free(&counts->pids);
	perf_event__close_all(&counts->fds);
	for (size_t i = 0; i < ARRAY_SIZE(counts->inherited); i++)
		hashmap__free(&counts->inherited[i]);
}
