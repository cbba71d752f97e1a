/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The address, function and binary of a sample or of its frames. The text of a location is made
 * once. It starts zeroed below the gap.
 */
#pragma once

#include "replay/consumer.h"
#include "script/names.h"

/* A location's line in a stack, as printed with these fields. */
struct frame_line {
	const char *line;
	u32 size, fields;
};

struct code_lines {
	const struct address_names *names;
	u64 max_stack;

	struct intern_table last_frames;
	VEC(struct frame_line) frames; /* by location */
	struct arena texts;
};

/* Stacks will end at the first of the functions in this list. */
struct error *code_lines__stop_at(struct code_lines *lines, const char *list);
/* Ends the line, and appends one for each frame. */
void code_lines__print_stack(struct code_lines *lines, const struct hit *hit, u32 fields,
			     struct buf *out);
/* Appends the sample's own code to the line. */
void code_lines__print_own(struct code_lines *lines, const struct hit *hit, u32 fields,
			   struct buf *out);
/* Call it before locations are renumbered. */
void code_lines__forget(struct code_lines *lines);
void code_lines__free(struct code_lines *lines);
