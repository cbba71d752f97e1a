/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The frames that the user wants left out of every stack. It starts zeroed. */
#pragma once

#include "resolve/frame-pattern.h"

struct hidden_frames {
	bool is_active, hides_unresolved;
	struct frame_pattern hide;
	struct frame_pattern ignored_callees; /* all that its outermost match calls is left out */
};

/* Either pattern may be NULL. */
struct error *hidden_frames__init(struct hidden_frames *hidden, const char *hide,
				  const char *ignored_callees, bool hides_unresolved);
bool hidden_frames__has(struct hidden_frames *hidden, struct locations *locations, u32 id);
/* Removes the hidden frames. */
void hidden_frames__remove(struct hidden_frames *hidden, struct locations *locations,
			   u32_vec *stack);
void hidden_frames__clear_caches(struct hidden_frames *hidden);
void hidden_frames__free(struct hidden_frames *hidden);
