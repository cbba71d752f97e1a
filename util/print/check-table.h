/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The result of kperf archive --check, as text and as JSON. */
#pragma once

#include "archive/check.h"

extern const char *const gap_names[];

void check__print(const struct check *check, struct buf *out);
/* @is_ok says whether nothing that was required is missing. */
void check__write_json(const struct check *check, bool is_ok, struct buf *out);
