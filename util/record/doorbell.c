// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/doorbell.h"

#include <sys/ioctl.h>
#include <unistd.h>

/* Past this many counters the descriptors are better left to the events themselves. */
#define MAX_COUNTERS 4096

void doorbell__open(struct doorbell *doorbell, const struct target *target)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.exclude_kernel = 1,
		.exclude_hv = 1,
		.watermark = 1,
		.wakeup_watermark = 1,
	};

	if (target->tids.len * target->online.len > MAX_COUNTERS ||
	    failed(rings__create(&doorbell->rings, &attr, target, 1)))
		return;

	attr.mmap = 1;
	attr.inherit = target__inherits(target);
	vec__for_each(ring, &doorbell->rings.all) {

		vec__for_each(tid, &target->tids) {
			int fd = perf_event__open(&attr, *tid, ring->cpu, -1, 0);

			if (fd >= 0)
				ioctl(*vec__push(&doorbell->fds, fd), PERF_EVENT_IOC_SET_OUTPUT,
				      ring->fd);
		}
	}
}

bool doorbell__answer(struct doorbell *doorbell)
{
	AUTO_BUF struct buf ignored = {};

	if (doorbell->fds.len)
		rings__drain(&doorbell->rings, &ignored);
	return ignored.len;
}

void doorbell__close(struct doorbell *doorbell)
{
	vec__for_each(fd, &doorbell->fds)
		close(*fd);
	vec__free(&doorbell->fds);
	rings__close(&doorbell->rings);
}
