/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What to try instead when perf_event_open refuses an event. */
#pragma once

#include "event/selection.h"

/* Weakens the attr of @event after the errno @code. Returns false if there is nothing to retry. */
bool fallback__adjust_event(struct selection *selection, struct event *event, int code);
/*
 * For counting only: marks an event that this machine lacks as unsupported, and makes the next of
 * its group the leader. Returns false if @code must be an error instead.
 */
bool fallback__drop_event(struct selection *selection, const struct event *event, int code);
