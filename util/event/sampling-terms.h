/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The terms, such as call-graph=dwarf, that override the sampling options for one event. */
#pragma once

#include "event/sampling.h"

#define SAMPLING_TERM_NAMES \
	"call-graph, stack-size, max-stack, branch_type, time, [no-]inherit, [no-]overwrite"

/* Zeroed, it overrides nothing. */
struct sampling_terms {
	const char *call_graph; /* "fp", "dwarf", "unwind", "lbr" or "no" */
	u64 stack_size, max_stack;
	bool has_branches, any_branch;
	u64 branches;
	enum choice time, inherit, overwrite;
};

/* Takes KEY or KEY=VALUE. */
bool sampling_terms__has_key(const char *term);
/* For such a key. @value is NULL without a "=". */
struct error *sampling_terms__parse(struct sampling_terms *terms, const char *key,
				    const char *value);
/* Whether any is set that means nothing for a count. */
bool sampling_terms__need_samples(const struct sampling_terms *terms);
/* Gives a copy of the common options the stacks, branches and overwriting of this event. */
struct error *sampling_terms__apply(const struct sampling_terms *terms, struct sampling *sampling);
