/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a call may do besides returning, as far as the code that it reaches shows. */
#pragma once

#include "probe/flow/flow-graph.h"
#include "probe/target/library-functions.h"

/* A set of enum call_behaviour. @probed is the entry of the function that the answer is for. */
unsigned int callees__of_call(struct flow_graphs *graphs, const struct instruction *call,
			      u64 probed);
unsigned int callees__of_function(struct flow_graphs *graphs, u64 entry);

/* Whether a probe just before a call is as good as one after it: it returns, and does not wait. */
bool callees__returns_promptly(struct flow_graphs *graphs, const struct instruction *call);
/* Whether the kernel can replace the return address for as long as such a call lasts. */
bool callees__allow_uretprobe(struct probe_target *target, unsigned int behaviour);
/* Whether anything suggests that such a call is left in another way than by returning. */
bool callees__may_not_return(struct probe_target *target, unsigned int behaviour);
