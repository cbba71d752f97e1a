/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A site is one address at which a probe is placed. A probe point, which is one function or one
 * line of it, has a site for each copy of its code and becomes one event. What a site points to
 * lives as long as the target.
 */
#pragma once

#include "arch/code.h"
#include "dwarf/scope/scope.h"
#include "probe/spec/call-step.h"
#include "probe/target/target.h"

struct site {
	u64 address;			       /* as the target's symbols have it */
	const char *function;		       /* the name that matched, as the file has it */
	const struct raw_symbol *symbol;       /* that it was found by, if any */
	u64 offset;			       /* from ->symbol */
	const struct instance *instance;       /* that it was found by, if any */
	const struct indexed_function *source; /* its function in the debug information, if known */
	const struct scope *scope;	       /* see site__scope() */
	bool is_statement;
	bool is_fixed;	   /* the user named this very instruction */
	bool is_advanced;  /* past the entry of ->scope; see short-pointers.h */
	bool is_exit;	   /* a plain uprobe that replaces a uretprobe */
	bool is_after_end; /* such an exit is on the instruction that follows the call */
	bool is_in_caller; /* it is on the call instruction, or just after it */
	enum call_step step;
	const char *no_retval_reason; /* why $retval cannot be read at such an exit, or NULL */

	u32 point_id; /* the same for all sites of one function, or of one line */
	u64 host; /* the entry of the out-of-line function that it is in; valid with ->has_host */
	bool has_host;
	u64 latest_address; /* if not 0, the probe may move forward up to here */
	/* What changes between the probe and the address whose values it has to read. */
	u64 changed_registers;
	bool changes_memory;

	const char *reject_reason; /* why the probe point's hits or values would be wrong */
	const char *arguments;	   /* as tracefs takes them, each with a space before it */
	const char *labels;	   /* of their fields; see probe-fields/probe-label.h */
	const char *frame;	   /* hidden fetches that only a BPF program makes; may be NULL */
	bool is_unplaced;	   /* no probe goes here; it only carries ->reject_reason */
};

typedef VEC(struct site) site_vec;

/* How many sites, from index @first on, belong to one probe point. */
size_t sites__count_in_point(const site_vec *sites, size_t first);
/* NULL if the debug information does not cover the site. */
const struct scope *site__scope(struct probe_target *target, struct site *site);
/* Moves the site to @address, across @instruction, and notes what that instruction changes. */
void site__move_across(struct site *site, const struct instruction *instruction, u64 address);
