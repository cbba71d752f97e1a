/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Reads the state and the stack of a blocked thread from /proc and from its memory. The thread is
 * never stopped or woken. It starts zeroed except for its first group of members.
 */
#pragma once

#include "elf/kallsyms.h"
#include "off-cpu/frame-pointer.h"

struct inspector {
	struct time_tracker *tracker;
	u64 clock_offset; /* how far clock__now() is ahead of the records' times */

	struct kallsyms kallsyms; /* read on first use */
	bool has_read_kallsyms;
	struct hashmap by_name; /* by a name's hash: the last function that has it */
	VEC(const struct raw_symbol *) namesakes; /* by index: the one before with that hash */
	struct intern_table kernel_frames;	  /* as /proc/TID/stack spells them */
	u64_vec kernel_addresses;		  /* of those; 0 if it is not known */
	struct code_files files;
};

/* It takes 50 ms or more, so call it early if threads will be inspected at the start. */
void inspector__read_kallsyms(struct inspector *inspector);
/* Sets the thread's ->inspection. What we are not allowed to read is left out of its stack. */
void inspector__inspect(struct inspector *inspector, struct thread_time *thread);
void inspector__free(struct inspector *inspector);
