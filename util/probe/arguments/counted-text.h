/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Fetches a string that has a length. probe-fields/probe-text.h reads the result. */
#pragma once

#include "probe/arguments/fetch.h"

/* Whether the value is shown as such a string, given the type after its colon, or NULL. */
bool counted_text__fits(const struct value *value, const char *cast);
/* Moves @value to the first character. */
struct error *counted_text__fetch(struct value *value, const char *cast, struct fetch *fetch);
