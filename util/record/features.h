/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The feature sections of the perf.data header that describe this machine. */
#pragma once

#include "data/features.h"

/* @features has FEATURE_COUNT members. */
void features__add_host(struct buf *features, const char *const *command_line);
/* Adds the reference times with which a reader converts timestamps of @clock to dates. */
void features__add_clock(struct buf *features, int clock);
