/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * diff --stream. A stream is the source lines of a sample's branch stack, the latest first, with
 * each loop once.
 */
#pragma once

#include "profile/pairing.h"

/* Reads a recording for each side, and appends the comparison of their hottest streams. */
struct error *streams__compare(const struct session_options *inputs, struct buf *out);
