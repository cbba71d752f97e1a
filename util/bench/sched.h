/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Tasks that wake each other through pipes and sockets. */
#pragma once

#include "base/error.h"
#include "bench/result.h"

/* A group has this many senders, and as many receivers. */
#define MESSAGING_GROUP_SIZE 20

struct sched_bench {
	u64 loops, groups;
	u64 write_size;		/* of pipe */
	const char *cgroups[2]; /* for its two tasks; each may be NULL or empty */
	bool threads;
	bool pipes;	  /* messaging uses them in place of sockets */
	bool nonblocking; /* pipe waits in epoll_wait(), not in read() */
};

/* Two tasks pass a message back and forth. These take a struct sched_bench. */
struct error *sched_bench__pipe(void *bench, struct bench_result *result);
/* In each group, every sender writes to every receiver. */
struct error *sched_bench__messaging(void *bench, struct bench_result *result);
