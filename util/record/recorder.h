/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Writes a source's records to a perf.data file, and caches the binaries that they refer to. */
#pragma once

#include "record/options.h"

/*
 * Prints the totals. A command's failure comes back as an error with just its status, and a signal
 * that ended the run as signals__fatal_error().
 */
struct error *recorder__run(struct measure_setup *setup, const struct recorder_options *options);
