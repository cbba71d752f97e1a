/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A regular expression that picks frames. It starts zeroed, and then matches nothing. */
#pragma once

#include <regex.h>

#include "resolve/location.h"

enum frame_names {
	FUNCTION_NAMES,
	FUNCTION_AND_BINARY_NAMES,
};

struct frame_pattern {
	const char *option, *text; /* borrowed; the text is NULL if it was not given */
	enum frame_names names;
	regex_t regex;
	bool was_tried, has_matched;
	VEC(u8) by_location; /* 0 if not yet known, else the answer plus one */
};

/* @text may be NULL. An error names the @option. */
struct error *frame_pattern__compile(struct frame_pattern *pattern, const char *option,
				     const char *text, enum frame_names names);
bool frame_pattern__matches(struct frame_pattern *pattern, struct locations *locations, u32 id);
/* The index of the innermost or the outermost frame that matches, or -1. */
ssize_t frame_pattern__find(struct frame_pattern *pattern, struct locations *locations,
			    const u32_vec *stack, bool innermost);
/* Makes a plain copy of a pattern fit for another thread. It borrows the regular expression. */
void frame_pattern__fork(struct frame_pattern *copy);
/* Takes over whether the fork has matched, and frees it. */
void frame_pattern__join(struct frame_pattern *pattern, struct frame_pattern *fork);
void frame_pattern__free(struct frame_pattern *pattern);
