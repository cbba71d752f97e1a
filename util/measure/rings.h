/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The ring buffers that the counters of a selection write to. It starts zeroed and owns them. */
#pragma once

#include "measure/counters.h"
#include "sys/ring-set.h"

struct rings {
	struct ring_set set;
	const struct event_list *events; /* set if the user stack dumps in samples are trimmed */
};

/*
 * Opens them for the counters whose write_backward is @overwritten, if there are any. With @pages 0
 * the size is chosen, and lowered to what the limit on locked memory allows.
 */
struct error *rings__open(struct rings *rings, const struct counters *counters,
			  const struct event_list *events, const struct target *target,
			  size_t pages, bool overwritten);
void rings__drain_one(struct rings *rings, size_t index, struct buf *out);
void rings__drain(struct rings *rings, struct buf *out);
void rings__close(struct rings *rings);

/* Parses -m: a number of pages, or a size with a unit. It is rounded up to a power of two. */
struct error *rings__parse_size(void *pages, const char *text);

#define RING_OPTION(pages)                                                 \
	OPT_CALLBACK('m', "mmap-pages", rings__parse_size, pages, "pages", \
		     "the size of each CPU's ring buffer")
