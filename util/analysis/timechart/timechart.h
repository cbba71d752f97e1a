/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Runs timechart, and says what timechart record measures. */
#pragma once

#include "analysis/timechart/chart.h"
#include "measure/setup.h"

struct error *timechart__select_events(struct measure_setup *setup,
				       const struct timechart_options *options);
/* It opens and finishes the analysis. */
struct error *timechart__draw(struct analysis *analysis, const struct timechart_options *options);
