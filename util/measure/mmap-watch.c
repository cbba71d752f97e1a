// SPDX-License-Identifier: GPL-2.0-or-later
#include "measure/mmap-watch.h"

#include <unistd.h>

#include "data/records.h"

#define PAGES 8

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

void mmap_watch__open(struct mmap_watch *doorbell, const struct target *target)
{
	doorbell->inherit = target__inherits(target);
	if (failed(rings__create(&doorbell->rings, &model, target, PAGES)))
		rings__close(&doorbell->rings);
}

void mmap_watch__add_thread(struct mmap_watch *doorbell, int tid)
{
	struct perf_event_attr attr = model;

	attr.inherit = doorbell->inherit;
	rings__connect(&doorbell->rings, &attr, tid, &doorbell->fds);
}

bool mmap_watch__drain(struct mmap_watch *doorbell, struct hashmap *born)
{
	AUTO_BUF struct buf records = {};
	struct task_record task;
	struct record record;

	rings__drain(&doorbell->rings, &records);
	for (struct cursor stream = cursor__of(records.data, records.len);
	     born && record__read(&stream, &(struct event_list){}, &record);)
		if (record.type == PERF_RECORD_FORK && task_record__decode(&record, &task))
			hashmap__set(born, task.tid, true);
	return records.len;
}

void mmap_watch__close(struct mmap_watch *doorbell)
{
	vec__for_each(fd, &doorbell->fds)
		close(*fd);
	vec__free(&doorbell->fds);
	rings__close(&doorbell->rings);
}
