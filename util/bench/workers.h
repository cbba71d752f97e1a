/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The threads or processes of one run. Each is held back until all exist, so that making them is
 * not measured. The set starts zeroed but for its first group of members, and must not move.
 * Closing it ends and reaps whatever is left, and no worker outlives kperf.
 */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "base/pool.h"
#include "bench/result.h"
#include "sys/signals.h"

struct workers;

typedef struct error *worker_function(struct workers *workers, void *context, size_t index);

struct workers {
	bool are_processes;
	bool are_pinned;	  /* each to one of our CPUs, in turn */
	worker_function *prepare; /* each runs it before the start; may be NULL */

	struct workers_shared *shared; /* NULL until there is a worker */
	size_t count;
	struct pool pool;
	int_vec pids; /* of the processes that have not been reaped */
	struct signals signals;
	u64 start_time;
	struct arena arena;
};

#define AUTO_WORKERS GUARD(workers__close)

/* Adds @count workers, which get the indexes from 0 on. */
struct error *workers__add(struct workers *workers, size_t count, worker_function *function,
			   void *context);
/* Lets them all go. */
struct error *workers__start(struct workers *workers);
/* Waits for them all, and gives the time from the start until the last was done. */
struct error *workers__finish(struct workers *workers, u64 *elapsed);
/* Starts threads, and stops them after @duration or on a signal. Sets ->elapsed and ->signal. */
struct error *workers__run_for(struct workers *workers, u64 duration, struct bench_result *result);
/* The error of the first worker that has failed, or NULL. */
struct error *workers__check(const struct workers *workers);
void workers__stop(struct workers *workers);
/* A thread that has been started must by now be able to return. */
void workers__close(struct workers *workers);

/* For workers. They are asked to stop also when one of them fails. */
bool workers__should_stop(const struct workers *workers);
void workers__wait_for_stop(const struct workers *workers);
