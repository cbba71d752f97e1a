/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The text of report --header and --stats, which needs no replay. */
#pragma once

#include "data/recording.h"

void summary__header(const struct recording *recording, bool in_full, struct buf *out);
/* The same after a line with its path, for one of several. */
void summary__named_header(const struct recording *recording, bool in_full, struct buf *out);
void summary__stats(const struct recording *recording, bool skips_empty, struct buf *out);
