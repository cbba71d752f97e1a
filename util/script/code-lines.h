/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The address, function and binary of a sample or of its frames. The text of a location is made
 * once. It starts zeroed below the gap.
 */
#pragma once

#include "replay/consumer.h"
#include "script/names.h"
#include "script/padded-text.h"

/* The locations' lines in a stack, as printed with these fields. */
struct frame_lines {
	u32 fields;
	VEC(struct padded_text) by_location;
};

struct code_lines {
	const struct address_names *names;
	u64 max_stack;

	struct filter last_frames;
	bool has_stopped;		   /* a stack had one of those */
	VEC(struct frame_lines) by_fields; /* events may differ in their fields */
	struct arena texts;
};

/* Stacks will end at the first of the functions in this list, which is read as -S reads its own. */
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
