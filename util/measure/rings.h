/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One ring buffer for each CPU, into which all counters on that CPU write. It owns them. */
#pragma once

#include "measure/counters.h"
#include "sys/ring.h"

struct cpu_ring {
	struct ring ring;
	/* A counter on ourselves holds the ring: one on the target hangs up when that ends. */
	int fd;
	int cpu;
};

struct rings {
	VEC(struct cpu_ring) all;
	const struct event_list *events; /* set if their samples' copies of stacks are trimmed */
};

/*
 * Opens rings for the counters that overwrite their oldest records, or for the others, if there are
 * any. With @pages 0 the size is chosen, and lowered to what the limit on locked memory allows.
 */
struct error *rings__open(struct rings *rings, const struct counters *counters,
			  const struct event_list *events, const struct target *target,
			  size_t pages, bool overwritten);
/* Rings of a given size, with nothing connected yet. The rings take their clock and wake-ups from
 * @model. */
struct error *rings__create(struct rings *rings, const struct perf_event_attr *model,
			    const struct target *target, size_t pages);
/* Opens an event for each ring on one thread, as far as that works, and appends to @fds. */
void rings__connect(const struct rings *rings, const struct perf_event_attr *attr, int tid,
		    int_vec *fds);
void rings__drain(struct rings *rings, struct buf *out);
void rings__close(struct rings *rings);

/* Parses -m: a number of pages, or a size with a unit. It is rounded up to a power of two. */
struct error *rings__parse_size(void *pages, const char *text);

#define RING_OPTION(pages)                                                 \
	OPT_CALLBACK('m', "mmap-pages", rings__parse_size, pages, "pages", \
		     "the size of each CPU's ring buffer")
