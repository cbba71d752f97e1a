/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The unwinder knows the trampolines of Python's -X perf by their names in perf-PID.map, to which
 * a running process keeps adding.
 */
#pragma once

#include "binary/dso.h"

/* Whether a loaded dso is the map of such a process. */
bool dso__is_python_map(const struct dso *dso);
/* Reads the map again. Its locations are then out of date, and must be dropped. */
void python_map__reload(struct dso *dso, const struct dso_context *context);
