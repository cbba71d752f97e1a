/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What debug information says of a location: its line, and the functions inlined at it. */
#pragma once

#include "resolve/location.h"

/*
 * The frames that a location stands for are locations too, with consecutive ids and the innermost
 * first. All but the last are inlined. Without inlining, the location is its own only frame.
 */
struct frame_ids {
	u32 first, count;
};

struct frame_ids locations__look_up_frames(struct locations *locations, u32 id);

static inline struct frame_ids locations__frames(struct locations *locations, u32 id)
{
	const struct location *location = locations__get(locations, id);
	u16 count = __atomic_load_n(&location->frame_count, __ATOMIC_ACQUIRE);

	if (count)
		return (struct frame_ids){ location->first_frame, count };
	return locations__look_up_frames(locations, id);
}

/* False if no location of the dso has a line or an inlined frame. It loads its debug information.
 */
bool locations__may_have_source(struct locations *locations, struct dso *dso);
/* The line that ran; for a frame with something inlined in it, the line of that call. */
struct source_line locations__source(struct locations *locations, u32 id);

/* The same, but of a location that stands for several frames, the line of the outermost. */
static inline struct source_line locations__outer_source(struct locations *locations, u32 id)
{
	struct frame_ids frames = locations__frames(locations, id);

	return locations__source(locations, frames.first + frames.count - 1);
}

/* The line that the function of a frame is declared on, or 0. */
u32 locations__start_line(struct locations *locations, u32 id);
/*
 * Appends "FILE:LINE", or failing that "SYMBOL+OFFSET", "DSO[ADDRESS]" or "??:0", safe for a
 * terminal.
 */
void locations__describe_source(struct locations *locations, u32 id, struct buf *out);
/* Appends just the file, or nothing. */
void locations__describe_file(struct locations *locations, u32 id, struct buf *out);
