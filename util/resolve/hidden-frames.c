// SPDX-License-Identifier: GPL-2.0-or-later
#include "resolve/hidden-frames.h"

struct error *hidden_frames__init(struct hidden_frames *hidden, const char *hide,
				  const char *ignored_callees, bool hides_unresolved)
{
	hidden->is_active = hide || ignored_callees || hides_unresolved;
	hidden->hides_unresolved = hides_unresolved;
	TRY(frame_pattern__compile(&hidden->hide, "--hide", hide, FUNCTION_AND_BINARY_NAMES));
	return frame_pattern__compile(&hidden->ignored_callees, "--ignore-callees", ignored_callees,
				      FUNCTION_NAMES);
}

bool hidden_frames__has(struct hidden_frames *hidden, struct locations *locations, u32 id)
{
	return frame_pattern__matches(&hidden->hide, locations, id) ||
	       (hidden->hides_unresolved && !locations__resolve(locations, id)->name);
}

void hidden_frames__remove(struct hidden_frames *hidden, struct locations *locations,
			   u32_vec *stack)
{
	ssize_t first = frame_pattern__find(&hidden->ignored_callees, locations, stack, false);
	size_t kept = 0;

	for (size_t at = max(first, 0); at < stack->len; at++)
		if (!hidden_frames__has(hidden, locations, stack->items[at]))
			stack->items[kept++] = stack->items[at];
	stack->len = kept;
}

void hidden_frames__clear_caches(struct hidden_frames *hidden)
{
	hidden->hide.by_location.len = hidden->ignored_callees.by_location.len = 0;
}

void hidden_frames__free(struct hidden_frames *hidden)
{
	frame_pattern__free(&hidden->hide);
	frame_pattern__free(&hidden->ignored_callees);
}
