/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What can be said of a recording without replaying it. Each appends text. */
#pragma once

#include "data/recording.h"

void summary__header(const struct recording *recording, struct buf *out);
void summary__stats(const struct recording *recording, struct buf *out);
