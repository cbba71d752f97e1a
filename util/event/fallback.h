/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What to try instead when perf_event_open refuses an event. */
#pragma once

#include "event/selection.h"

/* The attempts to open an event's first counter. */
struct fallback {
	struct selection *selection;
	struct event *event;
	int cpu;

	bool includes_guests; /* exclude_guest is off, to see whether it was the cause */
};

/* Whether the kernel would accept the event, but count it on another kind of core than its own. */
bool fallback__goes_to_any_pmu(const struct fallback *fallback);
/* Weakens the attr after the errno @code. Returns false if there is nothing to retry. */
bool fallback__adjust_event(struct fallback *fallback, int code);
/* Once it has opened: says if it is less precise than was asked for. */
void fallback__finish(const struct fallback *fallback);
/*
 * For a member that opens alone but not in its group. Returns true if the group has been changed,
 * and is to be closed and opened again.
 */
bool fallback__adjust_group(struct selection *selection, struct event *member);
/*
 * For counting only: marks an event that this machine lacks as unsupported, and makes the next of
 * its group the leader. Returns false if @code must be an error instead.
 */
bool fallback__drop_event(struct selection *selection, const struct event *event, int code);
