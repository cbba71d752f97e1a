/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a call may do besides returning, found by scanning the functions that it can reach. */
#pragma once

#include "probe/flow/flow-graph.h"
#include "probe/target/library-functions.h"

/* A set of enum call_behaviour. @probed is the entry of the function that the answer is for. */
unsigned int callees__of_call(struct flow_graphs *graphs, const struct instruction *call,
			      u64 probed);
unsigned int callees__of_function(struct flow_graphs *graphs, u64 entry);

/*
 * Whether the callee runs only known code that does not block, unwind or exit. A probe just before
 * such a call is as good as one after it.
 */
bool callees__returns_promptly(struct flow_graphs *graphs, const struct instruction *call);
bool callees__handles_signals(struct probe_target *target);
/* Whether a uretprobe, which replaces the return address, is safe during such a call. */
bool callees__allow_uretprobe(struct probe_target *target, unsigned int behaviour);
/* The same for a call that runs nothing but one function of another file. It allows more. */
bool callees__allow_uretprobe_in_libc(struct probe_target *target, unsigned int behaviour);
/* Whether such a call may end in an exception, a longjmp or an exit. */
bool callees__may_not_return(struct probe_target *target, unsigned int behaviour);
