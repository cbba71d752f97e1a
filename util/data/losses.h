/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the kernel says that it could not deliver. It starts zeroed. */
#pragma once

#include "base/error.h"
#include "data/event.h"

struct losses {
	u64 in_rings;	 /* by LOST records, which a full ring causes */
	u64 by_counters; /* the same losses and any others, on kernels that count them */
	u64 throttles;
	u64 hits;		 /* those of probes and tracepoints, among ->by_counters */
	bool hits_are_uncounted; /* so any that ->in_rings has may be such */
};

void losses__note(struct losses *losses, const struct record *record);
/* Says what was lost, if anything was, and what to do about it. */
void losses__warn(const struct losses *losses);
/* The same, but lost hits are an error unless @inexact is set: every one of them counts. */
struct error *losses__enforce(const struct losses *losses, bool inexact);
