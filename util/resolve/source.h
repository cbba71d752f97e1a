/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What debug information says of a location: its line, and the functions inlined at it. */
#pragma once

#include "dwarf/addr2line.h"
#include "resolve/location.h"

/*
 * The frames that a location stands for are locations too, with consecutive ids and the innermost
 * first. All but the last are inlined. Where nothing is, the location is its own only frame.
 */
struct frame_ids {
	u32 first, count;
};

struct location_source {
	struct frame_ids frames;	   /* ->count is 0 until they are known */
	const struct inlined_call *callee; /* what this frame calls, if that is inlined */
	struct source_line line;
	bool has_line;
	u32 start_line; /* of an inlined frame's function */
};

struct frame_ids locations__look_up_frames(struct locations *locations, u32 id);

static inline struct frame_ids locations__frames(struct locations *locations, u32 id)
{
	if (id < locations->sources.len && locations->sources.items[id].frames.count)
		return locations->sources.items[id].frames;
	return locations__look_up_frames(locations, id);
}

/* The line that ran; for a frame with something inlined in it, the line of that call. */
struct source_line locations__source(struct locations *locations, u32 id);
/* The line that the function of a frame is declared on, or 0. */
u32 locations__start_line(struct locations *locations, u32 id);
/* Appends "FILE:LINE", or failing that "SYMBOL+OFFSET", "DSO[ADDRESS]" or "??:0", safe for a
 * terminal. */
void locations__describe_source(struct locations *locations, u32 id, struct buf *out);
/* Appends just the file, or nothing. */
void locations__describe_file(struct locations *locations, u32 id, struct buf *out);
