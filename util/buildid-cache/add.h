/* SPDX-License-Identifier: GPL-2.0-or-later */
/* kperf buildid-cache --add and --update. */
#pragma once

#include "buildid-cache/operands.h"

/*
 * Stores the files that the values of the option name, each binary with the debug files that belong
 * to it. It prints each failure and goes on, and returns false if there was any.
 */
bool buildid_cache__add(const struct path_view *view, const string_vec *lists, bool replace);
