/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The threads of a recording, their names and their address spaces. The table owns them. */
#pragma once

#include "base/hashmap.h"
#include "base/intern.h"
#include "data/records.h"
#include "symbol/map.h"

struct thread {
	s32 pid, tid;
	u32 comm; /* see threads__comm() */
	bool named, exited;
	bool is_stale; /* the next sweep may forget it */
	struct address_space *space;
};

/* Of all the processes that are alive at one time. Each fork copies its parent's. */
#define MAPPINGS_MAX 4000000

struct threads {
	struct hashmap by_tid;
	struct thread *last_found;
	struct intern_table comms;
	struct hashmap later_names; /* from a stand-in such as ":1234" to the name it then got */
	u32 versions;		    /* the last one given to an address space */
	size_t copied;		    /* mappings, since they were last counted */
	bool is_full; /* there were more than MAPPINGS_MAX, and forks no longer copy any */
};

struct thread *threads__look_up(struct threads *threads, s32 pid, s32 tid);

/* Creates the thread if it is new. */
static inline struct thread *threads__get(struct threads *threads, s32 pid, s32 tid)
{
	struct thread *last = threads->last_found;

	return last && last->tid == tid && last->pid == pid ? last :
							      threads__look_up(threads, pid, tid);
}

void threads__set_comm(struct threads *threads, struct thread *thread, const char *comm);
/* With @share_maps the child of a fork starts with a copy of its parent's mappings. */
void threads__fork(struct threads *threads, const struct task_record *task, bool share_maps);
void threads__forget(struct threads *threads, s32 tid);
/* The name that an id stands for, safe for a terminal. */
const char *threads__comm(const struct threads *threads, u32 comm);
void threads__free(struct threads *threads);
