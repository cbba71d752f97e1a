/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Feeds records to a consumer in time order, whether they come from a file, a stream or the ring
 * buffers. Task and mapping records advance the machine, and samples are resolved and filtered.
 * What is dead is freed between windows. A replay starts zeroed, and borrows the session.
 */
#pragma once

#include "replay/counter-values.h"
#include "replay/workers.h"

struct replay {
	struct session *session;
	struct consumer consumer;
	struct dispatch dispatch;
	struct delivery delivery;
	struct replay_workers workers; /* without a session if samples are replayed one by one */
	struct merge merge;
	struct counter_values counter_values;
	u64 last_gc_time; /* the sample time of the last garbage collection */
};

/* Replays the whole recording. This can be done once for a session. */
struct error *replay__run(struct session *session, struct consumer consumer);

/* For a live session: the first, and then the second for each batch of records. */
struct error *replay__start(struct replay *replay, struct session *session,
			    struct consumer consumer);
struct error *replay__batch(struct replay *replay, struct cursor records);
void replay__free(struct replay *replay);
