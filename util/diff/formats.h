/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A comparison as text, as JSON and as Markdown. The gate has judged it. */
#pragma once

#include "diff/gate.h"

void comparisons__print(const struct comparisons *comparisons,
			const struct comparison_options *options, struct buf *out);
void comparison__write_json(const struct comparison *comparison, const struct gate *gate,
			    struct buf *out);
void comparison__write_markdown(const struct comparison *comparison, const struct gate *gate,
				struct buf *out);
