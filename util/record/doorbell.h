/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Wakes the recorder as soon as the target maps code. The rings wake it only when they are half
 * full, and by then a short-lived process, its container or its file may be gone.
 */
#pragma once

#include "record/rings.h"

/* It starts zeroed. It is best effort: without descriptors or memory to spare it stays silent. */
struct doorbell {
	struct rings rings;
	int_vec fds;
	bool inherit;
};

void doorbell__open(struct doorbell *doorbell, const struct target *target);
void doorbell__watch(struct doorbell *doorbell, int tid);
/* Says whether it has rung. Threads that it heard start are added to @born, which may be NULL. */
bool doorbell__answer(struct doorbell *doorbell, struct hashmap *born);
void doorbell__close(struct doorbell *doorbell);
