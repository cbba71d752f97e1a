// SPDX-License-Identifier: GPL-2.0-or-later
#include "sys/ring.h"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

int perf_event__open(const struct perf_event_attr *attr, int pid, int cpu, int group,
		     unsigned long flags)
{
	struct perf_event_attr copy = *attr; /* the kernel writes to it on E2BIG */

	copy.size = sizeof(copy);
	return (int)syscall(SYS_perf_event_open, &copy, pid, cpu, group,
			    flags | PERF_FLAG_FD_CLOEXEC);
}

void perf_event__prepare_for_tasks(void *unused UNUSED)
{
	const struct perf_event_attr attr = { .type = PERF_TYPE_SOFTWARE,
					      .config = PERF_COUNT_SW_DUMMY,
					      .disabled = 1,
					      .exclude_kernel = 1 };
	int fd = perf_event__open(&attr, 0, -1, -1, 0);

	guard__close(&fd);
}

void perf_event__close_all(int_vec *fds)
{
	vec__for_each(fd, fds)
		close(*fd);
	vec__free(fds);
}

bool ring__map(struct ring *ring, int fd, size_t pages, bool backward)
{
	size_t page = getpagesize();
	/* Without PROT_WRITE there is no data_tail, and the kernel overwrites old records. */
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

/* Only a record that wraps around the end of the ring buffer is copied before it is read. */
static void deliver_record(const struct ring *ring, u64 position, size_t size, ring_reader *reader,
			   void *context)
{
	size_t start = position & (ring->size - 1), first = min(size, ring->size - start);
	AUTO_BUF struct buf joined = {};

	if (first < size) {
		buf__add(&joined, ring->data + start, first);
		buf__add(&joined, ring->data, size - first);
	}
	reader(context, cursor__of(joined.data ?: ring->data + start, size));
}

static size_t record_size(const struct ring *ring, u64 position)
{
	return ((const struct perf_event_header *)(ring->data + (position & (ring->size - 1))))
		->size;
}

/* The newest record is at the head, and the oldest whole one is found by walking from there. */
static void read_backward(struct ring *ring, u64 head, ring_reader *reader, void *context)
{
	u64 fresh = min(ring->last_head - head, ring->size);
	AUTO_VEC u64_vec positions = {};

	for (u64 at = head, size; (size = record_size(ring, at)) && at - head + size <= fresh;
	     at += size)
		vec__push(&positions, at);
	while (positions.len--)
		deliver_record(ring, positions.items[positions.len],
			       record_size(ring, positions.items[positions.len]), reader, context);
}

/* data_tail advances in steps, since the kernel keeps writing meanwhile. */
static void read_forward(struct ring *ring, u64 head, ring_reader *reader, void *context)
{
	for (u64 at = ring->last_head, freed = at, size; at < head; at += size) {
		size = record_size(ring, at) ?: head - at;
		deliver_record(ring, at, size, reader, context);
		if (at + size == head || at - freed >= ring->size / 16)
			__atomic_store_n(&ring->control->data_tail, freed = at + size,
					 __ATOMIC_RELEASE);
	}
}

void ring__read(struct ring *ring, ring_reader *reader, void *context)
{
	u64 head = __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE);

	(ring->backward ? read_backward : read_forward)(ring, head, reader, context);
	ring->last_head = head;
}

void ring__append_record(void *out, struct cursor record)
{
	buf__add(out, record.next, record.left);
}
