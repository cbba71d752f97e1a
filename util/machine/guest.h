/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The KVM guests of a recording, as the records with a guest's cpumode describe them. A guest is
 * identified by the pid of its hypervisor process, or by 0 if the recording has one for all. The
 * table starts zeroed and owns them.
 */
#pragma once

#include "binary/dsos.h"
#include "machine/thread.h"

struct guest {
	s32 pid;
	struct threads threads;
	struct kernel_space kernel;
	struct dso *image; /* of its kernel, once that is mapped */
	bool has_read_files;
};

struct guests {
	struct hashmap by_pid;
	struct hashmap counters; /* see guests__find_counter() */
	struct hashmap sampled;	 /* the pids that guests__map_from_files() has seen */
	u32 default_users;	 /* how many of those have no files of their own */
};

/* Takes the guests' counters from an ID_INDEX record. */
void guests__read_id_index(struct guests *guests, const struct record *record);
/* Where the counter @id was opened. Returns false, and sets nothing, unless that is in a guest. */
bool guests__find_counter(const struct guests *guests, u64 id, s32 *pid, s32 *vcpu);
/* Applies a guest's task or mapping record. Returns false if it is too short. */
bool guests__apply(struct guests *guests, struct dsos *dsos, const struct record *record);
/* For a sample in the guest of @pid: maps what the user's files have and the recording lacks. */
void guests__map_from_files(struct guests *guests, struct dsos *dsos, u64 id, s32 pid);
/* The guest that a sample with this counter id and pid was in, or NULL. */
const struct guest *guests__find(const struct guests *guests, u64 id, s32 pid);
/* The guest's own thread. Only a sample that was taken inside the guest has its @tid. */
const struct thread *guests__find_thread(const struct guests *guests, u64 id, s32 tid);
void guests__retire(struct guests *guests, u64 now);
void guests__free(struct guests *guests);
