/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Finds the spans of time in which a running source has lost records, as soon as a batch has been
 * drained. It starts zeroed.
 */
#pragma once

#include "measure/source.h"

struct ring_gap {
	u64 start, end;
};

struct ring_account {
	u64 last_time;
	u64 bytes, earlier_bytes; /* that this batch and the one before took in the ring */
	u64 reported, counted;	  /* lost records, by LOST records and by the counters */
};

struct ring_gaps {
	VEC(struct ring_account) by_cpu;
	VEC(struct ring_gap) found; /* the latest start first; the caller removes them */
};

/* @clock_offset is how far clock__now() is ahead of the records' times. */
void ring_gaps__scan(struct ring_gaps *gaps, const struct source *source, u64 clock_offset);
void ring_gaps__free(struct ring_gaps *gaps);
