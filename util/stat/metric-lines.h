/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The layout of --metric-only: a column for each metric, and a line for each place. */
#pragma once

#include "stat/lines.h"

void metric_lines__print(const struct count_printer *printer, bool with_heading);
/* Call it once it is known which events are supported. */
void metric_lines__warn_if_empty(const struct selection *selection);
