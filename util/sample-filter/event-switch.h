/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Keeps the samples from one of --switch-on's event to the next of --switch-off's, in any task. */
#pragma once

#include "cli/options.h"
#include "data/event.h"

struct switch_options {
	const char *on, *off; /* the names of events; either may be NULL */
	bool shows_switches;
};

#define SWITCH_OPTIONS(options)                                                 \
	OPT_GROUP(OPT_STRING(0, "switch-on", &(options)->on, "event",           \
			     "only what follows a sample of this event"),       \
		  OPT_STRING(0, "switch-off", &(options)->off, "event",         \
			     "nothing after a sample of this event"),           \
		  OPT_FLAG(0, "show-on-off-events", &(options)->shows_switches, \
			   "keep those two events too"))

struct event_switch {
	const struct event *on, *off;
	bool shows_switches, is_off, was_on;
};

struct error *event_switch__init(struct event_switch *state, const struct switch_options *options,
				 const struct event_list *events);
/* It must see every sample, in time order. */
bool event_switch__passes(struct event_switch *state, const struct event *event);
