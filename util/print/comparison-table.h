/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A comparison as text. */
#pragma once

#include "profile/comparison.h"

void comparison__print(const struct comparison *comparison,
		       const struct comparison_options *options, struct buf *out);
