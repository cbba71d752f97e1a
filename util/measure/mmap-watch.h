/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Wakes the recorder as soon as the target maps code. The rings wake it only when they are half
 * full, and by then a short-lived process, its container or its file may be gone.
 */
#pragma once

#include "measure/rings.h"

/* It starts zeroed. It is best effort: without descriptors or memory to spare it stays silent. */
struct mmap_watch {
	struct rings rings;
	int_vec fds;
	bool inherit;
};

void mmap_watch__open(struct mmap_watch *doorbell, const struct target *target);
void mmap_watch__add_thread(struct mmap_watch *doorbell, int tid);
/* Says whether it has rung. Threads that it heard start are added to @born, which may be NULL. */
bool mmap_watch__drain(struct mmap_watch *doorbell, struct hashmap *born);
void mmap_watch__close(struct mmap_watch *doorbell);
