/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Draws a chart as SVG. Its size is bounded by the rows and the width, whatever the events. */
#pragma once

#include "analysis/timechart/chart.h"
#include "output/sink.h"

void timechart_svg__write(const struct chart *chart, struct sink *sink);
