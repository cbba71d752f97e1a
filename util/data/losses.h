/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Totals of PERF_RECORD_LOST, LOST_SAMPLES and THROTTLE. It starts zeroed. */
#pragma once

#include "base/error.h"
#include "data/event.h"

struct losses {
	u64 in_rings;	 /* from LOST records: a ring buffer was full */
	u64 by_counters; /* from LOST_SAMPLES: those and any others, given PERF_FORMAT_LOST */
	u64 throttles;
	u64 hits;		 /* the probe and tracepoint hits among ->by_counters */
	int unrecorded_cpu;	 /* plus one: it came online during the run */
	bool has_hits;		 /* some event is a probe or a tracepoint */
	bool hits_are_uncounted; /* no PERF_FORMAT_LOST, so all of ->in_rings may be hits */
};

void losses__add(struct losses *losses, const struct record *record);
/* Says what was lost, if anything was, and what to do about it. */
void losses__warn(const struct losses *losses);
/* The same, but lost hits are an error unless @inexact is set: every one of them counts. */
struct error *losses__enforce(const struct losses *losses, bool inexact);
