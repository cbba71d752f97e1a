/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A session that is fed from the kernel as things happen. It starts zeroed. */
#pragma once

#include "measure/setup.h"
#include "measure/source.h"
#include "replay/replay.h"

struct live {
	struct source source;
	struct session session;
	struct replay replay;
	struct buf tracing_data;
	/* For a consumer with NEEDS_GAPS. */
	struct buf held, settled;
	u64_vec lost; /* by counter, when it was last asked */
};

#define AUTO_LIVE GUARD(live__close)

/* Opens ->source, whose other members of the caller's may have been set, and the session. */
struct error *live__open(struct live *live, struct measure_setup *setup,
			 const struct session_options *options, int interval_ms);
/* The same, and starts measuring. */
struct error *live__start(struct live *live, struct measure_setup *setup,
			  const struct session_options *options, int interval_ms);
/* Says who gets the samples, and replays the records of what was there before. */
struct error *live__attach(struct live *live, struct consumer consumer);
/*
 * Waits for a batch of records, and replays it. A consumer with NEEDS_GAPS pairs events, so it gets
 * the latest ones only with the next batch, when no earlier one can come and all losses are known.
 */
struct error *live__next_batch(struct live *live);
void live__close(struct live *live);
