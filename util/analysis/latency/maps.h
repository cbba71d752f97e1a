/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The BPF maps in which calls are paired and counted, and what they hold. */
#pragma once

#include "analysis/latency/histogram.h"
#include "analysis/latency/plan.h"
#include "bpf/call-slot.h"

enum call_message {
	MESSAGE_ENTRY_LABEL, /* values of --by that have not been seen before */
	MESSAGE_END_LABEL,
	MESSAGE_SLOW_CALL,
};

/* The value of a slot. As it is, it also becomes the raw data of a bpf-output sample. */
struct pending_call {
	u64 start; /* 0 in a slot that is kept for the next call */
	u64 duration;
	u64 hashes[SIDE_COUNT]; /* of the values of --by; 0 for none */
	u64 cgroup;
	char comm[16];
	u16 probes[SIDE_COUNT];
	u16 message;
	u16 is_in_tail_call; /* between the jump and the entry that it leads to */
	u8 records[];	     /* the raw data of the entry, then that of the end */
};

/* These follow the buckets of a histogram. */
#define BUCKET_UNFINISHED (1 << 16)
#define BUCKET_LOST_TAIL_CALL (BUCKET_UNFINISHED + 1)
#define BUCKET_REENTERED (BUCKET_UNFINISHED + 2)

/* Its value is a struct duration_sum. */
struct count_key {
	u32 function, bucket;
	u64 hashes[SIDE_COUNT];
};

struct pairing_counters {
	u64 slots_made;
	u64 without_room;  /* calls that found no slot */
	u64 without_frame; /* hits whose goroutine could not be read */
	u64 without_key;   /* starts of spans whose key could not be read */
	u64 uncounted;	   /* calls with no room for their count */
	u64 lost_messages; /* of slow calls */
};

/* Beyond this many, a slot is deleted when its call ends. */
static inline u64 kept_slots(const struct latency_plan *plan)
{
	return plan->max_pending / 4;
}

struct pairing_maps {
	int pending;
	int counts[2];
	int state; /* a u32: 0 while nothing is timed; else 1 plus the index of the counts in use */
	int counters; /* one struct pairing_counters */
	int zeroes;   /* one empty value of ->pending */
	int labelled; /* the hashes that have been sent in a message */
	int output;   /* a bpf-output event for each CPU */
	u32 record_sizes[SIDE_COUNT];
};

static inline u32 pairing_maps__record_offset(const struct pairing_maps *maps, enum call_side side)
{
	return sizeof(struct pending_call) + (side ? maps->record_sizes[SIDE_ENTRY] : 0);
}

static inline u32 pairing_maps__call_size(const struct pairing_maps *maps)
{
	return pairing_maps__record_offset(maps, SIDE_END) + maps->record_sizes[SIDE_END];
}
