/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Totals the waits for locks, and their acquisitions, by caller, thread, holder or lock. It starts
 * zeroed but for the members above the gap, and owns the rest.
 */
#pragma once

#include "analysis/frames.h"
#include "replay/consumer.h"
#include "replay/session.h"
#include "resolve/kernel-data.h"

#define NO_LOCATION UINT32_MAX

enum lock_grouping {
	LOCKS_BY_CALLER,
	LOCKS_BY_THREAD,
	LOCKS_BY_HOLDER,
	LOCKS_BY_ADDRESS,
	LOCKS_BY_NAME,
};

struct lock_stats_options {
	enum lock_grouping grouping;
	bool by_stack; /* a caller has a row for each stack */
	u64 max_stack, stack_skip;
	const char *types, *locks, *functions; /* lists that choose the waits, or NULL */
};

struct lock_task {
	const char *comm; /* safe for a terminal; NULL if the task is not known */
	s32 tid;
};

/* An acquisition, or an attempt at one. */
struct lock_use {
	u64 address;
	const char *class; /* lockdep's name for it, or "mmap_lock", or NULL */
	u32 type;
	u32 task; /* see threads__task() */
	struct lock_task waiter, holder;
	u32 caller, stack; /* from lock_stats__locate() */
	bool is_hidden;
	bool is_acquired, is_contended;
	u64 wait;
};

struct lock_row {
	struct lock_use first; /* with the latest name of its task */
	bool has_many_locks;
	u64 acquired, contended, total, min, max;
	struct lock_task top_holder; /* the one that caused most of the total */
	u64 top_holder_total;
};

struct lock_stats {
	const struct lock_stats_options *options;
	struct session *session;

	VEC(struct lock_row) rows;
	struct intern_table keys, stacks, names;
	struct intern_table holder_keys;
	u64_vec holder_totals; /* by key */
	struct frame_filter lock_frames, chosen_frames;
	u32_vec types;
	string_vec locks, functions;
	struct kernel_data data;
	struct hashmap lock_names; /* by address */
	struct arena arena;
};

struct error *lock_stats__init(struct lock_stats *stats);
/* Sets a use's caller and stack from the event at which it began, and applies the filters. */
void lock_stats__locate(struct lock_stats *stats, const struct hit *hit, struct lock_use *use);
void lock_stats__add(struct lock_stats *stats, const struct lock_use *use);
/* Its lockdep class, or the symbol of a static lock, or "". Equal names are one pointer. */
const char *lock_stats__name(struct lock_stats *stats, const struct lock_use *use);
/* A copy of a text that lasts as long as the rows. */
const char *lock_stats__intern(struct lock_stats *stats, const char *text);
void lock_stats__free(struct lock_stats *stats);
