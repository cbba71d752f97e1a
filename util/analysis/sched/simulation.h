/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A workload of threads that use the CPU, sleep and wake each other as recorded tasks did. It
 * starts zeroed, and owns its steps.
 */
#pragma once

#include <semaphore.h>

#include "base/error.h"
#include "base/vec.h"

struct step {
	enum step_kind {
		STEP_RUN,   /* for this much CPU time */
		STEP_SLEEP, /* for this long */
		STEP_WAIT,  /* until another task wakes it */
		STEP_WAKE,  /* the task of this index */
	} kind;
	u64 value;
};

struct simulated_task {
	const char *comm;	/* borrowed */
	VEC(struct step) steps; /* one without any gets no thread */

	struct simulation *simulation;
	sem_t wakeups;
	u64 cpu_time;
};

struct simulation {
	VEC(struct simulated_task) tasks;

	sem_t arrivals, start;
	bool is_cancelled;
};

struct simulation_times {
	u64 elapsed, cpu;
};

/* Runs it once. Each wait must have its wake-up, in an order in which they once happened. */
struct error *simulation__run(struct simulation *simulation, struct simulation_times *times);
void simulation__free(struct simulation *simulation);
