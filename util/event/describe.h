/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The features that describe a recording made on this machine. */
#pragma once

#include "data/features.h"
#include "event/selection.h"

/* @features has FEATURE_COUNT members. */
void describe__machine(struct buf *features, const char *const *command_line);
/* What lets a reader turn the times of this clock into dates. */
void describe__clock(struct buf *features, int clock);
/* Adds the tracing data for the selection's tracepoints, or nothing if it has none. */
struct error *describe__tracepoints(const struct selection *selection, struct buf *out);
