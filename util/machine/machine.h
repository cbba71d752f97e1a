/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The recorded machine: its threads, and what was mapped where and when. One thread applies the
 * records to it in time order. It starts zeroed, and owns its threads, guests and dsos.
 */
#pragma once

#include "binary/dsos.h"
#include "data/sample.h"
#include "machine/cgroups.h"
#include "machine/guest.h"
#include "machine/snapshot.h"
#include "machine/thread.h"

/* The size of the map_history at which the caller should call machine__retire(). */
#define MACHINE_WINDOW_SIZE 4096
#define MACHINE_MAX_REPLACED 128

struct machine {
	struct dsos dsos;
	struct threads threads;
	struct kernel_space kernel;
	struct guests guests;
	struct cgroups cgroups;
	u64 now;	/* the time of the current record */
	bool is_64_bit; /* so a vdso below 4 GiB is the 32-bit one */
	s32 first_exec; /* the first process that called exec, until it exits, and then -1; or 0 */
};

/* Applies a record that is not a sample. Returns false if it is too short. */
bool machine__apply(struct machine *machine, const struct record *record);
struct dso *machine__map(struct machine *machine, const struct mmap_record *mmap);
/* Classifies a user mapping by its path. A memfd may still turn out to be JIT code. */
enum dso_kind machine__kind_of_mapping(const struct mmap_record *mmap);

/* A sample also shows that its thread exists, and one in user mode that its exec has finished. */
static inline struct thread *machine__apply_sample(struct machine *machine,
						   const struct sample *sample)
{
	machine->now = sample->time;
	return threads__get_sampled(&machine->threads, sample->pid, sample->tid, sample->time,
				    sample__cpumode(sample) == PERF_RECORD_MISC_USER);
}

/* The mappings as they are now. Without a @thread, those of the kernel alone. */
static inline struct map_snapshot machine__snapshot(const struct machine *machine,
						    const struct thread *thread)
{
	return (struct map_snapshot){ machine->now,
				      machine->threads.history.generation,
				      &machine->kernel,
				      thread ? thread->space : NULL,
				      thread ? thread->before_exec : NULL,
				      machine->kernel.modules.version,
				      .user_version = thread ? thread->space->version : 0 };
}

/* Adds those of the guest that a sample was in. @id is that of its counter. */
void machine__add_guest_maps(const struct machine *machine, u64 id, const struct sample *sample,
			     struct map_snapshot *snapshot);

/*
 * Ends a window: frees dead threads and replaced maps, after which no earlier snapshot is valid.
 * It may set ->threads.is_full.
 */
void machine__retire(struct machine *machine);

static inline bool machine__is_window_full(const struct machine *machine)
{
	return machine->threads.history.size >= MACHINE_WINDOW_SIZE ||
	       machine->threads.history.most_replaced >= MACHINE_MAX_REPLACED;
}

/* Makes room for the next recording of a series. The ids of names, tasks and dsos stay valid. */
void machine__end_recording(struct machine *machine);
void machine__free(struct machine *machine);
