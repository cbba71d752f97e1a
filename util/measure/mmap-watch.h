/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Wakes the recorder at each PERF_RECORD_MMAP, FORK and EXIT of the target. The ring buffers of the
 * samples wake it only at their watermark, and by then a short-lived process, its container or its
 * binary may be gone.
 */
#pragma once

#include "base/hashmap.h"
#include "event/target.h"
#include "sys/ring-set.h"

/* It starts zeroed. It is best effort: without descriptors or locked memory it reports nothing. */
struct mmap_watch {
	struct ring_set rings;
	bool inherit;
};

void mmap_watch__open(struct mmap_watch *watch, const struct target *target);
void mmap_watch__add_thread(struct mmap_watch *watch, int tid);
/* Says whether any record has come. New threads are added to @forked, which may be NULL. */
bool mmap_watch__drain(struct mmap_watch *watch, struct hashmap *forked);
void mmap_watch__close(struct mmap_watch *watch);
