// SPDX-License-Identifier: GPL-2.0-or-later
#include "measure/mmap-watch.h"

#include "data/records.h"

#define RING_SIZE (32 << 10)

static const struct perf_event_attr model = {
	.type = PERF_TYPE_SOFTWARE,
	.config = PERF_COUNT_SW_DUMMY,
	.exclude_kernel = 1,
	.exclude_hv = 1,
	.mmap = 1,
	.task = 1,
	.watermark = 1,
	.wakeup_watermark = 1,
};

void mmap_watch__open(struct mmap_watch *watch, const struct target *target)
{
	watch->inherit = target__inherits(target);
	error__free(ring_set__open(&watch->rings, &model, &target->online,
				   ring_set__pages(RING_SIZE), false));
}

void mmap_watch__add_thread(struct mmap_watch *watch, int tid)
{
	struct perf_event_attr attr = model;

	attr.inherit = watch->inherit;
	error__free(ring_set__open_event(&watch->rings, &attr, tid));
}

bool mmap_watch__drain(struct mmap_watch *watch, struct hashmap *forked)
{
	AUTO_BUF struct buf records = {};
	struct task_record task;
	struct record record;

	ring_set__drain(&watch->rings, &records);
	for (struct cursor stream = cursor__of(records.data, records.len);
	     forked && record__read(&stream, &(struct event_list){}, &record);)
		if (record.type == PERF_RECORD_FORK && task_record__decode(&record, &task))
			hashmap__set(forked, task.tid, true);
	return records.len;
}

void mmap_watch__close(struct mmap_watch *watch)
{
	ring_set__close(&watch->rings);
}
