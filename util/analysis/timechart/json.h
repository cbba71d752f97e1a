/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A chart's rows with all their spans, for --format json. */
#pragma once

#include "analysis/timechart/chart.h"

struct error *timechart_json__print(const struct chart *chart, struct rows *rows);
