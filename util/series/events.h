/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The events of several recordings as one list. Those with the same name and unit are one event,
 * whose attr has the sample fields of any of them. It starts zeroed.
 */
#pragma once

#include "base/intern.h"
#include "data/recording.h"

struct merged_event {
	bool has_format;   /* as a tracepoint, in some recording */
	string_vec fields; /* of all its formats */
	u32 recordings;	   /* the same for events that are in the same recordings */
};

struct merged_events {
	struct intern_table keys; /* by the index of the event */
	VEC(struct merged_event) all;
	u32 recording_count;
	struct intern_table recording_sets; /* each is an earlier one and one more recording */
	struct arena arena;
};

/* Adds the events of @recording to @list, and sets their ->merged_index. */
void merged_events__add(struct merged_events *merged, struct event_list *list,
			struct recording *recording);
/* Only sets their ->merged_index. It fails if one was never added. */
struct error *merged_events__find(const struct merged_events *merged, struct recording *recording);
void merged_events__free(struct merged_events *merged);
