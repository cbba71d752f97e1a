/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The sections of a recording that describe it: how each is laid out. */
#pragma once

#include "base/buf.h"
#include "base/vec.h"
#include "data/event.h"

/* A string inside a feature. NULL if it is cut short. */
const char *feature__read_string(struct cursor *contents);
void feature__add_string(struct buf *contents, const char *text);

/* These name and group the events that are in the list already. */
void feature__read_event_descriptions(struct cursor contents, struct event_list *events);
void feature__read_groups(struct cursor contents, struct event_list *events);

void feature__add_event_descriptions(struct buf *contents, const struct event_list *events);
/* Adds nothing if there are no groups. */
void feature__add_groups(struct buf *contents, const struct event_list *events);

/* The size at which all of the events' attrs are stored. */
u32 event_list__attr_size(const struct event_list *events);
void event__add_attr(const struct event *event, u32 size, struct buf *out);
