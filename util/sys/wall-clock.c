// SPDX-License-Identifier: GPL-2.0-or-later
#include "sys/wall-clock.h"

#include <sys/prctl.h>

#include "base/clock.h"
#include "sys/ring.h"

/* The two clocks drift apart, and one of them may be set. */
#define LIFETIME 1000000000
#define TRIES 3

/* No system call reads the perf clock, but PR_SET_NAME causes a PERF_RECORD_COMM with its time. */
static bool read_event_clock(struct ring *ring, u64 *time)
{
	AUTO_BUF struct buf records = {};
	char name[16] = "";

	prctl(PR_GET_NAME, name);
	prctl(PR_SET_NAME, name);
	ring__read(ring, ring__append_record, &records);

	struct cursor last = cursor__slice(cursor__of(records.data, records.len),
					   records.len - sizeof(u64), sizeof(u64));

	*time = cursor__u64(&last);
	return !last.overrun;
}

static u64 measure_offset(const struct perf_event_attr *model)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_SOFTWARE,
					.config = PERF_COUNT_SW_DUMMY,
					.sample_type = PERF_SAMPLE_TIME,
					.exclude_kernel = 1,
					.exclude_hv = 1,
					.comm = 1,
					.sample_id_all = 1 };
	AUTO_CLOSE int fd = model->use_clockid ? -1 : perf_event__open(&attr, 0, -1, -1, 0);
	GUARD(ring__unmap) struct ring ring = {};
	u64 least = UINT64_MAX, time;

	if (fd >= 0)
		ring__map(&ring, fd, 1, false);
	for (int i = 0; i < TRIES; i++) {
		if (!ring.control || !read_event_clock(&ring, &time))
			time = clock__read(model->use_clockid ? model->clockid : CLOCK_MONOTONIC);
		/* An offset may be below zero, as that of TAI is. */
		least = min(least, clock__read(CLOCK_REALTIME) - time + INT64_MAX);
	}
	return least - INT64_MAX;
}

u64 wall_clock__at(struct wall_clock *clock, const struct perf_event_attr *attr, u64 time)
{
	if (!clock->measured || clock__now() - clock->measured > LIFETIME)
		*clock = (struct wall_clock){ measure_offset(attr), clock__now() };
	return time + clock->offset;
}
