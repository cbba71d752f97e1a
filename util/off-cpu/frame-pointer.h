/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Of a blocked thread, /proc gives only the stack pointer and the program counter. Code that keeps
 * a frame pointer cannot be unwound without that too, so it is worked out from the stack.
 */
#pragma once

#include "dwarf/cfi/step.h"
#include "off-cpu/time-tracker.h"

struct code_file {
	bool was_tried;
	struct elf_file *elf; /* NULL if it cannot be read */
	struct frame_table rules;
};

/* The files that have been opened for that, by dso index. It starts zeroed and owns them. */
struct code_files {
	VEC(struct code_file) all;
};

struct recovered_frame {
	u64 pointer;		  /* of the innermost function that keeps one, or 0 */
	bool needs_link_register; /* CFI leads no further without it */
};

/* @frame is the innermost. */
struct recovered_frame frame_pointer__recover(struct code_files *files,
					      struct time_tracker *tracker,
					      const struct thread_time *thread, struct frame frame);
void code_files__free(struct code_files *files);
