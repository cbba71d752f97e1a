// SPDX-License-Identifier: GPL-2.0-or-later
#include "sys/ring-set.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "sys/kernel.h"

/* A large ring buffer is there for bursts, so its reader is woken before it is half full. */
#define MAX_WATERMARK (2 << 20)

static struct error *open_dummy_events(struct ring_set *set, const struct perf_event_attr *model,
				       const int_vec *places, bool are_threads, size_t pages)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.disabled = 1,
		.exclude_kernel = 1,
		.exclude_hv = 1,
		.use_clockid = model->use_clockid,
		.clockid = model->clockid,
		.write_backward = model->write_backward,
		.watermark = 1,
		.wakeup_watermark = model->watermark ?
					    model->wakeup_watermark :
					    min(pages * getpagesize() / 2, MAX_WATERMARK),
	};

	vec__for_each(place, places) {
		struct cpu_ring ring = { .cpu = are_threads ? -1 : *place,
					 .tid = are_threads ? *place : 0 };
		int fd = perf_event__open(&attr, ring.tid, ring.cpu, -1, 0);

		if (fd < 0 && errno == ESRCH)
			continue;
		if (fd < 0) {
			struct error *err = error__system("cannot create a ring buffer for %s %d",
							  are_threads ? "thread" : "CPU", *place);

			ring_set__close(set);
			return err;
		}
		vec__push(&set->all, ring);
		vec__push(&set->fds, fd);
	}
	return NULL;
}

static int map_all(struct ring_set *set, size_t pages, bool backward)
{
	for (size_t i = 0; i < set->all.len; i++)
		if (!ring__map(&set->all.items[i].ring, set->fds.items[i], pages, backward))
			return errno;
	return 0;
}

static struct error *cannot_map(size_t pages, size_t count, int code)
{
	struct error *err = error__new("cannot map %zu ring buffers of %zu KiB: ", count,
				       pages * getpagesize() / 1024);

	if (code != EPERM)
		return error__append(err, "%s. Use a smaller -m.", strerror(code));
	return error__append(err,
			     "that is more locked memory than kernel.perf_event_mlock_kb (%ld) and "
			     "ulimit -l allow. Use a smaller -m.",
			     kernel__setting("perf_event_mlock_kb", 0));
}

static struct error *open_set(struct ring_set *set, const struct perf_event_attr *model,
			      const int_vec *places, bool are_threads, size_t pages,
			      bool may_shrink)
{
	for (;; pages /= 2) {
		TRY(open_dummy_events(set, model, places, are_threads, pages));

		int code = map_all(set, pages, model->write_backward);

		if (!code)
			return NULL;
		ring_set__close(set);
		if (!may_shrink || pages == 1 || (code != EPERM && code != ENOMEM))
			return cannot_map(pages, places->len, code);
	}
}

size_t ring_set__pages(size_t size)
{
	return (size - 1) / getpagesize() + 1;
}

struct error *ring_set__open(struct ring_set *set, const struct perf_event_attr *model,
			     const int_vec *cpus, size_t pages, bool may_shrink)
{
	return open_set(set, model, cpus, false, pages, may_shrink);
}

struct error *ring_set__open_for_threads(struct ring_set *set, const struct perf_event_attr *model,
					 const int_vec *tids, size_t pages, bool may_shrink)
{
	return open_set(set, model, tids, true, pages, may_shrink);
}

struct error *ring_set__open_event(struct ring_set *set, const struct perf_event_attr *attr,
				   int tid)
{
	struct error *err = NULL;

	for (size_t i = 0; i < set->all.len; i++) {
		int cpu = set->all.items[i].cpu, fd = perf_event__open(attr, tid, cpu, -1, 0);

		if (fd < 0 || ioctl(*vec__push(&set->events, fd), PERF_EVENT_IOC_SET_OUTPUT,
				    set->fds.items[i]))
			err = err ?: error__system("cannot open an event on CPU %d", cpu);
	}
	return err;
}

void ring_set__close_events(struct ring_set *set)
{
	perf_event__close_all(&set->events);
}

void ring_set__read_one(struct ring_set *set, size_t index, ring_reader *reader, void *context)
{
	struct ring *ring = &set->all.items[index].ring;

	/* The kernel would overwrite the records of a backward one while they are read. */
	if (ring->backward)
		ioctl(set->fds.items[index], PERF_EVENT_IOC_PAUSE_OUTPUT, 1);
	ring__read(ring, reader, context);
	if (ring->backward)
		ioctl(set->fds.items[index], PERF_EVENT_IOC_PAUSE_OUTPUT, 0);
}

void ring_set__read(struct ring_set *set, ring_reader *reader, void *context)
{
	for (size_t i = 0; i < set->all.len; i++)
		ring_set__read_one(set, i, reader, context);
}

void ring_set__drain(struct ring_set *set, struct buf *out)
{
	ring_set__read(set, ring__append_record, out);
}

void ring_set__close(struct ring_set *set)
{
	ring_set__close_events(set);
	vec__for_each(ring, &set->all)
		ring__unmap(&ring->ring);
	vec__free(&set->all);
	perf_event__close_all(&set->fds);
}
