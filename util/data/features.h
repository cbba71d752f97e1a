/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Encodes and decodes the feature sections of a perf.data header. */
#pragma once

#include "base/buf.h"
#include "base/vec.h"
#include "data/event.h"

/* A string inside a feature. NULL if it is truncated. */
const char *feature__read_string(struct cursor *contents);
void feature__add_string(struct buf *contents, const char *text);
void feature__add_padded_string(struct buf *contents, const char *text, size_t alignment);

/* HEADER_EVENT_DESC and HEADER_GROUP_DESC name and group the events that are already listed. */
void feature__read_event_descriptions(struct cursor contents, struct event_list *events);
void feature__read_groups(struct cursor contents, struct event_list *events);

void feature__add_event_descriptions(struct buf *contents, const struct event_list *events);
/* Adds nothing if there are no groups. */
void feature__add_groups(struct buf *contents, const struct event_list *events);

/* HEADER_CLOCK_DATA: what the samples' clock and CLOCK_REALTIME showed at one moment. */
struct clock_data {
	u64 wall_time, time;
};

/* Returns false if @contents is absent or cut short. */
bool feature__read_clock_data(struct cursor contents, struct clock_data *clock);

static inline u64 clock_data__to_wall(const struct clock_data *clock, u64 time)
{
	return clock->wall_time + (time - clock->time);
}

/* The size at which all of the events' attrs are stored. */
u32 event_list__attr_size(const struct event_list *events);
void event__add_attr(const struct event *event, u32 size, struct buf *out);
