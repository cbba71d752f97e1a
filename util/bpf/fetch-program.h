/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A program for a kprobe or uprobe event. It makes the fetches that have DEFERRED_FETCH, and
 * writes the values to a ring buffer. Each hit writes at least one piece before its sample is
 * taken. If the ring is full, the hit is counted and gives no sample.
 */
#pragma once

#include "bpf/entry-values.h"

enum piece_kind {
	PIECE_BYTES,
	PIECE_STRING,		/* with its terminator; empty if it cannot be read */
	PIECE_STRING_CONTINUED, /* the same, continuing the previous piece */
};

/* A record of the ring. The pieces of one hit have the same first three members. */
struct value_piece {
	u64 time; /* by CLOCK_MONOTONIC */
	u32 tid;  /* as in the field common_pid; for an idle task, its CPU with all bits flipped */
	u32 event;
	u16 offset; /* of the field in the sample's raw data */
	u16 size;
	u16 kind;
	u16 is_consumed; /* 0, for the reader's use */
	char bytes[];
};

/* It starts zeroed except for its first group of members, and owns the descriptors. */
struct fetch_program {
	u32 event;			  /* the number that its pieces get */
	const struct entry_values *entry; /* for FETCH_ENTRY; may be NULL */

	int fd, dropped;
	int_vec fds;
};

/* @sites are those of the event that has the tracefs @format. */
struct error *fetch_program__load(struct fetch_program *program, const struct probe_def *sites,
				  size_t count, const char *format, int ring);
/* How many hits found the ring full, or were lost by ->entry. */
u64 fetch_program__dropped(const struct fetch_program *program);
void fetch_program__close(struct fetch_program *program);
