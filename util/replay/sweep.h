/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Frees what a live session has gathered and no longer needs: tasks that have ended, their names,
 * their binaries and their addresses. The caller passes each thing that it keeps through a sweep,
 * and uses the id that it gets back from then on.
 */
#pragma once

#include "replay/session.h"

struct sweep {
	struct session *session;
	struct locations old_locations;
	struct intern_table comms;
	task_vec tasks;
	struct hashmap comm_ids, task_ids; /* the new id plus one, by the old */
};

void sweep__start(struct sweep *sweep, struct session *session);
/* A location must not be an inlined frame. */
u32 sweep__keep_location(struct sweep *sweep, u32 id);
u32 sweep__keep_comm(struct sweep *sweep, u32 comm);
u32 sweep__keep_task(struct sweep *sweep, u32 task);
void sweep__finish(struct sweep *sweep);
