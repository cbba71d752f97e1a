/* SPDX-License-Identifier: GPL-2.0-or-later */
/* perf_event_open, and the mmap ring buffer of one perf event. */
#pragma once

#include <linux/perf_event.h>

#include "base/buf.h"
#include "base/cursor.h"
#include "base/vec.h"

/* Returns a descriptor, or -1 with errno set. */
int perf_event__open(const struct perf_event_attr *attr, int pid, int cpu, int group,
		     unsigned long flags);
/*
 * The first event on a task makes the kernel patch its scheduler and wait for an RCU grace period,
 * some 15 ms. This pool job gets that over with while other work goes on.
 */
void perf_event__prepare_for_tasks(void *unused);
/* Closes the descriptors and frees the vector. */
void perf_event__close_all(int_vec *fds);

/* It owns the mapping, not the descriptor. */
struct ring {
	struct perf_event_mmap_page *control;
	const char *data;
	size_t size;
	bool backward; /* the kernel writes downwards and overwrites the oldest records */
	u64 last_head;
};

/* Returns false with errno set. */
bool ring__map(struct ring *ring, int fd, size_t pages, bool backward);
void ring__unmap(struct ring *ring);

static inline bool ring__is_empty(const struct ring *ring)
{
	return __atomic_load_n(&ring->control->data_head, __ATOMIC_RELAXED) == ring->last_head;
}

typedef void ring_reader(void *context, struct cursor record);

/* Consumes the records, oldest first. */
void ring__read(struct ring *ring, ring_reader *reader, void *context);
/* A ring_reader whose context is the struct buf to append to. */
void ring__append_record(void *out, struct cursor record);
