// SPDX-License-Identifier: GPL-2.0-or-later
#include "timeline/spans.h"

#define FIRST_SHORTEST 1000

struct track_end {
	struct timeline_span open; /* it may yet grow; empty if there is none */
	u64 closed;		   /* where the one before it ended */
};

static void drop_short(struct timeline_spans *spans)
{
	size_t kept = 0;

	spans->shortest = spans->shortest * 2 ?: FIRST_SHORTEST;
	vec__for_each(span, &spans->all)
		if (span->end - span->start >= spans->shortest)
			spans->all.items[kept++] = *span;
	spans->all.len = kept;
}

static void close_span(struct timeline_spans *spans, struct track_end *track)
{
	u64 length = track->open.end - track->open.start;

	if (length && length >= spans->shortest)
		vec__push(&spans->all, track->open);
	track->closed = track->open.start = track->open.end;
	while (spans->limit && spans->all.len > spans->limit && spans->shortest <= INT64_MAX)
		drop_short(spans);
}

/*
 * record --wall writes a sum of short waits as one span, some time after them. So a wait that
 * overlaps a run is such a sum, and of two waits that overlap the shorter is. Neither is kept.
 */
void timeline_spans__add(struct timeline_spans *spans, struct timeline_span piece)
{
	while (spans->ends.len <= piece.track)
		vec__push(&spans->ends, {});

	struct track_end *track = &spans->ends.items[piece.track];
	struct timeline_span *open = &track->open;

	if (piece.state == THREAD_RUNNING)
		piece.start = max(piece.start, open->end);
	if (piece.end <= piece.start)
		return;
	if (piece.start < open->end) {
		if (open->state != THREAD_RUNNING && piece.start >= track->closed &&
		    piece.end - piece.start > open->end - open->start)
			*open = piece;
	} else if (piece.start == open->end && piece.state == open->state &&
		   open->start < open->end) {
		open->end = piece.end;
	} else {
		close_span(spans, track);
		*open = piece;
	}
}

void timeline_spans__finish(struct timeline_spans *spans)
{
	vec__for_each(track, &spans->ends)
		close_span(spans, track);
}

void timeline_spans__free(struct timeline_spans *spans)
{
	vec__free(&spans->all);
	vec__free(&spans->ends);
}
