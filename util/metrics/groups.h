/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Adds the events of the chosen metrics to the selection, in groups where that is possible. */
#pragma once

#include "metrics/set.h"

/* Comes after all other events, and sets where each metric finds its counts. */
struct error *metric_groups__add(struct metric_set *set, const struct metric_options *options);
