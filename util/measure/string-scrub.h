/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Clears the bytes that a probe has fetched beyond the end of a string with a length, so that they
 * are never stored. It starts zeroed.
 */
#pragma once

#include "event/selection.h"

struct string_scrub {
	struct hashmap tracepoints; /* that have such strings, by their event's index */
	struct arena arena;
};

void string_scrub__open(struct string_scrub *scrub, const struct selection *selection);
/* Changes the samples of @batch in place. */
void string_scrub__apply(const struct string_scrub *scrub, const struct event_list *events,
			 struct buf *batch);
void string_scrub__close(struct string_scrub *scrub);
