/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Pairs the entries and returns of function_graph, and applies -G, -g and --graph-opts to them. The
 * kernel could do the same, but only for all its tracers at once. It starts zeroed but for its
 * first group of members.
 */
#pragma once

#include "ftrace/options.h"
#include "ftrace/symbols.h"
#include "ftrace/tasks.h"

struct ftrace_call {
	u64 address;
	u32 level; /* how many shown calls it is inside */
	/* At its return: */
	u64 duration;
	bool is_whole; /* its entry was seen, and no record has been lost since */
};

struct ftrace_calls {
	const struct ftrace_options *options;
	struct ftrace_symbols *symbols;
	struct ftrace_tasks *tasks;

	VEC(u8) roles;		    /* by a function's index */
	u64 gap_end;		    /* of the latest loss, or 0 */
	u64 entered, whole, broken; /* of the calls that pass the filters */
	u64 too_deep;		    /* calls that the kernel had no room to follow */
};

/* For an entry or a return. Returns whether it passes the filters. */
bool ftrace_calls__add(struct ftrace_calls *calls, const struct ftrace_record *record,
		       struct ftrace_call *call);
/* A task may have moved to the CPU of the loss and back, so no open call of any task is paired. */
void ftrace_calls__note_loss(struct ftrace_calls *calls, const struct raw_record *loss);
void ftrace_calls__free(struct ftrace_calls *calls);
