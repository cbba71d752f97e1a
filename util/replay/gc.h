/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Garbage collection for a live session: frees exited tasks, their comms, their dsos and their
 * locations. Between gc__start() and gc__finish() the caller passes each id that it still needs to
 * a gc__keep_*() function, and uses the returned id from then on.
 */
#pragma once

#include "replay/session.h"

struct gc {
	struct session *session;
	struct locations old_locations;
	struct intern_table comms;
	task_vec tasks;
	struct hashmap comm_ids, task_ids; /* the new id plus one, by the old */
};

void gc__start(struct gc *gc, struct session *session);
/* A location must not be an inlined frame. */
u32 gc__keep_location(struct gc *gc, u32 id);
u32 gc__keep_comm(struct gc *gc, u32 comm);
u32 gc__keep_task(struct gc *gc, u32 task);
void gc__finish(struct gc *gc);
