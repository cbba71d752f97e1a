/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The recordings that one operand of kperf diff names. */
#pragma once

#include "base/error.h"
#include "base/text.h"

/*
 * Appends the paths of a side's runs, in @arena. @operand is a recording, a directory of them, a
 * glob, or a list of those with commas.
 */
struct error *diff_operand__expand(const char *operand, struct arena *arena, string_vec *paths);
