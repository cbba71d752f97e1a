/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The totals that c2c's report starts with. */
#pragma once

#include "analysis/c2c/cache-lines.h"

/* Draws a section's title, which brings its own indent. */
void c2c_summary__title(struct buf *out, const char *title);
void c2c_summary__print(const struct cache_lines *all, struct buf *out);
