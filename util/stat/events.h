/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Sets a selection up for counting. */
#pragma once

#include "event/selection.h"

#define COUNT_DETAIL_MAX 3

/* Adds the default events if there are none, and the cache events of @detail levels. */
struct error *count_events__add_defaults(struct selection *selection, const struct target *target,
					 unsigned int detail);
struct error *count_events__configure(struct selection *selection, const struct target *target);
