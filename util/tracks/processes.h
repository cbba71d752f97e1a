/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Groups the tracks of threads by process, and gives each task an id of its own. Viewers go by ids,
 * which repeat in several recordings and when the kernel reuses them.
 */
#pragma once

#include "tracks/tracks.h"

struct track_process {
	s32 id;
	const char *name; /* with the true pid, if ->id is not that */
};

struct track_thread {
	u32 process; /* an index */
	s32 id;
	const char *name; /* in the same way */
};

struct track_processes {
	VEC(struct track_process) all;
	struct track_thread *threads; /* by track; that of a CPU is zeroed */
	struct arena arena;
};

#define AUTO_TRACK_PROCESSES GUARD(track_processes__free)

struct track_processes tracks__group(const struct tracks *tracks);
void track_processes__free(struct track_processes *processes);
