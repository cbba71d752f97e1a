/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Fills a chart from the events of a recording. */
#pragma once

#include "analysis/timechart/chart.h"

/* Replays the open analysis of its scheduler. */
struct error *chart__build(struct chart *chart);
