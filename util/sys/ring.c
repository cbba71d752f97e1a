// SPDX-License-Identifier: GPL-2.0-or-later
#include "sys/ring.h"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/vec.h"

int perf_event__open(const struct perf_event_attr *attr, int pid, int cpu, int group,
		     unsigned long flags)
{
	struct perf_event_attr copy = *attr; /* the kernel writes to it on E2BIG */

	copy.size = sizeof(copy);
	return (int)syscall(SYS_perf_event_open, &copy, pid, cpu, group,
			    flags | PERF_FLAG_FD_CLOEXEC);
}

bool ring__map(struct ring *ring, int fd, size_t pages, bool backward)
{
	size_t page = getpagesize();
	/* A ring that we cannot write our position to is one that the kernel overwrites. */
	char *base = mmap(NULL, (pages + 1) * page, PROT_READ | (backward ? 0 : PROT_WRITE),
			  MAP_SHARED, fd, 0);

	if (base == MAP_FAILED)
		return false;
	*ring = (struct ring){ (void *)base, base + page, pages * page, backward, 0 };
	return true;
}

void ring__unmap(struct ring *ring)
{
	if (ring->control)
		munmap(ring->control, ring->size + getpagesize());
	ring->control = NULL;
}

static void copy_out(const struct ring *ring, u64 position, size_t size, struct buf *out)
{
	size_t start = position & (ring->size - 1), first = min(size, ring->size - start);

	buf__add(out, ring->data + start, first);
	buf__add(out, ring->data, size - first);
}

static size_t record_size(const struct ring *ring, u64 position)
{
	return ((const struct perf_event_header *)(ring->data + (position & (ring->size - 1))))
		->size;
}

/* The newest record is at the head, and the oldest whole one is found by walking from there. */
static void drain_backward(struct ring *ring, u64 head, struct buf *out)
{
	u64 fresh = min(ring->last_head - head, ring->size);
	AUTO_VEC u64_vec positions = {};

	for (u64 at = head, size; (size = record_size(ring, at)) && at - head + size <= fresh;
	     at += size)
		vec__push(&positions, at);
	while (positions.len--)
		copy_out(ring, positions.items[positions.len],
			 record_size(ring, positions.items[positions.len]), out);
}

void ring__drain(struct ring *ring, struct buf *out)
{
	u64 head = __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE);

	if (ring->backward) {
		drain_backward(ring, head, out);
	} else {
		copy_out(ring, ring->last_head, head - ring->last_head, out);
		__atomic_store_n(&ring->control->data_tail, head, __ATOMIC_RELEASE);
	}
	ring->last_head = head;
}
