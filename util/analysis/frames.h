/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The frames of kernel stacks, as the analyses choose and print them. */
#pragma once

#include "output/rows.h"
#include "resolve/location.h"

/* A set of functions to pass over, with a cache of its answers. It starts zeroed below the gap. */
struct frame_filter {
	const char *const *globs; /* ends with NULL */

	VEC(u8) by_location; /* 0 until it is known, then 1 plus the answer */
};

bool frame_filter__search(struct frame_filter *filter, struct locations *locations, u32 frame);

static inline bool frame_filter__has(struct frame_filter *filter, struct locations *locations,
				     u32 frame)
{
	if (frame < filter->by_location.len && filter->by_location.items[frame])
		return filter->by_location.items[frame] - 1;
	return frame_filter__search(filter, locations, frame);
}

void frame_filter__free(struct frame_filter *filter);

/* The function, or "[unknown]". */
static inline const char *frame__function(struct locations *locations, u32 frame)
{
	const struct location *location = locations__get(locations, frame);

	return (location->resolved ? location : locations__resolve(locations, frame))->name ?:
		       "[unknown]";
}

/* Appends "function+0xOFFSET [module]", or the address if it has no symbol. */
void frame__describe(struct locations *locations, u32 frame, struct buf *out);
/* Those of a stack: a line for each after @indent, or the JSON array "stack". */
void frames__print(struct locations *locations, const u32 *frames, size_t depth, const char *indent,
		   struct rows *rows);
