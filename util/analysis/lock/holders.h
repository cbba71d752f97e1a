/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Who held each lock that a live run sees a wait for. A BPF program writes that just before each
 * sample, and it is matched by thread, lock and time. It starts zeroed, and owns the program.
 */
#pragma once

#include "base/hashmap.h"
#include "bpf/holder-program.h"
#include "bpf/ringbuf.h"

struct lock_holders {
	struct ringbuf ring;
	int link;
	bool is_attached;
	struct buf pending;    /* struct holder_record, by time */
	size_t next;	       /* the offset of the first that has not been applied */
	u64 drained;	       /* every record from before this time is pending or applied */
	struct hashmap latest; /* by waiter: its last record */
};

/* Call it before the events are opened, whose clock must be CLOCK_MONOTONIC. */
struct error *lock_holders__open(struct lock_holders *holders, u64 entries);
/* Call it now and then, so that the ring does not fill with the records of other tasks. */
void lock_holders__drain(struct lock_holders *holders);
/* For a sample of lock:contention_begin; NULL if it has none. It holds until the next call. */
const struct holder_record *lock_holders__find(struct lock_holders *holders, u32 waiter,
					       u64 address, u64 time);
void lock_holders__close(struct lock_holders *holders);
